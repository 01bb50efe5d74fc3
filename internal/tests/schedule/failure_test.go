package schedule_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/atomic"
	"go.uber.org/goleak"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func TestFirstFailureInTheFixedOrderEndsRun(t *testing.T) {
	for name, c := range map[string]struct {
		fail func(error) error
		want string
	}{
		"error":  {func(err error) error { return err }, "task 20: boom$"},
		"panic":  {func(err error) error { panic(err) }, `(?s)task 20: boom.*failure_test\.go`},
		"Goexit": {func(error) error { runtime.Goexit(); return nil }, "called runtime.Goexit"},
	} {
		t.Run(name, func(t *testing.T) {
			OnWorkers(t, func(t *testing.T, workers int) {
				defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
				f := NewFixture(t)
				var completed atomic.Int32
				s := f.Schedule(workers)
				for system, firstBad := range []int{40, 20, 0} {
					s.Add(fmt.Sprint("s", system), func(sys *shoal.System) {
						EachIndex(sys, 40, func(task *shoal.Task, i int) error {
							runtime.Gosched()
							if task.Tick() == 2 && i >= firstBad {
								return c.fail(fmt.Errorf("task %d: %w", i, ErrBoom))
							}
							task.Spawn()
							completed.Inc()
							return nil
						})
					})
				}
				err := s.Run(t.Context(), 5)
				assert.ErrorContains(t, err, `system "s1" failed in tick 2`)
				assert.Regexp(t, c.want, err)
				assert.Equal(t, name != "Goexit", errors.Is(err, ErrBoom))
				assert.EqualValues(t, 2*120+40+20, completed.Load())
				assert.Equal(t, uint64(2), f.Tick())
				assert.Equal(t, 2*120, f.Len())
			})
		})
	}
}

func TestFailureDropsCommandsSinceTheBarrierAndKeepsWrites(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t, shoal.Limit(100))
		e := f.Populate(1)[0]
		var kept, dropped shoal.Entity
		failure := ErrBoom
		s := f.Schedule(workers)
		s.Add("early", Once(func(task *shoal.Task) { kept = task.Spawn() }))
		s.Barrier()
		s.Add("work", func(sys *shoal.System) {
			health := shoal.Write[Health](sys)
			EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				health.In(task)[row]++
				health.Remove(task, e)
				dropped = task.Spawn()
			})
		})
		s.Add("fail", func(sys *shoal.System) { sys.Once(func(*shoal.Task) error { return failure }) })
		require.ErrorIs(t, s.Run(t.Context(), 1), ErrBoom)
		require.NoError(t, probe.CheckInvariants(f.World))
		assert.True(t, f.Alive(kept))
		assert.Equal(t, Health(1), ValueOf(t, f.Health, e))

		lost := dropped
		failure = nil
		RunTicks(t, s, 1)
		assert.False(t, f.Health.Has(e))
		f.Populate(10)
		assert.False(t, f.Alive(lost))
	})
}

func TestExclusiveThatLeavesALockEndsRun(t *testing.T) {
	f := NewFixture(t)
	var unlock func()
	s := f.Schedule(2)
	s.Add("careless", func(sys *shoal.System) {
		sys.Exclusive(func(w *shoal.World) error {
			unlock = w.Lock()
			w.Spawn()
			return nil
		})
	})
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrLocked)
	unlock()
	assert.Equal(t, 1, f.Len())
}

func TestPanicInAStrictReportEndsRun(t *testing.T) {
	f := NewFixture(t, shoal.Strict(func(error) { panic(ErrBoom) }))
	s := f.Schedule(2)
	s.Add("sloppy", Once(func(task *shoal.Task) {
		task.Spawn()
		task.Despawn(shoal.Entity{})
	}))
	assert.ErrorIs(t, s.Run(t.Context(), 1), ErrBoom)
	assert.Equal(t, 1, f.Len())
	assert.Zero(t, f.Tick())
}
