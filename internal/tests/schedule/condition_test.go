package schedule_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestConditionsMustAllHold(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		level, s := shoal.NewResource[Health](f.World), f.Schedule(workers)
		s.Add("rise", func(sys *shoal.System) {
			own := level.Write(sys)
			Once(func(*shoal.Task) { *own++ })(sys)
		})
		var third, both, alone []uint64
		s.Add("third", func(sys *shoal.System) {
			sys.Every(3)
			Once(func(task *shoal.Task) { third = append(third, task.Tick()) })(sys)
		})
		s.Add("both", func(sys *shoal.System) {
			seen := level.Read(sys)
			sys.Every(2)
			sys.When(func() bool { return *seen >= 5 }) // as this tick left it
			Once(func(task *shoal.Task) { both = append(both, task.Tick()) })(sys)
		})
		s.Add("alone", func(sys *shoal.System) {
			sys.Every(5)
			sys.Exclusive(func(w *shoal.World) error {
				alone = append(alone, w.Tick())
				return nil
			})
		})
		RunTicks(t, s, 4)
		RunTicks(t, s, 4)
		assert.Equal(t, [][]uint64{{0, 3, 6}, {4, 6}, {0, 5}}, [][]uint64{third, both, alone})
	})
}

func TestBadConditionsAreReported(t *testing.T) {
	s := NewFixture(t).Schedule(2)
	assert.ErrorContains(t, PanicOf(func() { s.Add("never", func(sys *shoal.System) { sys.Every(0) }) }), "at least 1")
	s.Add("doubt", func(sys *shoal.System) {
		sys.When(func() bool { panic(ErrBoom) })
		sys.Once(IdleBody)
	})
	err := s.Run(t.Context(), 1)
	assert.ErrorIs(t, err, ErrBoom)
	assert.ErrorContains(t, err, "doubt")
}

func TestErrStopEndsTheRunAfterTheTick(t *testing.T) {
	SameOnAnyWorkers(t, func(workers int) uint64 {
		f := NewFixture(t)
		s := f.Schedule(workers)
		s.Add("stop", func(sys *shoal.System) {
			EachIndex(sys, 10, func(task *shoal.Task, i int) error {
				if f.Health.Spawn(task, Health(i)); task.Tick() == 2 && i == 3 {
					return fmt.Errorf("enough: %w", shoal.ErrStop)
				}
				return nil
			})
		})
		s.Barrier()
		s.Add("later", Once(func(task *shoal.Task) { task.Spawn() }))
		RunTicks(t, s, shoal.Forever)
		assert.True(t, s.Stopped())
		assert.Equal(t, 3*11, f.Len())
		RunTicks(t, s, 2)
		assert.False(t, s.Stopped())
		assert.EqualValues(t, 5, f.Tick())
		return DigestOf(t, f.World)
	})
}

func TestAFailureOutranksErrStop(t *testing.T) {
	s := NewFixture(t).Schedule(2)
	s.Add("end", func(sys *shoal.System) {
		EachIndex(sys, 2, func(_ *shoal.Task, i int) error { return []error{shoal.ErrStop, ErrBoom}[i] })
	})
	require.ErrorIs(t, s.Run(t.Context(), shoal.Forever), ErrBoom)
}
