package world_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func TestLinksAreLookedUpBothWays(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		likes, childOf, e := f.Likes(), f.ChildOf(), f.Populate(6)
		apply(f, func(c shoal.Commands) {
			for _, i := range []int{3, 1, 4, 2, 5, 3} {
				likes.Set(c, e[i], e[0])
			}
			likes.Set(c, e[4], e[1])
			likes.Remove(c, e[2])
			likes.Remove(c, e[2])
			childOf.Set(c, e[1], e[2])
		})
		assert.Equal(t, []shoal.Entity{e[3], e[1], e[5]}, slices.Collect(likes.Sources(e[0])))
		assert.Equal(t, []shoal.Entity{e[0], {}, e[1]}, []shoal.Entity{TargetOf(likes, e[1]), TargetOf(likes, e[2]), TargetOf(likes, e[4])})
		assert.Equal(t, e[2], TargetOf(childOf, e[1]))
		assert.Equal(t, int64(1), f.Stats().Skipped)

		apply(f, func(c shoal.Commands) { c.Despawn(e[0]) })
		heir := f.Spawn()
		require.Equal(t, e[0].Index(), heir.Index())
		assert.Equal(t, 6, f.Len())
		assert.Zero(t, TargetOf(likes, e[1]))
		assert.Empty(t, slices.Collect(likes.Sources(heir)))
	})
}

func TestCascadeRoundACycleKillsEachOnce(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		for _, n := range []int{1, 2, 7} { // the first is a self-link
			f := NewFixture(t, shoal.Strict(func(err error) { t.Error(err) }))
			childOf, ring := f.ChildOf(), f.Populate(n)
			var dead []shoal.Entity
			f.OnDespawn("log", func(e shoal.Entity) { dead = append(dead, e) })
			apply(f, func(c shoal.Commands) {
				for i, e := range ring {
					childOf.Set(c, ring[(i+1)%n], e)
				}
			})
			require.Equal(t, n, f.Len())
			apply(f, func(c shoal.Commands) { c.Despawn(ring[0]) })
			assert.Equal(t, ring, dead)
		}
	})
}

// A square law, or recursion, would not get through these.
func TestAMillionLinks(t *testing.T) {
	for name, target := range map[string]func(i int) int{"chain": func(i int) int { return i - 1 }, "star": func(int) int { return 0 }} {
		t.Run(name, func(t *testing.T) {
			InEveryMode(t, func(t *testing.T, apply Applier) {
				f := NewFixture(t)
				childOf, all := f.ChildOf(), f.Populate(Sized(1_000_000))
				before := f.Stats()
				apply(f, func(c shoal.Commands) {
					for i := 1; i < len(all); i++ {
						childOf.Set(c, all[i], all[target(i)])
					}
				})
				require.NoError(t, probe.CheckInvariants(f.World))
				assert.Equal(t, before.Tables, f.Stats().Tables, "targets must not make tables")
				apply(f, func(c shoal.Commands) { c.Despawn(all[0]) })
				assert.Zero(t, f.Len())
			})
		})
	}
}

func TestTargetsThatArePendingOrDieAtTheBarrier(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		childOf, likes, e := f.ChildOf(), f.Likes(), f.Populate(5)
		var parent, child shoal.Entity
		apply(f, func(c shoal.Commands) {
			parent, child = c.Spawn(), c.Spawn()
			childOf.Set(c, child, parent)
			likes.Set(c, e[3], parent)
			childOf.Set(c, e[1], e[0])
			c.Despawn(e[0])
			childOf.Set(c, e[2], e[0])
			likes.Set(c, e[3], e[0])
			childOf.Set(c, e[4], e[1]) // which only dies by the cascade
		})
		assert.Equal(t, parent, TargetOf(childOf, child))
		assert.ElementsMatch(t, []shoal.Entity{e[3], parent, child}, slices.Collect(f.Query().Entities()))
		assert.Zero(t, TargetOf(likes, e[3]))
	})
}

func TestANewTargetSavesASourceAsTheOldOneDies(t *testing.T) {
	WhileDeferred(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		childOf, e := f.ChildOf(), f.Populate(6)
		old, next := e[0], e[1]
		for _, child := range e[2:] {
			childOf.Set(f.World, child, old)
		}
		apply(f, func(c shoal.Commands) {
			c.Despawn(old)
			childOf.Set(c, e[2], next)
			childOf.Remove(c, e[3])
			childOf.Set(c, e[4], shoal.Entity{})
			childOf.Set(c, e[4], next)
		})
		assert.ElementsMatch(t, e[1:5], slices.Collect(f.Query().Entities()))
		assert.Equal(t, []shoal.Entity{e[2], e[4]}, slices.Collect(childOf.Sources(next)))
	})
}

func TestSystemsLinkAndFollowInTheFixedOrder(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		probe.CrampShards(f.World, 3, 100)
		likes, idol, fans, s := f.Likes(), f.Spawn(), f.Populate(500), f.Schedule(workers)
		s.Add("link", func(sys *shoal.System) {
			sys.Where(f.Health)
			sys.ChunkSize(7)
			EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { likes.Set(task, e, idol) })
		})
		s.Barrier()
		s.Add("follow", func(sys *shoal.System) {
			links := likes.Read(sys)
			EachIndex(sys, 8, func(_ *shoal.Task, i int) error {
				target, _ := links.Target(fans[i])
				assert.Equal(t, fans, slices.Collect(links.Sources(target)))
				return nil
			})
		})
		RunTicks(t, s, 2)
	})
}

func TestRelationMisuseIsRefused(t *testing.T) {
	f, other := NewFixture(t), NewFixture(t)
	childOf, e := f.ChildOf(), f.Spawn()
	assert.ErrorContains(t, PanicOf(func() { shoal.NewRelation[ChildOf](f.World, shoal.Unlink) }), "another OnDeath")
	assert.ErrorContains(t, PanicOf(func() { shoal.NewRelation[Likes](f.World, 2) }), "shoal.Unlink or shoal.Cascade")
	assert.ErrorContains(t, PanicOf(func() { childOf.Set(other.World, e, e) }), "used with another")
	s := f.Schedule(1)
	s.Add("peek", Once(func(*shoal.Task) { childOf.Target(e) }))
	assert.ErrorContains(t, s.Run(t.Context(), 1), "during Run")
}
