package shoal

import (
	"context"
	"fmt"
)

// VerifyReplay does what [Verify] does, and also tests that the model can be rolled back. An extra
// world, on the last of the worker counts, runs each tick, is rolled back, and replays the tick. It
// must then have no [Diff] from the world that was never rolled back. This finds what a clone does
// not carry: a slice or map that entities share, as after a Copy, state that a system has captured,
// and transient fields that affect a result.
//
// Such a difference is an error that wraps a [*Divergence]. The extra world and its clone need the
// memory of two more worlds than Verify. VerifyReplay fails wherever [World.Clone] does.
func VerifyReplay(ctx context.Context, build func(workers int) (*Schedule, error), ticks int, workers ...int) error {
	return verify(ctx, build, ticks, workers, true)
}

// A replay is a run that does each tick twice. Comparing the two would not do: the first
// Restore unshares a slice, perhaps many ticks before anything writes to it.
// So it is held to a run that is never restored. It belongs to one call of verify.
type replay struct {
	again, straight *Schedule
	mark            *World
}

// catchUp compares the runs, having replayed the tick that the straight one has run, if it has.
func (r *replay) catchUp(ctx context.Context, ticked bool) error {
	if ticked {
		if err := r.tickTwice(ctx); err != nil {
			return err
		}
	}
	found, err := Diff(r.straight.world, r.again.world)
	if err != nil {
		return err
	}
	d := &Divergence{Tick: r.straight.world.Tick(), Workers: [2]int{r.again.workers, r.again.workers}}
	switch {
	case len(found) > 0:
		d.Entity, d.What = found[0].Entity, found[0].what()
	case ticked && r.again.Stopped() != r.straight.Stopped():
		d.What = whetherStopped
	default:
		return nil
	}
	if !ticked {
		return d // nothing has been replayed, so it is build that varies
	}
	return &replayError{d, max(len(found)-1, 0)}
}

func (r *replay) tickTwice(ctx context.Context) (err error) {
	w := r.again.world
	if r.mark == nil {
		r.mark, err = w.Clone()
	} else {
		err = r.mark.Restore(w)
	}
	if err != nil {
		return err
	}
	if err := r.again.Run(ctx, 1); err != nil {
		return fmt.Errorf("in the world that is rolled back: %w", err)
	}
	if err := w.Restore(r.mark); err != nil {
		return err
	}
	if err := r.again.Run(ctx, 1); err != nil {
		return fmt.Errorf("in a replay: %w", err)
	}
	return nil
}

// A replayError gives a Divergence the advice for a replay. It is immutable.
type replayError struct {
	first  *Divergence
	others int
}

func (e *replayError) Unwrap() error { return e.first }

func (e *replayError) Error() string {
	where := e.first.where()
	if e.others > 0 {
		where += fmt.Sprintf(", and %d more", e.others)
	}
	return "shoal: a replay first differs from a straight run " + where + "; look for a slice or map that entities share, " +
		"as after a Copy, for state that a system keeps outside the world, and for transient fields"
}
