package shoal_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/shard"
)

func TestTermsMatchAgainstEveryCombination(t *testing.T) {
	f := newFixture(t)
	// The three bits of an entity's Health say whether it has each component.
	queries := map[*shoal.Query][]Health{
		f.Query():                                             {0, 1, 2, 3, 4, 5, 6, 7},
		f.Query(f.pos):                                        {1, 3, 5, 7},
		f.Query(f.movers):                                     {3, 7},
		f.Query(f.frozen, shoal.Without(f.pos)):               {4, 6},
		f.Query(shoal.Without(f.movers)):                      {0, 4},
		f.Query(f.vel, shoal.Optional(f.pos)):                 {2, 3, 6, 7},
		f.Query(shoal.AnyOf(f.pos, f.vel)):                    {1, 2, 3, 5, 6, 7},
		f.Query(shoal.AnyOf(f.movers), shoal.AnyOf(f.frozen)): {5, 6, 7},
		f.Query(f.pos, shoal.Without(f.pos)):                  {},
	}
	for q := range queries {
		require.Zero(t, q.Count()) // so each must notice the tables made later
	}
	for i, e := range f.populate(8) {
		if i&1 != 0 {
			f.pos.Set(f.World, e, Position{})
		}
		if i&2 != 0 {
			f.vel.Set(f.World, e, Velocity{})
		}
		if i&4 != 0 {
			f.frozen.Set(f.World, e, Frozen{})
		}
	}
	for q, want := range queries {
		var got []Health
		for c := range q.Chunks() {
			got = append(got, f.health.In(c)...)
			assert.Equal(t, f.health.In(c)[0]&1 == 0, f.pos.In(c) == nil)
		}
		assert.ElementsMatch(t, want, got)
		assert.Equal(t, len(want), q.Count())
	}
}

func TestChunksAreCappedViewsOfEveryShard(t *testing.T) {
	f := newFixture(t)
	all := f.populate(shard.Size + 5)
	var seen []shoal.Entity
	for c := range f.Query(f.health).Chunks() {
		entities, health := c.Entities(), f.health.In(c)
		assert.Equal(t, []int{len(entities), len(entities), len(entities)}, []int{cap(entities), len(health), cap(health)})
		health[0] = -1
		assert.Equal(t, Health(-1), valueOf(t, f.health, entities[0]))
		seen = append(seen, entities...)
	}
	assert.Equal(t, all, seen)
}

func TestCountLeavesAnIdleWorldIdle(t *testing.T) {
	f := newFixture(t)
	q := f.Query(f.health)
	var counts atomic.Int32
	var stop atomic.Bool
	var counter sync.WaitGroup
	defer counter.Wait()
	defer stop.Store(true)
	counter.Go(func() {
		for !stop.Load() {
			q.Count()
			counts.Inc()
		}
	})
	for counts.Load() == 0 {
		runtime.Gosched()
	}
	for range 2000 {
		e := f.health.Spawn(f.World, 0)
		require.True(t, f.Alive(e), "the spawn was deferred")
		f.Despawn(e)
	}
}
