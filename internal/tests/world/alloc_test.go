package world_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func TestHotCallsDoNotAllocate(t *testing.T) {
	f := NewFixture(t)
	e := f.Movers.Spawn(f.World, Mover{})
	for name, call := range map[string]func(){
		"Ref": func() { f.Pos.Ref(e).X++ },
		"Get": func() { f.Pos.Get(e) },
		"Set": func() { f.Pos.Set(f.World, e, Position{X: 1, Y: 2}) },
		"add and remove": func() {
			f.Health.Set(f.World, e, 1)
			f.Health.Remove(f.World, e)
		},
		"spawn and despawn": func() { f.Despawn(f.Movers.Spawn(f.World, Mover{})) },
		"Rand": func() {
			r := f.Rand("name")
			r.NormFloat64()
		},
	} {
		assert.Zero(t, testing.AllocsPerRun(100, call), name)
	}
	s := f.Schedule(1)
	s.Add("draw", Once(func(task *shoal.Task) {
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			a, b := task.Rand(e, 1), task.RandAt(2, 3)
			a.IntN(1 + b.IntN(10))
		}))
	}))
	RunTicks(t, s, 1)
}

// addChurn has a tenth of the entities die and be replaced in each tick.
func addChurn(f Fixture, s *shoal.Schedule) {
	s.Add("turn over", func(sys *shoal.System) {
		sys.ChunkSize(250)
		health := shoal.Write[Health](sys)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			health.In(task)[row]++
			if r := task.Rand(e, 0); r.IntN(10) == 0 {
				task.Despawn(e)
				f.Health.Spawn(task, 0)
			}
		})
	})
}

func TestSteadyTickDoesNotAllocate(t *testing.T) {
	f := NewFixture(t)
	f.Populate(2000)
	s := f.Schedule(1)
	addChurn(f, s)
	RunTicks(t, s, 30)
	ctx, before := t.Context(), f.Stats().Applied
	var err error
	assert.Zero(t, testing.AllocsPerRun(20, func() { err = s.Run(ctx, 1) }))
	require.NoError(t, err)
	assert.Greater(t, f.Stats().Applied-before, int64(20*300))
}

func TestSteadyTickDoesNotAllocateOnTwoWorkers(t *testing.T) {
	f := NewFixture(t)
	probe.CrampShards(f.World, 4, 1500)
	f.Populate(5000)
	s, before := f.Schedule(2), f.Stats().Applied
	addChurn(f, s)
	RequireSteady(t, s)
	assert.Greater(t, f.Stats().Applied-before, int64(f.Tick())*800)
}
