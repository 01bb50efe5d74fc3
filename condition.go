package shoal

import (
	"errors"
)

// ErrStop is what a system's body returns to end the Run. It is not a failure: the other tasks and
// the rest of the tick still run. Then [Schedule.Run] returns nil, and [Schedule.Stopped] returns
// true.
var ErrStop = errors.New("stop after this tick")

// Stopped reports whether a system ended the last Run with [ErrStop].
func (s *Schedule) Stopped() bool { return s.stopped.Load() }

// When makes the system run only in ticks in which holds returns true. The schedule calls holds
// when the system would start, so holds may read what the system has declared. With several
// conditions, all must hold.
func (sys *System) When(holds func() bool) {
	sys.mustSetUp()
	sys.conditions = append(sys.conditions, holds)
}

// Every makes the system run only in every nth tick: 0, n, 2n and so on.
func (sys *System) Every(n int) {
	if n < 1 {
		sys.refuse("runs every %d ticks; give at least 1", n)
	}
	sys.When(func() bool { return sys.world.Tick()%uint64(n) == 0 })
}

func (sys *System) due() bool {
	for _, holds := range sys.conditions {
		if !holds() {
			return false
		}
	}
	return true
}
