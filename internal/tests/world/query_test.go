package world_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/shard"
)

func TestTermsMatchAgainstEveryCombination(t *testing.T) {
	f := NewFixture(t)
	// The three bits of an entity's Health say whether it has each component.
	queries := map[*shoal.Query][]Health{
		f.Query():                                             {0, 1, 2, 3, 4, 5, 6, 7},
		f.Query(f.Pos):                                        {1, 3, 5, 7},
		f.Query(f.Movers):                                     {3, 7},
		f.Query(f.Frozen, shoal.Without(f.Pos)):               {4, 6},
		f.Query(shoal.Without(f.Movers)):                      {0, 4},
		f.Query(f.Vel, shoal.Optional(f.Pos)):                 {2, 3, 6, 7},
		f.Query(shoal.AnyOf(f.Pos, f.Vel)):                    {1, 2, 3, 5, 6, 7},
		f.Query(shoal.AnyOf(f.Movers), shoal.AnyOf(f.Frozen)): {5, 6, 7},
		f.Query(f.Pos, shoal.Without(f.Pos)):                  {},
	}
	for q := range queries {
		require.Zero(t, q.Count()) // so each must notice the tables made later
	}
	for i, e := range f.Populate(8) {
		if i&1 != 0 {
			f.Pos.Set(f.World, e, Position{})
		}
		if i&2 != 0 {
			f.Vel.Set(f.World, e, Velocity{})
		}
		if i&4 != 0 {
			f.Frozen.Set(f.World, e, Frozen{})
		}
	}
	for q, want := range queries {
		var got []Health
		for c := range q.Chunks() {
			got = append(got, f.Health.In(c)...)
			assert.Equal(t, f.Health.In(c)[0]&1 == 0, f.Pos.In(c) == nil)
		}
		assert.ElementsMatch(t, want, got)
		assert.Equal(t, len(want), q.Count())
	}
}

func TestChunksAreCappedViewsOfEveryShard(t *testing.T) {
	f := NewFixture(t)
	all := f.Populate(shard.Size + 5)
	var seen []shoal.Entity
	for c := range f.Query(f.Health).Chunks() {
		entities, health := c.Entities(), f.Health.In(c)
		assert.Equal(t, []int{len(entities), len(entities), len(entities)}, []int{cap(entities), len(health), cap(health)})
		health[0] = -1
		assert.Equal(t, Health(-1), ValueOf(t, f.Health, entities[0]))
		seen = append(seen, entities...)
	}
	assert.Equal(t, all, seen)
}

func TestCountLeavesAnIdleWorldIdle(t *testing.T) {
	f := NewFixture(t)
	q := f.Query(f.Health)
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
		e := f.Health.Spawn(f.World, 0)
		require.True(t, f.Alive(e), "the spawn was deferred")
		f.Despawn(e)
	}
}
