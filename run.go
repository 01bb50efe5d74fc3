package shoal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal/scheduler"
)

// Forever is the number of ticks for a [Schedule.Run] that goes on until its context ends or a
// system stops it.
const Forever = -1

// A stage is what the driver of a Run is busy with.
type stage uint8

const (
	stageBetween stage = iota
	stageSystems
	stageBarrier
	stagePartSteps
)

// Run runs the given number of ticks, which may be [Forever]. No goroutine outlives it. It checks
// the context between ticks, and returns the context's error, unwrapped, if the context has ended.
// Systems run with the context's profiler labels, and with their own name as the label "system".
// Under WebAssembly, Run lets other goroutines and the host run between ticks.
//
// A system's error or panic ends Run with an error that names the system and the tick, and wraps
// the cause. All earlier tasks complete, so the error is the first failure in the fixed order. The
// tick does not count, and the commands since the last barrier are dropped. The failed tick leaves
// no trace in reductions, messages or contests, but writes to columns and grids stay: the world is
// valid and can run again, though no longer reproducibly.
func (s *Schedule) Run(ctx context.Context, ticks int) error {
	if ticks < Forever {
		return fmt.Errorf("shoal: Run for %d ticks; give 0 or more, or shoal.Forever", ticks)
	}
	w := s.world
	if err := w.beginRun(ctx, s.pool); err != nil {
		return err
	}
	s.running.Store(true)
	s.stopped.Store(false)
	s.ctx, s.ticks, s.stage, s.hasTurn = ctx, ticks, stageBetween, true
	for _, p := range s.phases {
		p.compile()
	}
	s.track()
	err := s.pool.RunContext(ctx, s.drive)
	if s.stage != stageBetween {
		err = s.abort(err)
		s.endTick(true)
		w.substep.Store(0)
	}
	s.ctx = nil
	s.running.Store(false)
	w.endRun(s.hasTurn)
	return err
}

func (s *Schedule) runTicks() error {
	w := s.world
	for left := s.ticks; left != 0; left = max(left-1, Forever) {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if err := s.runPhases(); err != nil {
			return err
		}
		s.pool.Lap()
		s.endTick(false)
		s.stage = stageBetween
		w.tick.Inc()
		if s.checking {
			if err := s.checkRelationTypes(); err != nil {
				return err
			}
		}
		if s.Stopped() {
			break
		}
		if left != 1 && w.turns.waiting.Load() > 0 {
			if err := s.yieldTurn(); err != nil {
				return err
			}
		}
	}
	return nil
}

// endTick tells the parts how the tick went.
func (s *Schedule) endTick(failed bool) {
	for _, f := range slices.Backward(s.onEnd) {
		f(failed)
	}
}

// errPastLimit stands for ErrLimit until abort has found the system to blame.
var errPastLimit = errors.New("past the limit")

func (s *Schedule) runPhase(p *phase) error {
	w := s.world
	s.current, s.stage = p, stageSystems
	p.advanceClock() // first, or a failure would undo the tick before; see forgetRun
	for _, r := range p.removals {
		r.open()
	}
	if err := s.reservation.layOut(p); err != nil {
		return err
	}
	if err := s.pool.Do(p.plan); err != nil {
		return err
	}
	if s.checking {
		s.lend(nil)
	}
	if w.census.limit > 0 && s.reservation.overLimit(p, len(p.jobs), 0) != nil {
		return errPastLimit
	}
	for _, r := range p.removals {
		r.finish()
	}
	if w.census.admit(int(s.reservation.resizeLanes(p))); s.journal.used() {
		s.stage = stageBarrier
		if err := s.pool.Do(p.barrier); err != nil {
			return err
		}
	}
	if p.partSteps == nil {
		return nil
	}
	s.stage = stagePartSteps
	return s.pool.Do(p.partSteps)
}

// abort drops what the failed phase recorded, and returns the error for Run.
func (s *Schedule) abort(err error) error {
	w, p := s.world, s.current
	if s.checking {
		s.lend(nil)
	}
	job, task := len(p.jobs), 0
	failure, failed := errors.AsType[*scheduler.Failure](err)
	if failed {
		job, task, err = failure.Job, failure.Task, failure.Err
	}
	where := "the barrier"
	if s.stage == stageSystems {
		culprit := s.reservation.overLimit(p, job, task)
		if culprit != nil {
			err = w.census.limitError()
		} else {
			culprit = p.owners[job]
		}
		where = fmt.Sprintf("system %q", culprit.name)
	} else if s.stage == stagePartSteps && failed {
		where = fmt.Sprintf("system %q, at the barrier,", p.stepOwners[job].name)
	}
	for _, sys := range p.systems {
		sys.ranks.reset()
		if s.stage == stageSystems {
			sys.forgetRun()
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if o := w.observers.callbacks.culprit; o != nil && s.stage == stageBarrier {
		where = o.String()
	} else if o != nil {
		where = fmt.Sprintf("%v, in %s,", o, where)
	}
	w.discard(&s.journal)
	return fmt.Errorf("shoal: %s failed in %stick %d: %w", where, p.substepName(), w.Tick(), err)
}
