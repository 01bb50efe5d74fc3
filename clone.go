package shoal

import (
	"fmt"
	"maps"
)

// Clone returns a world with exactly w's future, which shares no mutable memory with it. It accepts
// the same values as [World.Save], and fails where Save does. The clone has w's types, resources,
// grids and limit, but no observers, [Strict] report or schedule: call the function that defines
// the model on it. Transient fields are zero in the clone, and marshalling methods may be called on
// several goroutines at once.
//
// Clone works between ticks, including in an observer that is called between ticks. During a tick
// it returns [ErrRunning], even in an exclusive system or an observer. On a locked world it returns
// [ErrLocked]. To clone after every tick, run one tick at a time.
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

// Restore rolls w back, in place, to the state of another world, usually a clone of w. The other
// world is not changed, and can be used again. Restore reuses w's memory, so keep.Restore(w) is the
// cheap way to update a clone; see also [ReuseSlices].
//
// The components, queries, schedules and observers made for w stay usable, and no observer is
// called. Entity handles issued since the clone must be discarded, because they will be issued
// again. So must pointers and slices into w, except those to resources. The [Limit] and transient
// fields are treated as in [World.Load]. A type that is new to w brings its [NameType]. On an error
// w is as it was.
//
// Restore works between ticks, including in an observer that is called between ticks. During a tick
// it returns [ErrRunning], even in an exclusive system or an observer. On a locked world it returns
// [ErrLocked]. These rules apply to both worlds. Pending calls to observers are made afterwards,
// though their changes may have been undone.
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

// ReuseSlices lets [World.Restore] reuse the arrays that it last allocated for the slices in
// components and resources, so that it makes no garbage. Clones inherit the option.
//
// In return, do not keep a slice from one of the world's values beyond the world's next Restore,
// whether in a variable, a transient field or another world; keep a copy. Slices that the program
// has made itself are never written to, whoever shares them.
func ReuseSlices() WorldOption {
	return WorldOption{func(w *World) { w.restorer.reuse = true }}
}
