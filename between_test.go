package shoal_test

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
)

func TestBetweenRunsAtOnceWithoutARun(t *testing.T) {
	f := newFixture(t)
	assert.Equal(t, errBoom, f.Between(t.Context(), func() error { return errBoom }))
	assert.Panics(t, func() { _ = f.Between(t.Context(), func() error { panic(errBoom) }) })
	runTicks(t, f.schedule(1), 1)
}

func TestBetweenSeesWholeTicks(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		f := newFixture(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		started, done := make(chan struct{}), make(chan error)
		start := sync.OnceFunc(func() { close(started) })
		s := f.schedule(workers)
		s.Add("first", once(func(task *shoal.Task) {
			start()
			f.pos.Spawn(task, Position{})
		}))
		s.Barrier()
		s.Add("second", once(func(task *shoal.Task) { f.vel.Spawn(task, Velocity{}) }))
		go func() { done <- s.Run(ctx, shoal.Forever) }()
		<-started
		for range 5 {
			assert.NoError(t, f.Between(ctx, func() error {
				assert.EqualValues(t, f.Tick(), f.pos.Count())
				assert.EqualValues(t, f.Tick(), f.vel.Count())
				assert.True(t, f.Alive(f.Spawn()))
				_, err := f.Digest()
				return err
			}))
		}
		cancel()
		assert.ErrorIs(t, <-done, context.Canceled)
	})
}

func TestBetweenGivesUpWithItsContext(t *testing.T) {
	f := newFixture(t)
	s := f.schedule(1)
	s.Add("long", once(func(*shoal.Task) {
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- f.Between(ctx, func() error { return errBoom }) }()
		runtime.Gosched()
		cancel()
		assert.ErrorIs(t, <-done, context.Canceled)
	}))
	runTicks(t, s, 1)
}

func TestBetweenDoesNotWaitForItsOwnCaller(t *testing.T) {
	f := newFixture(t)
	between := func() error { return f.Between(t.Context(), func() error { return errBoom }) }
	s := f.schedule(2)
	s.Add("system", func(sys *shoal.System) { sys.Once(func(*shoal.Task) error { return between() }) })
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrRunning)
	assert.ErrorIs(t, f.Between(t.Context(), between), shoal.ErrRunning)
	assert.ErrorIs(t, f.Between(t.Context(), func() error { return f.schedule(1).Run(t.Context(), 1) }), shoal.ErrRunning)
}
