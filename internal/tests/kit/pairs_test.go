package kit_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// pairUp enters n entities, by their numbers from 0, and returns for each tick
// the number of each one's partner, or -1.
func pairUp(t *testing.T, workers, n, ticks int, role func(i int) (key int, offered bool)) (partners [][]int) {
	f := NewFixture(t, shoal.Seed(3))
	all := f.Populate(n)
	pairs := shoal.NewPairs[int](f.World, "hunt")
	s := f.Schedule(workers)
	s.Add("enter", func(sys *shoal.System) {
		writer := pairs.Write(sys)
		EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) {
			if key, offered := role(int(e.Index() - 1)); offered {
				writer.Offer(task, e, key)
			} else {
				writer.Ask(task, e, key)
			}
		})
	})
	s.Add("collect", func(sys *shoal.System) {
		reader := pairs.Read(sys)
		Once(func(*shoal.Task) {
			row := slices.Repeat([]int{-1}, n)
			for i, e := range all {
				if partner, ok := reader.Partner(e); ok {
					row[i] = int(partner.Index() - 1)
				}
			}
			partners = append(partners, row)
		})(sys)
	})
	RunTicks(t, s, ticks)
	return partners
}

func TestPairsAreMutualMaximalAndReproducible(t *testing.T) {
	const n, keys = 5000, 1000
	// Each key has five entities, of which none to all are offered.
	role := func(i int) (int, bool) { return i % keys, i/keys < i%keys%6 }
	partners := SameOnAnyWorkers(t, func(workers int) []int { return pairUp(t, workers, n, 2, role)[1] })
	paired := make([]int, keys)
	for i, j := range partners {
		if j >= 0 {
			key, offered := role(i)
			otherKey, otherOffered := role(j)
			require.True(t, partners[j] == i && key == otherKey && offered != otherOffered, "%d and %d", i, j)
			paired[key]++
		}
	}
	for key, count := range paired {
		require.Equal(t, 2*min(key%6, 5-key%6), count, "key %d", key)
	}
}

func TestEveryPairingIsAsLikely(t *testing.T) {
	for _, offers := range []int{2, 4} {
		counts := map[[6]int]int{}
		for _, row := range pairUp(t, 1, 6, 2400, func(i int) (int, bool) { return 0, i < offers }) {
			counts[[6]int(row)]++
		}
		require.Len(t, counts, 4*3)
		AssertUniform(t, slices.Collect(maps.Values(counts)))
	}
}
