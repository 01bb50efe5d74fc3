package schedule_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestBetweenRunsAtOnceWithoutARun(t *testing.T) {
	f := NewFixture(t)
	assert.Equal(t, ErrBoom, f.Between(t.Context(), func() error { return ErrBoom }))
	assert.Panics(t, func() { _ = f.Between(t.Context(), func() error { panic(ErrBoom) }) })
	RunTicks(t, f.Schedule(1), 1)
}

func TestBetweenSeesWholeTicks(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		started, done := make(chan struct{}), make(chan error)
		start := sync.OnceFunc(func() { close(started) })
		s := f.Schedule(workers)
		s.Add("first", Once(func(task *shoal.Task) {
			start()
			f.Pos.Spawn(task, Position{})
		}))
		s.Barrier()
		s.Add("second", Once(func(task *shoal.Task) { f.Vel.Spawn(task, Velocity{}) }))
		go func() { done <- s.Run(ctx, shoal.Forever) }()
		<-started
		for range 5 {
			assert.NoError(t, f.Between(ctx, func() error {
				assert.EqualValues(t, f.Tick(), f.Pos.Count())
				assert.EqualValues(t, f.Tick(), f.Vel.Count())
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
	f := NewFixture(t)
	s := f.Schedule(1)
	s.Add("long", Once(func(*shoal.Task) {
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- f.Between(ctx, func() error { return ErrBoom }) }()
		runtime.Gosched()
		cancel()
		assert.ErrorIs(t, <-done, context.Canceled)
	}))
	RunTicks(t, s, 1)
}

func TestBetweenDoesNotWaitForItsOwnCaller(t *testing.T) {
	f := NewFixture(t)
	between := func() error { return f.Between(t.Context(), func() error { return ErrBoom }) }
	s := f.Schedule(2)
	s.Add("system", func(sys *shoal.System) { sys.Once(func(*shoal.Task) error { return between() }) })
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrRunning)
	assert.ErrorIs(t, f.Between(t.Context(), between), shoal.ErrRunning)
	assert.ErrorIs(t, f.Between(t.Context(), func() error { return f.Schedule(1).Run(t.Context(), 1) }), shoal.ErrRunning)
}

func TestBetweenInAConditionDoesNotWaitForItself(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		s := f.Schedule(workers)
		for i := range 4 {
			s.Add(fmt.Sprint("system ", i), func(sys *shoal.System) {
				sys.When(func() bool {
					return assert.ErrorIs(t, f.Between(t.Context(), func() error { return nil }), shoal.ErrRunning)
				})
				sys.Once(IdleBody)
			})
		}
		RunTicks(t, s, 3)
	})
}

func TestBetweenWaitsForAnotherWorld(t *testing.T) {
	a, b := NewFixture(t), NewFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	started, done := make(chan struct{}), make(chan error)
	start, running, visiting := sync.OnceFunc(func() { close(started) }), b.Schedule(2), a.Schedule(2)
	running.Add("start", Once(func(*shoal.Task) { start() }))
	go func() { done <- running.Run(ctx, shoal.Forever) }()
	<-started
	visit := func() error {
		return b.Between(ctx, func() error {
			b.Spawn()
			return nil
		})
	}
	visiting.Add("visit", func(sys *shoal.System) { sys.Once(func(*shoal.Task) error { return visit() }) })
	assert.NoError(t, a.Between(ctx, visit))
	assert.NoError(t, visiting.Run(ctx, 1))
	cancel()
	assert.ErrorIs(t, <-done, context.Canceled)
	assert.Equal(t, 2, b.Len())
}
