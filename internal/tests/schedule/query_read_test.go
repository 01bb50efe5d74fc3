package schedule_test

import (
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
			for i := range all.Len() {
				seen = append(seen, all.At(i))
			}
			draws := task.RandAt(0, 0)
			e, ok := all.Random(&draws)
			assert.Equal(t, len(seen) > 0, ok)
			assert.Equal(t, ok, slices.Contains(seen, e))
			assert.ErrorContains(t, PanicOf(func() { all.At(all.Len()) }), "give a number from 0 up to Len")
		})(sys)
	})
	for round := range 12 {
		seen = nil
		RunTicks(t, s, 1)
		require.Equal(t, slices.Collect(q.Entities()), seen)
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
