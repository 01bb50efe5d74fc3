package shoal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestHotCallsDoNotAllocate(t *testing.T) {
	f := newFixture(t)
	e := f.movers.Spawn(f.World, Mover{})
	for name, call := range map[string]func(){
		"Ref": func() { f.pos.Ref(e).X++ },
		"Get": func() { f.pos.Get(e) },
		"Set": func() { f.pos.Set(f.World, e, Position{1, 2}) },
		"add and remove": func() {
			f.health.Set(f.World, e, 1)
			f.health.Remove(f.World, e)
		},
		"spawn and despawn": func() { f.Despawn(f.movers.Spawn(f.World, Mover{})) },
		"Rand": func() {
			r := f.Rand("name")
			r.NormFloat64()
		},
	} {
		assert.Zero(t, testing.AllocsPerRun(100, call), name)
	}
	s := f.schedule(1)
	s.Add("draw", once(func(task *shoal.Task) {
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			a, b := task.Rand(e, 1), task.RandAt(2, 3)
			a.IntN(1 + b.IntN(10))
		}))
	}))
	runTicks(t, s, 1)
}

func TestSteadyTickDoesNotAllocate(t *testing.T) {
	f := newFixture(t)
	f.populate(2000)
	s := f.schedule(1)
	s.Add("turn over", func(sys *shoal.System) {
		health := shoal.Write[Health](sys)
		eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			health.In(task)[row]++
			if r := task.Rand(e, 0); r.IntN(10) == 0 {
				task.Despawn(e)
				f.health.Spawn(task, 0)
			}
		})
	})
	runTicks(t, s, 30)
	ctx, before := t.Context(), f.Stats().Applied
	var err error
	assert.Zero(t, testing.AllocsPerRun(20, func() { err = s.Run(ctx, 1) }))
	require.NoError(t, err)
	assert.Greater(t, f.Stats().Applied-before, int64(20*300))
}
