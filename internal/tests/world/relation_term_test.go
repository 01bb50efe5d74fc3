package world_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// newLikers has 20 entities. Those with a Health of 2 or 3 modulo 4 like the entity with that of 0 or 1.
func newLikers(t *testing.T) (f Fixture, all []shoal.Entity) {
	f = NewFixture(t)
	all = f.Populate(20)
	for i, e := range all {
		if i%4 >= 2 {
			f.Likes().Set(f.World, e, all[i%2])
		}
	}
	return f, all
}

func TestRelationTermsMatchAlikeEverywhere(t *testing.T) {
	f, all := newLikers(t)
	likes := f.Likes()
	for name, c := range map[string]struct {
		term    shoal.Term
		residue []int
	}{
		"any target":       {likes, []int{2, 3}},
		"no target":        {shoal.Without(likes, f.Frozen), []int{0, 1}},
		"one target":       {likes.To(all[1]), []int{3}},
		"not that target":  {shoal.Without(likes.To(all[1])), []int{0, 1, 2}},
		"the zero target":  {likes.To(shoal.Entity{}), nil},
		"another relation": {f.ChildOf(), nil},
	} {
		var want, inChunks []shoal.Entity
		for i, e := range all {
			if slices.Contains(c.residue, i%4) {
				want = append(want, e)
			}
		}
		q, s := f.Query(c.term), f.Schedule(2)
		for chunk := range q.Chunks() {
			for i, h := range f.Health.In(chunk) {
				assert.Equal(t, all[h], chunk.Entities()[i], name)
				inChunks = append(inChunks, all[h])
			}
		}
		take := AddWatcher(s, name, c.term)
		takeAdded := AddWatcher(s, name+" and added", c.term, func(sys *shoal.System) { sys.Where(shoal.Added(f.Health)) })
		s.Add("draw", func(sys *shoal.System) {
			r := q.Read(sys)
			Once(func(task *shoal.Task) {
				rng := task.RandAt(0, 0)
				e, ok := r.Random(&rng)
				assert.Equal(t, []any{len(want), len(want) > 0}, []any{r.Len(), ok && slices.Contains(want, e)}, name)
			})(sys)
		})
		RunTicks(t, s, 1)
		for _, got := range [][]shoal.Entity{inChunks, slices.Collect(q.Entities()), take(), takeAdded()} {
			assert.Equal(t, want, got, name)
		}
		assert.Equal(t, len(want), q.Count(), name)
	}
}

func TestQueryReaderFollowsLinks(t *testing.T) {
	f, all := newLikers(t)
	saved, err := f.Clone()
	require.NoError(t, err)
	s, likes := f.Schedule(1), f.Likes()
	var counts []int
	s.Add("count", func(sys *shoal.System) {
		r := f.Query(likes).Read(sys)
		Once(func(task *shoal.Task) {
			counts = append(counts, r.Len())
			likes.Set(task, all[task.Tick()], all[5])
		})(sys)
	})
	RunTicks(t, s, 3)
	require.NoError(t, f.Restore(saved))
	RunTicks(t, s, 1)
	assert.Equal(t, []int{10, 11, 12, 10}, counts)
}

func TestBatchesKeepToRelationTerms(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f, all := newLikers(t)
		likes := f.Likes()
		apply(f, func(c shoal.Commands) { f.Frozen.SetAll(c, f.Query(likes), Frozen{}) })
		assert.Equal(t, []int{10, 10}, []int{f.Frozen.Count(), f.Query(f.Frozen, likes).Count()})
		apply(f, func(c shoal.Commands) { f.Frozen.RemoveAll(c, f.Query(shoal.Without(likes.To(all[0])))) })
		assert.Equal(t, []int{5, 5}, []int{f.Frozen.Count(), f.Query(f.Frozen, likes.To(all[0])).Count()})
		apply(f, f.Query(shoal.Without(likes)).DespawnAll)
		assert.Equal(t, 10, f.Len())
		assert.Zero(t, f.Stats().Skipped)
	})
}

func TestRelationIsNoComponent(t *testing.T) {
	f, all := newLikers(t)
	for _, combine := range []func(...shoal.Term) shoal.Term{shoal.Optional, shoal.AnyOf, shoal.Added, shoal.Changed} {
		require.ErrorContains(t, PanicOf(func() { combine(f.Health, f.Likes()) }), "takes components, not relations")
	}
	require.ErrorContains(t, PanicOf(func() { f.Query(shoal.Relation[Likes]{}) }), "zero value")

	mistaken := shoal.NewComponent[Likes](f.World)
	empty, checked, plain := shoal.NewSchedule(f.World, shoal.Check()), shoal.NewSchedule(f.World, shoal.Check()), f.Schedule(1)
	RunTicks(t, empty, 1)
	AddWatcher(checked, "likers", mistaken)
	AddWatcher(plain, "likers", mistaken)
	RunTicks(t, plain, 1)
	require.ErrorContains(t, checked.Run(t.Context(), 1), `system "likers" asks for fixture.Likes as a component`)
	removals := shoal.NewSchedule(f.World, shoal.Check())
	AddRemovalsReader(removals, "unlinked", shoal.Removed[Likes])
	require.ErrorContains(t, removals.Run(t.Context(), 1), `system "unlinked" asks for fixture.Likes`)
	f.Query(shoal.Without(mistaken))
	require.ErrorContains(t, empty.Run(t.Context(), 1), "a query asks for fixture.Likes as a component")

	mistaken.Set(f.World, all[0], Likes{}) // a type may be both
	RunTicks(t, checked, 1)
}
