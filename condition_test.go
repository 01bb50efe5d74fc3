package shoal_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestConditionsMustAllHold(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		f := newFixture(t)
		level, s := shoal.NewResource[Health](f.World), f.schedule(workers)
		s.Add("rise", func(sys *shoal.System) {
			own := level.Write(sys)
			once(func(*shoal.Task) { *own++ })(sys)
		})
		var third, both, alone []uint64
		s.Add("third", func(sys *shoal.System) {
			sys.Every(3)
			once(func(task *shoal.Task) { third = append(third, task.Tick()) })(sys)
		})
		s.Add("both", func(sys *shoal.System) {
			seen := level.Read(sys)
			sys.Every(2)
			sys.When(func() bool { return *seen >= 5 }) // as this tick left it
			once(func(task *shoal.Task) { both = append(both, task.Tick()) })(sys)
		})
		s.Add("alone", func(sys *shoal.System) {
			sys.Every(5)
			sys.Exclusive(func(w *shoal.World) error {
				alone = append(alone, w.Tick())
				return nil
			})
		})
		runTicks(t, s, 4)
		runTicks(t, s, 4)
		assert.Equal(t, [][]uint64{{0, 3, 6}, {4, 6}, {0, 5}}, [][]uint64{third, both, alone})
	})
}

func TestBadConditionsAreReported(t *testing.T) {
	s := newFixture(t).schedule(2)
	assert.ErrorContains(t, panicOf(func() { s.Add("never", func(sys *shoal.System) { sys.Every(0) }) }), "at least 1")
	s.Add("doubt", func(sys *shoal.System) {
		sys.When(func() bool { panic(errBoom) })
		sys.Once(idleBody)
	})
	err := s.Run(t.Context(), 1)
	assert.ErrorIs(t, err, errBoom)
	assert.ErrorContains(t, err, "doubt")
}

func TestErrStopEndsTheRunAfterTheTick(t *testing.T) {
	sameOnAnyWorkers(t, func(workers int) uint64 {
		f := newFixture(t)
		s := f.schedule(workers)
		s.Add("stop", func(sys *shoal.System) {
			eachIndex(sys, 10, func(task *shoal.Task, i int) error {
				if f.health.Spawn(task, Health(i)); task.Tick() == 2 && i == 3 {
					return fmt.Errorf("enough: %w", shoal.ErrStop)
				}
				return nil
			})
		})
		s.Barrier()
		s.Add("later", once(func(task *shoal.Task) { task.Spawn() }))
		runTicks(t, s, shoal.Forever)
		assert.True(t, s.Stopped())
		assert.Equal(t, 3*11, f.Len())
		runTicks(t, s, 2)
		assert.False(t, s.Stopped())
		assert.EqualValues(t, 5, f.Tick())
		return digestOf(t, f.World)
	})
}

func TestAFailureOutranksErrStop(t *testing.T) {
	s := newFixture(t).schedule(2)
	s.Add("end", func(sys *shoal.System) {
		eachIndex(sys, 2, func(_ *shoal.Task, i int) error { return []error{shoal.ErrStop, errBoom}[i] })
	})
	require.ErrorIs(t, s.Run(t.Context(), shoal.Forever), errBoom)
}
