package shoal

import (
	"errors"
)

// ErrStop is what a system's body returns to end the Run. It is no failure: the
// other tasks and the rest of the tick still run, and then [Schedule.Run]
// returns nil and [Schedule.Stopped] true.
var ErrStop = errors.New("stop after this tick")

// Stopped reports whether a system ended the last Run with [ErrStop].
func (s *Schedule) Stopped() bool { return s.stopped.Load() }

// When has the system run only in ticks in which holds returns true. It is
// called when the system would start, so it may read what the system has
// declared. With several conditions, all must hold.
func (sys *System) When(holds func() bool) {
	sys.mustSetUp()
	sys.conditions = append(sys.conditions, holds)
}

// Every has the system run only in every nth tick: 0, n, 2n and so on.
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
