package world_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestSpawnPastTheLimitPanics(t *testing.T) {
	f := NewFixture(t, shoal.Limit(3))
	all := f.Populate(3)
	spawn := func() { f.Spawn() }
	assert.ErrorIs(t, PanicOf(spawn), shoal.ErrLimit)
	f.Despawn(all[0])

	unlock := f.Lock()
	assert.NoError(t, PanicOf(spawn))
	f.Despawn(all[1])
	assert.ErrorIs(t, PanicOf(spawn), shoal.ErrLimit, "a deferred despawn makes no room yet")
	unlock()
	assert.NoError(t, PanicOf(spawn))
	assert.Equal(t, 3, f.Len())
}

func TestRunBlamesTheSystemThatPassesTheLimit(t *testing.T) {
	for limit, want := range map[int]string{
		120: `system "b" failed in tick 1`,
		119: `system "a" failed in tick 1`,
		160: `system "a" failed in tick 2`,
		50:  `system "b" failed in tick 0`,
	} {
		text := SameOnAnyWorkers(t, func(workers int) string {
			f := NewFixture(t, shoal.Limit(limit))
			s := f.Schedule(workers)
			for _, name := range []string{"a", "b"} {
				s.Add(name, func(sys *shoal.System) {
					EachIndex(sys, 40, func(task *shoal.Task, _ int) error {
						task.Spawn()
						return nil
					})
				})
			}
			err := s.Run(t.Context(), shoal.Forever)
			require.ErrorIs(t, err, shoal.ErrLimit)
			assert.Equal(t, limit/80*80, f.Len())
			return err.Error()
		})
		assert.Contains(t, text, want)
	}
}

func TestLimitStopsARunawayTask(t *testing.T) {
	f := NewFixture(t, shoal.Limit(100))
	s := f.Schedule(2)
	s.Add("runaway", Once(func(task *shoal.Task) {
		for {
			task.Spawn()
		}
	}))
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrLimit)
	assert.Zero(t, f.Len())
}
