package space

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
)

type pair struct {
	a, b entity.ID
	gap  gap
}

// pairsOf brings p up to date, and walks through its pairs in tasks of this size.
func pairsOf(t *testing.T, p *Pairs, m Metric, skin float64, points []site, size int) (pairs []pair) {
	var x Index[struct{}]
	var w Walker
	x.Ensure(m, points)
	require.NoError(t, runAlone(PairSteps(p, 1, m, skin, &x)...))
	BeginPairs(p, len(points)/size+1, new(Results[int]))
	for from := 0; from < len(points); from += size {
		to := min(from+size, len(points))
		members := Open(&w, p, &x, from/size, from, to)
		for i := range to - from {
			for listed := range slices.Chunk(w.Listed(i), BatchSize) {
				for k := range w.Measure(i, listed) {
					b := &w.Batch
					pairs = append(pairs, pair{
						x.points[members[i]].Entity, x.points[members[b.Member[k]]].Entity, gap{Vec{b.X[k], b.Y[k], b.Z[k]}, b.Squared[k]},
					})
				}
			}
		}
	}
	return pairs
}

func TestEachPairComesOnceInGoAndAssembly(t *testing.T) {
	r, most := rand.New(rand.NewPCG(3, 4)), 0
	for round := range 60 {
		m, places := randomSpace(r, []int{40, 40, 40, 160}[round%4])
		if round == 3 {
			clear(places) // more than a batch for each
		}
		points, skin := pointsAt(places, nothing), m.radius*float64(round%3)/4
		want := map[[2]entity.ID]gap{}
		for _, a := range points {
			for _, b := range points {
				if g := m.gap(&a.At, &b.At); a != b && math.Sqrt(g.squared) <= m.radius {
					want[[2]entity.ID{a.Entity, b.Entity}] = g
				}
			}
		}
		got := inGoAndAssembly(t, func(p pair) gap { return p.gap }, func() []pair { return pairsOf(t, new(Pairs), m, skin, points, 17) })
		require.Len(t, got, len(want)/2, "round %d", round)
		for _, p := range got {
			if g, ok := want[[2]entity.ID{p.a, p.b}]; !ok || g != p.gap {
				require.Failf(t, "a pair is wrong, or came twice", "round %d: %v", round, p)
			}
			delete(want, [2]entity.ID{p.a, p.b})
			delete(want, [2]entity.ID{p.b, p.a})
		}
		most = max(most, len(got))
	}
	assert.Equal(t, 160*159/2, most)
}

func TestListsAreKeptUntilAPointHasMovedHalfTheSkin(t *testing.T) {
	var p Pairs
	for _, c := range []struct {
		left, right, anchor float64
		pairs               int
	}{{9.9, 1.2, 1.2, 0}, {0.09, 1.01, 1.2, 1}, {9.75, 1.35, 1.2, 0}, {9.9, 0.8, 0.8, 1}} {
		points := pointsAt([]Vec{{X: c.left}, {X: c.right}}, nothing)
		assert.Len(t, pairsOf(t, &p, NewMetric(Vec{X: 10}, 1), 0.4, points, 1), c.pairs, "%+v", c)
		assert.Equal(t, c.anchor, p.Anchors[0].At.X, "%+v", c)
	}
	assert.True(t, p.Valid())
	p.Anchors[0].Entity = p.Anchors[1].Entity
	assert.False(t, p.Valid())
}
