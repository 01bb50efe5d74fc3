package shoal

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
)

var errInTick = fmt.Errorf("%w; make the call between ticks: after Run returns, "+
	"or from another goroutine through World.Between", ErrRunning)

// Between calls f between two ticks, on the caller's goroutine, and returns its
// error. With no Run under way it calls f at once. If ctx ends before f's turn
// comes, it returns the context's error without calling f.
//
// Ticks and other such functions wait for f, which may use the world as set-up
// code does, but cannot run a schedule on it. Between is safe from any goroutine,
// but not for systems, nor for f.
func (w *World) Between(ctx context.Context, f func() error) error {
	w.waiting.Inc()
	err := w.takeTurn(ctx)
	w.waiting.Dec()
	if err != nil {
		return err
	}
	defer w.endTurn()
	return callInTurn(f)
}

// callInTurn marks, on the stack, the code that a turn waits for.
//
//go:noinline
func callInTurn(f func() error) error { return f() }

func (w *World) takeTurn(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case w.turn <- struct{}{}:
		return nil
	default:
	}
	if calledBy(callInTurn, (*System).runTask) {
		return fmt.Errorf("shoal: %w, or a Between function is; a system or a Between function "+
			"cannot wait for its own end, so call Between and Run from elsewhere", ErrRunning)
	}
	select {
	case w.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *World) endTurn() { <-w.turn }

// calledBy reports whether one of the functions is on the caller's stack. Go has
// no goroutine identity, and this tells a call that would wait for itself from
// one that merely has to wait. It is too slow for any common path.
func calledBy(functions ...any) bool {
	stack := make([]uintptr, 256)
	frames := runtime.CallersFrames(stack[:runtime.Callers(2, stack)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		for _, f := range functions {
			if frame.Function == runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name() {
				return true
			}
		}
	}
	return false
}

func (w *World) beginRun(ctx context.Context) error {
	if !w.running.CompareAndSwap(false, true) {
		return fmt.Errorf("shoal: Run: %w; a world runs one schedule at a time, "+
			"so end that Run first, or call Run for one tick at a time", ErrRunning)
	}
	if err := w.takeTurn(ctx); err != nil {
		w.running.Store(false)
		return err
	}
	if err := w.close(); err != nil {
		w.endRun(true)
		return fmt.Errorf("shoal: Run: %w", err)
	}
	return nil
}

func (w *World) endRun(hasTurn bool) {
	if hasTurn {
		w.open(false)
		w.endTurn()
	}
	w.running.Store(false)
}

// yieldTurn lets the waiting callers of Between go first; a channel is fair.
func (s *Schedule) yieldTurn() error {
	w := s.world
	w.open(false)
	w.endTurn()
	runtime.Gosched() // a caller may be just short of the channel
	if err := w.takeTurn(s.ctx); err != nil {
		s.hasTurn = false
		return err
	}
	if err := w.close(); err != nil {
		return fmt.Errorf("shoal: Run after tick %d: %w", w.Tick()-1, err)
	}
	return nil
}

// close makes the world refuse direct calls.
func (w *World) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.locks > 0 {
		return ErrLocked
	}
	w.epoch++
	w.midTick, w.notices.culprit = false, nil
	w.setMode(refused)
	return nil
}

// open lifts the refusal.
func (w *World) open(midTick bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.midTick = midTick
	if w.mode.Load() == refused {
		w.restMode()
	}
}

// whileOpen lifts the refusal for f, in the middle of a tick.
func (w *World) whileOpen(f func() error) error {
	w.open(true)
	err := callInTurn(f)
	if closeErr := w.close(); closeErr != nil && (err == nil || errors.Is(err, ErrStop)) {
		return closeErr
	}
	return err
}
