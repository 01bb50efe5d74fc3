package shoal

import (
	"fmt"
	"maps"
)

// Clone returns a world with exactly w's future, which shares no mutable memory
// with it. It takes what [World.Save] takes, and fails where that does. It has
// w's types, resources, grids and limit, but no observers, [Strict] report or
// schedule: call the function that defines the model on it. Transient fields are
// zero in it, and marshalling methods may be called on several goroutines at once.
//
// Clone works between ticks, also in an observer that is called then. In a tick,
// even in an exclusive system or an observer, it returns [ErrRunning], and on a
// locked world [ErrLocked]. To clone after every tick, run one at a time.
func (w *World) Clone() (*World, error) {
	twin, err := w.clone()
	if err != nil {
		return nil, fmt.Errorf("shoal: Clone: %w", err)
	}
	return twin, nil
}

func (w *World) clone() (*World, error) {
	twin := NewWorld()
	return twin, w.betweenTicks(func() error {
		twin.typeNames, twin.restorer.reuse = maps.Clone(w.typeNames), w.restorer.reuse
		return twin.restore(w)
	})
}

// Restore rolls w back, in place, to the state of another world: as a rule, a
// clone of it. That one is not changed, and can be restored again. It works in
// the memory that w has, so keep.Restore(w) is the cheap way to renew a clone;
// see also [ReuseSlices].
//
// The components, queries, schedules and observers made for w stay usable, and
// no observer is called. Entity handles issued since the clone must be
// discarded, because they will be issued again. So must pointers and slices into
// w, except those to resources. The [Limit] and transient fields fare as in
// [World.Load]. A type that is new to w brings its [NameType]. On an error w is as it was.
//
// Restore works between ticks, also in an observer that is called then. In a tick,
// even in an exclusive system or an observer, it returns [ErrRunning], and on a
// locked world [ErrLocked]. That goes for both worlds. Calls still owed to
// observers are made afterwards, though their changes may have been undone.
func (w *World) Restore(from *World) error {
	if err := w.restoreFrom(from); err != nil {
		return fmt.Errorf("shoal: Restore: %w", err)
	}
	return nil
}

func (w *World) restoreFrom(from *World) (err error) {
	if from == w {
		if from, err = w.clone(); err != nil {
			return err
		}
	}
	first, second := inLockOrder(w, from)
	return first.betweenTicks(func() error {
		return second.betweenTicks(func() error { return w.restore(from) })
	})
}

// ReuseSlices lets [World.Restore] put the slices in components and resources into the
// memory that it gave them the last time, so that it makes no garbage. Clones inherit it.
//
// In return, do not keep a slice from one of the world's values beyond its next Restore,
// in a variable, a transient field or another world; keep a copy. Slices that the
// program has made itself are never written to, whoever shares them.
func ReuseSlices() WorldOption {
	return WorldOption{func(w *World) { w.restorer.reuse = true }}
}
