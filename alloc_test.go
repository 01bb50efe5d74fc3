package shoal_test

import (
	"runtime"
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

// addChurn has a tenth of the entities die and be replaced in each tick.
func addChurn(f fixture, s *shoal.Schedule) {
	s.Add("turn over", func(sys *shoal.System) {
		sys.ChunkSize(250)
		health := shoal.Write[Health](sys)
		eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			health.In(task)[row]++
			if r := task.Rand(e, 0); r.IntN(10) == 0 {
				task.Despawn(e)
				f.health.Spawn(task, 0)
			}
		})
	})
}

func TestSteadyTickDoesNotAllocate(t *testing.T) {
	f := newFixture(t)
	f.populate(2000)
	s := f.schedule(1)
	addChurn(f, s)
	runTicks(t, s, 30)
	ctx, before := t.Context(), f.Stats().Applied
	var err error
	assert.Zero(t, testing.AllocsPerRun(20, func() { err = s.Run(ctx, 1) }))
	require.NoError(t, err)
	assert.Greater(t, f.Stats().Applied-before, int64(20*300))
}

// requireSteady requires a long Run on several workers to reach a stretch of
// ticks without any allocation. Just when each worker's buffers reach their
// size depends on who gets which task, so no given stretch can be asked for.
func requireSteady(t *testing.T, s *shoal.Schedule) {
	t.Helper()
	const stretch, attempts = 40, 25
	var m runtime.MemStats
	var allocated uint64
	stacks := make([]byte, 1<<16)
	s.Add("count", func(sys *shoal.System) {
		sys.Every(stretch)
		sys.Once(func(*shoal.Task) error {
			before := m.Mallocs
			runtime.ReadMemStats(&m)
			if allocated = m.Mallocs - before; allocated == 0 {
				stacks = stacks[:runtime.Stack(stacks, true)]
				return shoal.ErrStop
			}
			return nil
		})
	})
	runTicks(t, s, stretch*attempts)
	require.Zero(t, allocated, "allocations in the last %d ticks", stretch)
	require.Contains(t, string(stacks), "errgroup", "a second worker must have started")
}

func TestSteadyTickDoesNotAllocateOnTwoWorkers(t *testing.T) {
	f := newFixture(t)
	shoal.CrampShards(f.World, 4, 1500)
	f.populate(5000)
	s, before := f.schedule(2), f.Stats().Applied
	addChurn(f, s)
	requireSteady(t, s)
	assert.Greater(t, f.Stats().Applied-before, int64(f.Tick())*800)
}
