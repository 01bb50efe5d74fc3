package world_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func TestIterationOrderFollowsFromTheSavedStateAlone(t *testing.T) {
	order := func(q *shoal.Query) []shoal.Entity { return slices.Collect(q.Entities()) }
	f := NewFixture(t)
	probe.CrampShards(f.World, 3, 3)
	early, e := f.Query(f.Health), f.Populate(9)
	// The first shard keeps only empty tables of two archetypes, which the others meet in the opposite order.
	// Only tables with rows count for the order.
	for i, at := range []int{0, 4, 7, 1, 5, 8} {
		if i == 0 || i > 3 {
			f.Pos.Set(f.World, e[at], Position{})
		} else {
			f.Vel.Set(f.World, e[at], Velocity{})
		}
		require.Len(t, order(early), len(e))
	}
	f.Despawn(e[0])
	f.Despawn(e[1])
	want := []shoal.Entity{e[2], e[3], e[6], e[4], e[7], e[5], e[8]}
	assert.Equal(t, want, order(early))
	require.NoError(t, f.Shrink())
	assert.Equal(t, want, order(f.Query(f.Health)))

	reversed := func() (*shoal.World, *shoal.Query) {
		w := shoal.NewWorld()
		shoal.NewComponent[Velocity](w)
		shoal.NewComponent[Position](w)
		return w, w.Query(shoal.NewComponent[Health](w))
	}
	var file bytes.Buffer
	require.NoError(t, f.Save(&file))
	w, q := reversed()
	require.NoError(t, w.Load(&file))
	assert.Equal(t, want, order(q), "loaded")

	w, q = reversed()
	shoal.NewComponent[Velocity](w).Set(w, shoal.NewComponent[Health](w).Spawn(w, 0), Velocity{})
	require.Len(t, order(q), 1)
	require.NoError(t, w.Restore(f.World))
	assert.Equal(t, want, order(q), "restored over another history")
}
