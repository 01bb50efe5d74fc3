package shoal_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

// addWatcher adds a parallel system with the term. The function that it returns
// takes the entities visited since it was last called.
func addWatcher(s *shoal.Schedule, name string, term shoal.Term, setUps ...func(*shoal.System)) (take func() []shoal.Entity) {
	var mu sync.Mutex
	var seen []shoal.Entity
	s.Add(name, func(sys *shoal.System) {
		sys.Where(term)
		sys.ChunkSize(3)
		for _, setUp := range setUps {
			setUp(sys)
		}
		sys.Each(func(task *shoal.Task) error {
			mu.Lock()
			defer mu.Unlock()
			seen = append(seen, task.Entities()...)
			return nil
		})
	})
	return func() (taken []shoal.Entity) {
		taken, seen = seen, nil
		slices.SortFunc(taken, func(a, b shoal.Entity) int { return int(a.Index()) - int(b.Index()) })
		return taken
	}
}

// addHealer adds a system that writes Health where the terms match.
func addHealer(s *shoal.Schedule, name string, terms ...shoal.Term) {
	s.Add(name, func(sys *shoal.System) {
		health := shoal.Write[Health](sys)
		sys.Where(terms...)
		eachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) { health.In(task)[row]++ })
	})
}

func TestWhatLeavesAMark(t *testing.T) {
	inEveryMode(t, func(t *testing.T, apply applier) {
		f := newFixture(t)
		e, s := f.populate(12), f.schedule(3)
		added, changed := addWatcher(s, "added", shoal.Added(f.health)), addWatcher(s, "changed", shoal.Changed(f.health))
		chilled, either := addWatcher(s, "tag", shoal.Added(f.frozen)), addWatcher(s, "bundle", shoal.Changed(f.movers))
		after := func(change func(c shoal.Commands)) [4][]shoal.Entity {
			apply(f, change)
			runTicks(t, s, 2)
			return [4][]shoal.Entity{added(), changed(), chilled(), either()}
		}
		type seen = [4][]shoal.Entity
		assert.Equal(t, seen{e, e}, after(func(shoal.Commands) {}), "the first run")

		*f.health.Ref(e[0])++
		for c := range f.Query(f.health).Chunks() {
			f.health.In(c)[1]++
		}
		assert.Equal(t, seen{}, after(func(shoal.Commands) {}), "Ref and slices")

		assert.Equal(t, seen{{e[5]}, {e[2], e[5], e[10], e[11]}, {e[2], e[3]}}, after(func(c shoal.Commands) {
			f.health.Set(c, e[11], 1)
			f.health.Touch(c, e[10])
			f.health.Touch(c, e[2])
			f.frozen.Set(c, e[2], Frozen{})
			f.frozen.Set(c, e[3], Frozen{})
			f.health.Remove(c, e[5])
			f.health.Set(c, e[5], 1)
			c.Despawn(e[0])
		}), "moved rows")

		frozen := f.Query(f.frozen)
		assert.Equal(t, seen{1: e[2:4]}, after(func(c shoal.Commands) { f.health.SetAll(c, frozen, 2) }), "a batch in place")
		assert.Equal(t, seen{3: e[2:4]}, after(func(c shoal.Commands) { f.movers.SetAll(c, frozen, Mover{}) }), "a batch that moves")
		assert.Equal(t, seen{1: e[2:3], 3: e[3:4]}, after(func(c shoal.Commands) {
			f.health.Touch(c, e[2])
			f.vel.Touch(c, e[3])
			f.frozen.RemoveAll(c, frozen)
		}), "marks in a batch that moves")

		born := make([]shoal.Entity, 3)
		got := after(func(c shoal.Commands) {
			f.health.SpawnAll(c, []Health{1, 2}, born[:2])
			born[2] = c.Copy(e[7])
		})
		assert.Equal(t, seen{born, born}, got, "spawns and copies")
	})
}

func TestWritesReachEachOtherSystemOnce(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		f := newFixture(t)
		e, s := f.populate(20), f.schedule(workers)
		before := addWatcher(s, "before", shoal.Changed(f.health))
		addHealer(s, "heal", f.frozen)
		after := addWatcher(s, "after", shoal.Changed(f.health))
		seldom := addWatcher(s, "seldom", shoal.Changed(f.health), func(sys *shoal.System) { sys.Every(4) })
		tick := func() [3][]shoal.Entity {
			runTicks(t, s, 1)
			return [3][]shoal.Entity{before(), after(), seldom()}
		}
		type seen = [3][]shoal.Entity
		assert.Equal(t, seen{e, e, e}, tick())
		f.frozen.Set(f.World, e[4], Frozen{})
		assert.Equal(t, seen{1: e[4:5]}, tick())
		f.frozen.Remove(f.World, e[4])
		assert.Equal(t, seen{0: e[4:5]}, tick())
		assert.Equal(t, seen{}, tick())
		assert.Equal(t, seen{2: e[4:5]}, tick())
	})
}

func TestASystemDoesNotSeeItsOwnWrites(t *testing.T) {
	f := newFixture(t)
	e, s := f.populate(3), f.schedule(2)
	s.Add("heal", func(sys *shoal.System) {
		health := shoal.Write[Health](sys)
		sys.Where(shoal.Changed(health))
		once(func(task *shoal.Task) {
			for c := range task.Chunks() {
				for i := range c.Entities() {
					health.In(c)[i] += 10
				}
			}
		})(sys)
	})
	runTicks(t, s, 3)
	f.health.Touch(f.World, e[1])
	runTicks(t, s, 3)
	assert.Equal(t, []Health{10, 21, 12}, []Health{*f.health.Ref(e[0]), *f.health.Ref(e[1]), *f.health.Ref(e[2])})
}

func TestMarksOutlastAFailedTickAndCrossSchedules(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		f := newFixture(t)
		e, s, other := f.populate(9), f.schedule(workers), f.schedule(workers)
		f.frozen.Set(f.World, e[6], Frozen{})
		addHealer(other, "heal", f.frozen)
		runTicks(t, other, 1) // before anything asks for marks
		changed := addWatcher(s, "watch", shoal.Changed(f.health))
		var failure error
		s.Add("fail", func(sys *shoal.System) { sys.Once(func(*shoal.Task) error { return failure }) })
		runTicks(t, s, 1)
		require.Equal(t, e, changed())

		runTicks(t, other, 1)
		failure = errBoom
		for range 2 {
			require.ErrorIs(t, s.Run(t.Context(), 1), errBoom)
			assert.Equal(t, e[6:7], changed())
		}
		failure = nil
		runTicks(t, s, 2)
		assert.Equal(t, e[6:7], changed())
	})
}

func TestMarksAreForSystems(t *testing.T) {
	f := newFixture(t)
	assert.ErrorContains(t, panicOf(func() { f.Query(shoal.Changed(f.health)) }), "System.Where")
}
