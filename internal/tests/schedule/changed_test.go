package schedule_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// addHealer adds a system that writes Health where the terms match.
func addHealer(s *shoal.Schedule, name string, terms ...shoal.Term) {
	s.Add(name, func(sys *shoal.System) {
		health := shoal.Write[Health](sys)
		sys.Where(terms...)
		EachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) { health.In(task)[row]++ })
	})
}

func TestWhatLeavesAMark(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		e, s := f.Populate(12), f.Schedule(3)
		added, changed := AddWatcher(s, "added", shoal.Added(f.Health)), AddWatcher(s, "changed", shoal.Changed(f.Health))
		chilled, either := AddWatcher(s, "tag", shoal.Added(f.Frozen)), AddWatcher(s, "bundle", shoal.Changed(f.Movers))
		after := func(change func(c shoal.Commands)) [4][]shoal.Entity {
			apply(f, change)
			RunTicks(t, s, 2)
			return [4][]shoal.Entity{added(), changed(), chilled(), either()}
		}
		type seen = [4][]shoal.Entity
		assert.Equal(t, seen{e, e}, after(func(shoal.Commands) {}), "the first run")

		*f.Health.Ref(e[0])++
		for c := range f.Query(f.Health).Chunks() {
			f.Health.In(c)[1]++
		}
		assert.Equal(t, seen{}, after(func(shoal.Commands) {}), "Ref and slices")

		assert.Equal(t, seen{{e[5]}, {e[2], e[5], e[10], e[11]}, {e[2], e[3]}}, after(func(c shoal.Commands) {
			f.Health.Set(c, e[11], 1)
			f.Health.Touch(c, e[10])
			f.Health.Touch(c, e[2])
			f.Frozen.Set(c, e[2], Frozen{})
			f.Frozen.Set(c, e[3], Frozen{})
			f.Health.Remove(c, e[5])
			f.Health.Set(c, e[5], 1)
			c.Despawn(e[0])
		}), "moved rows")

		frozen := f.Query(f.Frozen)
		assert.Equal(t, seen{1: e[2:4]}, after(func(c shoal.Commands) { f.Health.SetAll(c, frozen, 2) }), "a batch in place")
		assert.Equal(t, seen{3: e[2:4]}, after(func(c shoal.Commands) { f.Movers.SetAll(c, frozen, Mover{}) }), "a batch that moves")
		assert.Equal(t, seen{1: e[2:3], 3: e[3:4]}, after(func(c shoal.Commands) {
			f.Health.Touch(c, e[2])
			f.Vel.Touch(c, e[3])
			f.Frozen.RemoveAll(c, frozen)
		}), "marks in a batch that moves")

		born := make([]shoal.Entity, 3)
		got := after(func(c shoal.Commands) {
			f.Health.SpawnAll(c, []Health{1, 2}, born[:2])
			born[2] = c.Copy(e[7])
		})
		assert.Equal(t, seen{born, born}, got, "spawns and copies")
	})
}

func TestWritesReachEachOtherSystemOnce(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		e, s := f.Populate(20), f.Schedule(workers)
		before := AddWatcher(s, "before", shoal.Changed(f.Health))
		addHealer(s, "heal", f.Frozen)
		after := AddWatcher(s, "after", shoal.Changed(f.Health))
		seldom := AddWatcher(s, "seldom", shoal.Changed(f.Health), func(sys *shoal.System) { sys.Every(4) })
		tick := func() [3][]shoal.Entity {
			RunTicks(t, s, 1)
			return [3][]shoal.Entity{before(), after(), seldom()}
		}
		type seen = [3][]shoal.Entity
		assert.Equal(t, seen{e, e, e}, tick())
		f.Frozen.Set(f.World, e[4], Frozen{})
		assert.Equal(t, seen{1: e[4:5]}, tick())
		f.Frozen.Remove(f.World, e[4])
		assert.Equal(t, seen{0: e[4:5]}, tick())
		assert.Equal(t, seen{}, tick())
		assert.Equal(t, seen{2: e[4:5]}, tick())
	})
}

