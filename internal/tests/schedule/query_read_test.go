package schedule_test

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

func TestQueryReaderFollowsTheWorld(t *testing.T) {
	f := NewFixture(t)
	probe.CrampShards(f.World, 4, 64)
	q, s, rng := f.Query(shoal.Without(f.Frozen)), f.Schedule(2), NewRNG(1, 0)
	var seen []shoal.Entity
	var inCondition, inSpawns int
	s.Add("list", func(sys *shoal.System) {
		all := q.Read(sys)
		sys.When(func() bool { inCondition = all.Len(); return true })
		sys.Spawns(func(int) int { inSpawns = all.Len(); return 0 })
		Once(func(task *shoal.Task) {
			draws := task.RandAt(0, 0)
			_, ok := all.Random(&draws)
			assert.Equal(t, all.Len() > 0, ok)
			seen = make([]shoal.Entity, all.Len())
			for range 20 * len(seen) {
				same := draws
				seen[same.IntN(len(seen))], _ = all.Random(&draws)
			}
		})(sys)
	})
	for round := range 12 {
		RunTicks(t, s, 1)
		require.True(t, slices.Equal(slices.Collect(q.Entities()), seen))
		require.Equal(t, []int{len(seen), len(seen)}, []int{inCondition, inSpawns})
		for _, e := range append(f.Populate(100), seen...) {
			switch rng.IntN(6) {
			case 0:
				f.Despawn(e)
			case 1:
				f.Frozen.Set(f.World, e, Frozen{})
			case 2:
				shoal.NewComponent[int8](f.World).Set(f.World, e, 0)
			}
		}
		if round%3 == 0 {
			require.NoError(t, f.Shrink())
		}
	}
}

func TestRandomEntitiesAreEvenAndReproducible(t *testing.T) {
	AssertUniform(t, SameOnAnyWorkers(t, func(workers int) []int {
		f := NewFixture(t)
		entities := f.Populate(20)
		for _, e := range entities[:3] { // a small table must be no likelier
			f.Frozen.Set(f.World, e, Frozen{})
		}
		drawn, counts := make([]shoal.Entity, 10_000), make([]int, len(entities))
		Emit(t, f.World, workers, "draw", len(drawn), func(sys *shoal.System) func(*shoal.Task, int) {
			all := f.Query().Read(sys)
			return func(task *shoal.Task, i int) {
				rng := task.RandAt(i, 0)
				drawn[i], _ = all.Random(&rng)
			}
		})
		for _, e := range drawn {
			counts[slices.Index(entities, e)]++
		}
		return counts
	}))
}

func TestQueryReaderIsForItsOwnSystem(t *testing.T) {
	f := NewFixture(t)
	s := shoal.NewSchedule(f.World, shoal.Check())
	assert.ErrorContains(t, PanicOf(func() {
		s.Add("exclusive", func(sys *shoal.System) {
			f.Query().Read(sys)
			sys.Exclusive(func(*shoal.World) error { return nil })
		})
	}), "use the Query itself")
	var all shoal.QueryReader
	s.Add("owner", func(sys *shoal.System) {
		all = f.Query().Read(sys)
		sys.Once(IdleBody)
	})
	s.Add("borrower", Once(func(*shoal.Task) { all.Len() }))
	assert.ErrorContains(t, s.Run(t.Context(), 1), `read a query through what system "owner" asked for`)
}

func TestStatsCountAQueryReadersList(t *testing.T) {
	bytes := func(draws bool) int64 {
		f := NewFixture(t)
		probe.CrampShards(f.World, 16, 64)
		f.Populate(1000)
		s := f.Schedule(1)
		s.Add("draw", func(sys *shoal.System) {
			if sys.Once(IdleBody); draws {
				f.Query().Read(sys)
			}
		})
		RunTicks(t, s, 1)
		defer runtime.KeepAlive(s)
		return f.Stats().Bytes
	}
	assert.Greater(t, bytes(true), bytes(false)+16*64)
}
