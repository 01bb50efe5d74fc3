//go:build js

// These tests need Node.js; .ci/run has the command.
package wasm_test

import (
	"context"
	"errors"
	"syscall/js"
	"testing"
	"time"

	"github.com/shoal-ecs/shoal"
)

var errStarved = errors.New("nothing else got a turn")

// endless returns a schedule that fails, and so does not hang, if nothing stops it.
func endless(workers int) (*shoal.World, *shoal.Schedule) {
	w, began := shoal.NewWorld(), time.Now()
	s := shoal.NewSchedule(w, shoal.Workers(workers))
	s.Add("watch", func(sys *shoal.System) {
		sys.Range(func() int { return 1000 }, func(*shoal.Task, int, int) error {
			if time.Since(began) > 5*time.Second {
				return errStarved
			}
			return nil
		})
	})
	return w, s
}

func expect(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestRunMeetsItsDeadline(t *testing.T) {
	for _, workers := range []int{1, 4} {
		_, s := endless(workers)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		expect(t, s.Run(ctx, shoal.Forever), context.DeadlineExceeded)
		cancel()
	}
}

// visit ends a Run from between two of its ticks.
func visit(w *shoal.World, cancel func()) error {
	return w.Between(context.Background(), func() error {
		cancel()
		return nil
	})
}

func TestBetweenGetsItsTurn(t *testing.T) {
	w, s := endless(1)
	ctx, cancel := context.WithCancel(t.Context())
	visited := make(chan error)
	time.AfterFunc(20*time.Millisecond, func() { visited <- visit(w, cancel) })
	expect(t, s.Run(ctx, shoal.Forever), context.Canceled)
	expect(t, <-visited, nil)
}

// soon has JavaScript's event loop call f.
func soon(t *testing.T, f func()) {
	callback := js.FuncOf(func(js.Value, []js.Value) any {
		f()
		return nil
	})
	t.Cleanup(callback.Release)
	js.Global().Call("setTimeout", callback, 20)
}

func TestJavaScriptGetsItsTurn(t *testing.T) {
	for _, ticks := range []int{shoal.Forever, 1} {
		w, s := endless(1)
		ctx, cancel := context.WithCancel(t.Context())
		visited := make(chan error)
		soon(t, func() { go func() { visited <- visit(w, cancel) }() })
		var err error
		for err == nil {
			err = s.Run(ctx, ticks)
		}
		expect(t, err, context.Canceled)
		expect(t, <-visited, nil)
	}
}

// The event loop is stuck until the callback returns, so Run must not wait for it.
func TestRunInACallbackEnds(t *testing.T) {
	ended := make(chan error, 1)
	soon(t, func() {
		_, s := endless(1)
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		ended <- s.Run(ctx, shoal.Forever)
	})
	expect(t, <-ended, context.DeadlineExceeded)
}
