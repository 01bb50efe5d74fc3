package shoal

import (
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/hash"
)

// Checksum returns a hash of all that decides the world's future, which is what [World.Save]
// writes. Beyond what [World.Digest] covers, that is the seed, the tick, the limit, the order of
// tables and rows, the slots of the dead, marks, what the world remembers of each system, and
// reductions, neighbours and surveys.
//
// Use it to find out whether two copies of a run are still in step. It is the same on any
// number of workers and any processor, and after Save and Load, Clone, Restore and Shrink.
// Unlike a digest, it may change with the release. Neither resists forgery.
//
// It accepts the same values as Digest, and uses all cores. Checksum works between ticks, including
// in an observer that is called between ticks. During a tick it returns [ErrRunning], even in an
// exclusive system or an observer. On a locked world it returns [ErrLocked].
func (w *World) Checksum() (uint64, error) {
	var sum uint64
	err := w.betweenTicks(func() (err error) {
		sum, err = w.hashing.total(w, true)
		var clock uint64 // which any system advances, but only one that looks at marks can tell
		for name, s := range w.schedules.systems {
			if s.Ran != 0 {
				clock = w.store.Clock
			}
			if *s != (systemState{}) {
				sum += chain(hash.String(0, name), uint64(s.Lane), s.Ran)
			}
		}
		sum = chain(sum, w.seed, w.Tick(), uint64(w.census.limit), clock)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("shoal: Checksum: %w", err)
	}
	return sum, nil
}

func chain(sum uint64, words ...uint64) uint64 {
	for _, word := range words {
		sum = hash.Mix(hash.Mix(sum) ^ word)
	}
	return sum
}

// checksum is 0 for a part that is as it started, which is as good as none.
func (p *Part) checksum(s *codec.Summer, seed uint64) (uint64, error) {
	sum, err := p.sumOf(s, p.state)
	if p.start == nil && err == nil {
		start, _ := p.sumOf(s, *p.definition.NewState()) // if that fails, no state is like it
		p.start = new(start)
	}
	if err != nil || sum == *p.start {
		return 0, err
	}
	return chain(seed, sum), nil
}

func (p *Part) sumOf(s *codec.Summer, state reflect.Value) (uint64, error) {
	s.Begin(0)
	err := s.Values(p.codec(), state.UnsafePointer(), 1)
	return s.Sum(), err
}