func TestASystemDoesNotSeeItsOwnWrites(t *testing.T) {
	f := NewFixture(t)
	e, s := f.Populate(3), f.Schedule(2)
	s.Add("heal", func(sys *shoal.System) {
		health := shoal.Write[Health](sys)
		sys.Where(shoal.Changed(health))
		Once(func(task *shoal.Task) {
			for c := range task.Chunks() {
				for i := range c.Entities() {
					health.In(c)[i] += 10
				}
			}
		})(sys)
	})
	RunTicks(t, s, 3)
	f.Health.Touch(f.World, e[1])
	RunTicks(t, s, 3)
	assert.Equal(t, []Health{10, 21, 12}, []Health{*f.Health.Ref(e[0]), *f.Health.Ref(e[1]), *f.Health.Ref(e[2])})
}

func TestMarksOutlastAFailedTickAndCrossSchedules(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		e, s, other := f.Populate(9), f.Schedule(workers), f.Schedule(workers)
		f.Frozen.Set(f.World, e[6], Frozen{})
		addHealer(other, "heal", f.Frozen)
		RunTicks(t, other, 1) // before anything asks for marks
		changed := AddWatcher(s, "watch", shoal.Changed(f.Health))
		var failure error
		s.Add("fail", func(sys *shoal.System) { sys.Once(func(*shoal.Task) error { return failure }) })
		RunTicks(t, s, 1)
		require.Equal(t, e, changed())

		RunTicks(t, other, 1)
		failure = ErrBoom
		for range 2 {
			require.ErrorIs(t, s.Run(t.Context(), 1), ErrBoom)
			assert.Equal(t, e[6:7], changed())
		}
		failure = nil
		RunTicks(t, s, 2)
		assert.Equal(t, e[6:7], changed())
	})
}

func TestMarksAreForSystems(t *testing.T) {
	f := NewFixture(t)
	assert.ErrorContains(t, PanicOf(func() { f.Query(shoal.Changed(f.Health)) }), "System.Where")
}

// addPicker adds a system that changes each seventh Health, and marks those below a limit.
func addPicker(s *shoal.Schedule, limit Health) {
	s.Add("pick", func(sys *shoal.System) {
		health := shoal.WriteSome[Health](sys)
		sys.ChunkSize(4)
		EachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) {
			if h := &health.In(task)[row]; *h%7 == 0 && task.Tick() == 1 {
				if *h++; *h < limit {
					health.Mark(task, row)
				}
			}
		})
	})
}

func TestWriteSomeMarksOnlyWhatTheBodySays(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		e, s := f.Populate(20), f.Schedule(workers)
		before := AddWatcher(s, "before", shoal.Changed(f.Health))
		addPicker(s, 10)
		after := AddWatcher(s, "after", shoal.Changed(f.Health))
		picked := []shoal.Entity{e[0], e[7]}
		for _, want := range [][2][]shoal.Entity{{e, e}, {1: picked}, {0: picked}, {}} {
			RunTicks(t, s, 1)
			assert.Equal(t, want, [2][]shoal.Entity{before(), after()})
		}
		assert.Equal(t, Health(15), *f.Health.Ref(e[14]))
	})
}

func TestCheckFindsAChangeWithoutItsMark(t *testing.T) {
	run := func(limit Health, watched bool) error {
		f := NewFixture(t)
		f.Populate(20)
		s := shoal.NewSchedule(f.World, shoal.Check())
		if addPicker(s, limit); watched {
			AddWatcher(s, "watch", shoal.Changed(f.Health))
		}
		return s.Run(t.Context(), 3)
	}
	require.NoError(t, run(20, true))
	require.NoError(t, run(10, false))
	assert.ErrorContains(t, run(10, true), `"pick" failed in tick 1: check: it wrote to fixture.Health without marking it`)
}

func TestMarkRefusesAnIndexOutsideTheChunk(t *testing.T) {
	f := NewFixture(t)
	f.Populate(6)
	s := f.Schedule(1)
	s.Add("mark", func(sys *shoal.System) {
		health := shoal.WriteSome[Health](sys)
		sys.ChunkSize(4)
		sys.Each(func(task *shoal.Task) error { health.Mark(task, 4); return nil })
	})
	assert.ErrorContains(t, s.Run(t.Context(), 1), "at 4 in a chunk of 4 entities")
}
