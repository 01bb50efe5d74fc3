package shoal

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/internal/goroutine"
	"github.com/shoal-ecs/shoal/scheduler"
)

var errInTick = fmt.Errorf("%w; make the call between ticks: after Run returns, "+
	"or from another goroutine through World.Between", ErrRunning)

// Between calls f between two ticks, on the caller's goroutine, and returns its
// error. With no Run under way it calls f at once. If ctx ends before f's turn
// comes, it returns the context's error without calling f.
//
// Ticks and other calls of Between wait for f, which may use the world as code outside a tick does,
// but cannot run a schedule on it.
//
// Between is safe from any goroutine. Called from this world's own systems, conditions or Between
// functions, it returns [ErrRunning]. If one of those is waiting for the caller instead, such as
// for a goroutine that it started or for the Run of another world, Between cannot detect that, and
// blocks until ctx ends.
func (w *World) Between(ctx context.Context, f func() error) error {
	w.turns.waiting.Inc()
	err := w.turns.take(ctx)
	w.turns.waiting.Dec()
	if err != nil {
		return err
	}
	defer w.turns.end()
	w.turns.visitor.Take()
	defer w.turns.visitor.Leave()
	return f()
}

// turns lets a Run and the callers of Between have a world one at a time. It is safe for concurrent use.
type turns struct {
	token   chan struct{} // is held while a tick or a Between function runs
	waiting atomic.Int32  // callers of Between
	running atomic.Pointer[scheduler.Pool]
	visitor goroutine.Holder // who is in a Between function
}

func (t *turns) take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case t.token <- struct{}{}:
		return nil
	default:
	}
	if pool := t.running.Load(); t.visitor.Is(goroutine.Current()) || pool != nil && pool.HasCaller() {
		return fmt.Errorf("shoal: %w, or a Between function is; a system or a Between function "+
			"cannot wait for its own end, so call Between and Run from elsewhere", ErrRunning)
	}
	return t.wait(ctx)
}

func (t *turns) wait(ctx context.Context) error {
	select {
	case t.token <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turns) end() { <-t.token }

func (w *World) beginRun(ctx context.Context, pool *scheduler.Pool) error {
	if !w.turns.running.CompareAndSwap(nil, pool) {
		return fmt.Errorf("shoal: Run: %w; a world runs one schedule at a time, "+
			"so end that Run first, or call Run for one tick at a time", ErrRunning)
	}
	if err := w.turns.take(ctx); err != nil {
		w.turns.running.Store(nil)
		return err
	}
	if err := w.refuseCalls(); err != nil {
		w.endRun(true)
		return fmt.Errorf("shoal: Run: %w", err)
	}
	return nil
}

func (w *World) endRun(hasTurn bool) {
	if hasTurn {
		w.allowCalls(false)
		w.turns.end()
	}
	w.turns.running.Store(nil)
}

// yieldTurn lets the waiting callers of Between go first; a channel is fair.
func (s *Schedule) yieldTurn() error {
	w := s.world
	w.allowCalls(false)
	w.turns.end()
	runtime.Gosched() // a caller may be just short of the channel
	if err := w.turns.wait(s.ctx); err != nil {
		s.hasTurn = false
		return err
	}
	if err := w.refuseCalls(); err != nil {
		return fmt.Errorf("shoal: Run after tick %d: %w", w.Tick()-1, err)
	}
	s.track() // a caller may have gone back to before marks were kept
	return nil
}

// refuseCalls makes the world refuse direct calls.
func (w *World) refuseCalls() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.deferred.locks > 0 {
		return ErrLocked
	}
	w.epoch++
	w.mode.midTick, w.observers.callbacks.culprit = false, nil
	w.setMode(refused)
	return nil
}

// allowCalls lifts the refusal.
func (w *World) allowCalls(midTick bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.mode.midTick = midTick
	if w.mode.now.Load() == refused {
		w.restMode()
	}
}

// whileAllowed lifts the refusal for f, in the middle of a tick.
func (w *World) whileAllowed(f func() error) error {
	w.allowCalls(true)
	err := f()
	if refuseErr := w.refuseCalls(); refuseErr != nil && (err == nil || errors.Is(err, ErrStop)) {
		return refuseErr
	}
	return err
}
