// Package cost_test checks that tables, shards and bytes follow the work, whatever a world's shape or history.
package cost_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func numbered(w *shoal.World, n int) (all []shoal.Component[int]) {
	for i := range n {
		all = append(all, probe.NumberedComponent(w, i))
	}
	return all
}

// wander has each entity set or clear one of 20 components in each tick.
func wander(w *shoal.World, workers int) *shoal.Schedule {
	shoal.NewBundle[Mover](w)
	tags, s := numbered(w, 20), shoal.NewSchedule(w, shoal.Workers(workers))
	s.Add("wander", func(sys *shoal.System) {
		health := shoal.Read[Health](sys)
		sys.ChunkSize(16)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			if r := task.Rand(e, 0); r.IntN(2) == 0 {
				tags[r.IntN(len(tags))].Set(task, e, int(health.In(task)[row]))
			} else {
				tags[r.IntN(len(tags))].Remove(task, e)
			}
		})
	})
	return s
}

func TestEmptyTablesAreFreedAlikeOnAnyWorkersAndAcrossASave(t *testing.T) {
	const n, ticks = 150, 30
	start := func(workers int) (Fixture, *shoal.Schedule) {
		f := NewFixture(t)
		probe.CrampShards(f.World, 2, n/2)
		f.Populate(n)
		return f, wander(f.World, workers)
	}
	want := SameOnAnyWorkers(t, func(workers int) []byte {
		f, s := start(workers)
		RunTicks(t, s, ticks)
		assert.Less(t, f.Stats().Tables, 3*n)
		return SnapshotOf(t, f.World)
	})
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		f, s := start(2)
		RunTicks(t, s, ticks/2)
		require.NoError(t, f.Shrink())
		w := carry(f.World, func(w *shoal.World) { s = wander(w, 3) })
		RunTicks(t, s, ticks/2)
		require.NoError(t, probe.CheckInvariants(w))
		assert.Equal(t, want, SnapshotOf(t, w))
	})
}

func TestWanderingEntitiesKeepTheirValuesInSteadyMemory(t *testing.T) {
	const n = 200
	f := NewFixture(t)
	all, tags, s := f.Populate(n), numbered(f.World, 20), wander(f.World, 1)
	r := NewRNG(1, 0)
	for range 20 * n { // an idle world frees tables too
		e := PickFrom(r, all)
		PickFrom(r, tags).Set(f.World, e, int(ValueOf(t, f.Health, e)))
	}
	assert.Less(t, f.Stats().Tables, 3*n)
	RunTicks(t, s, 20)
	before := LiveHeap()
	RunTicks(t, s, 100)
	assert.Less(t, LiveHeap()-before, int64(1<<20), "each tick makes about 100 KB of tables")
	for i, e := range all {
		for _, tag := range tags {
			v, has := tag.Get(e)
			require.True(t, !has && tag.Ref(e) == nil || v == i && *tag.Ref(e) == i, "%v", e)
		}
	}
	runtime.KeepAlive(s)
}

// fragment deals n entities out to 2,048 archetypes.
func fragment(f Fixture, n int) {
	tags := numbered(f.World, 11)
	for i, e := range f.Populate(n) {
		for bit, tag := range tags {
			if i>>bit&1 != 0 {
				tag.Set(f.World, e, 0)
			}
		}
	}
}

func TestATaskSpansSmallTables(t *testing.T) {
	const n = 10_000
	f := NewFixture(t)
	fragment(f, n)
	bins, list := shoal.NewHistogram(f.World, "bins", 0, 1000, 1000), shoal.NewCollection[shoal.Entity](f.World, "list")
	count, s := shoal.NewReduction(f.World, "count", 0, func(a, b int) int { return a + b }), f.Schedule(2)
	s.Add("measure", func(sys *shoal.System) {
		health, binned, listed, counted := shoal.Read[Health](sys), bins.Write(sys), list.Write(sys), count.Write(sys)
		sys.Each(func(task *shoal.Task) error {
			for _, h := range health.In(task) {
				binned.In(task).Add(float64(h % 1000))
			}
			// Each call of a body has values of its own, so it may assign to them.
			*listed.In(task), *counted.In(task) = slices.Clone(task.Entities()), len(task.Entities())
			return nil
		})
	})
	before := LiveHeap()
	RunTicks(t, s, 1)
	assert.Less(t, LiveHeap()-before, int64(2<<20), "a histogram for each table would take 16 MB")
	assert.Equal(t, slices.Repeat([]int{n / 1000}, 1000), bins.Value().Bins)
	assert.Equal(t, n, count.Value())
	assert.Equal(t, slices.Collect(f.Query(f.Health).Entities()), list.Value())
	runtime.KeepAlive(s)
}

func TestSpawnsAndMarksWorkAcrossSmallTables(t *testing.T) {
	SameOnAnyWorkers(t, func(workers int) []byte {
		f := NewFixture(t)
		fragment(f, 700)
		s := f.Schedule(workers)
		s.Add("breed", func(sys *shoal.System) {
			sys.Where(shoal.Added(f.Health))
			EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { task.Copy(e) })
		})
		RunTicks(t, s, 3)
		assert.Equal(t, 4*700, f.Len())
		return SnapshotOf(t, f.World)
	})
}
