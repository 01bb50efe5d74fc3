package kit_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// A cloud is points with their indices as payloads, and a schedule that puts them.
type cloud struct {
	Fixture
	box      shoal.AxisBox
	points   []shoal.Vec
	entities []shoal.Entity
	space    shoal.Neighbours[int]
	s        *shoal.Schedule
}

func newCloud(t *testing.T, box shoal.AxisBox, radius float64, points []shoal.Vec) cloud {
	f := NewFixture(t)
	c := cloud{f, box, points, f.Populate(len(points)), shoal.NewAxisNeighbours[int](f.World, "points", box, radius), f.Schedule(2)}
	c.s.Add("put", func(sys *shoal.System) {
		out := c.space.Write(sys)
		EachIndex(sys, len(points), func(task *shoal.Task, i int) error {
			out.Put(task, c.entities[i], points[i], i)
			return nil
		})
	})
	return c
}

func (c cloud) search(visit func(task *shoal.Task, in shoal.NeighboursReader[int])) {
	c.s.Add("search", func(sys *shoal.System) {
		in := c.space.Read(sys)
		Once(func(task *shoal.Task) { visit(task, in) })(sys)
	})
}

func nearestFirst(found []shoal.Neighbour[int]) []shoal.Neighbour[int] {
	return slices.SortedFunc(slices.Values(found), func(a, b shoal.Neighbour[int]) int {
		return cmp.Or(cmp.Compare(a.Squared, b.Squared), cmp.Compare(a.Entity.Bits(), b.Entity.Bits()))
	})
}

// others returns all points but i, the nearest to a place first.
func (c cloud) others(i int, at shoal.Vec) (all []shoal.Neighbour[int]) {
	for j, p := range c.points {
		if d := c.box.Offset(at, p); j != i {
			all = append(all, shoal.Neighbour[int]{Payload: j, Offset: d, Squared: d.Dot(d), Entity: c.entities[j]})
		}
	}
	return nearestFirst(all)
}

func within(all []shoal.Neighbour[int], radius float64) []shoal.Neighbour[int] {
	return slices.DeleteFunc(slices.Clone(all), func(n shoal.Neighbour[int]) bool { return n.Offset.Len() > radius })
}

func TestEverySearchAgreesWithBruteForceOnAnyAxes(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for trial := range 96 {
		size := shoal.Vec{X: 20, Y: 12, Z: float64(trial / 8 % 2 * 9)}
		place := func() shoal.Vec {
			p := shoal.Vec{X: r.Float64() * 24, Y: r.Float64()*14 - 1, Z: r.Float64() * size.Z}
			if trial/16%2 == 0 { // full of ties
				return shoal.Vec{X: math.Floor(p.X), Y: math.Floor(p.Y), Z: math.Floor(p.Z)}
			}
			return p
		}
		points, radius := make([]shoal.Vec, 300), []float64{3, 0.7, 0.01}[trial/32]
		for i := range points {
			points[i] = place()
		}
		c := newCloud(t, shoal.AxisBox{Size: size, Wrap: shoal.Axes(trial % 8)}, radius, points)
		c.search(func(task *shoal.Task, in shoal.NeighboursReader[int]) {
			for i, at := range []shoal.Vec{points[0], points[1], place(), {}, {X: -1e6, Y: 3}, {Y: 1e200}} {
				all, self := c.others(i, at), c.entities[i]
				assert.True(t, slices.Equal(within(all, radius), nearestFirst(in.Near(task, self, at))), "trial %d at %v", trial, at)
				for _, k := range []int{0, 1, 7, 60, 299, math.MaxInt} {
					assert.True(t, slices.Equal(all[:min(k, len(all))], in.Nearest(task, self, at, k)), "trial %d: %d at %v", trial, k, at)
				}
				for _, other := range []float64{0, 0.5, 1, math.Sqrt2, radius, 4.5, 11, 1e7} {
					assert.True(t, slices.Equal(within(all, other), nearestFirst(in.Within(task, self, at, other))), "trial %d: %v at %v", trial, other, at)
				}
			}
		})
		RunTicks(t, c.s, 1)
	}
}

func TestOtherSearchesRefuseNonsenseAndDoNotAllocate(t *testing.T) {
	c := newCloud(t, shoal.AxisBox{Size: shoal.Vec{X: 9, Y: 9}}, 1, []shoal.Vec{{X: 1}, {X: 5}})
	c.search(func(task *shoal.Task, in shoal.NeighboursReader[int]) {
		var nobody shoal.Entity
		assert.Panics(t, func() { in.Nearest(task, nobody, shoal.Vec{}, -1) })
		assert.Panics(t, func() { in.Within(task, nobody, shoal.Vec{}, math.NaN()) })
		assert.Len(t, in.Within(task, nobody, shoal.Vec{}, math.Inf(1)), 2)
		assert.Zero(t, testing.AllocsPerRun(50, func() {
			in.Nearest(task, nobody, shoal.Vec{}, 2)
			in.Within(task, nobody, shoal.Vec{}, 0.5)
		}))
		assert.Empty(t, in.Nearest(task, nobody, shoal.Vec{X: math.NaN()}, 1))
	})
	assert.ErrorContains(t, c.s.Run(t.Context(), 1), "a position must be finite")
	empty := newCloud(t, c.box, 1, nil)
	empty.search(func(task *shoal.Task, in shoal.NeighboursReader[int]) {
		assert.Empty(t, in.Nearest(task, shoal.Entity{}, shoal.Vec{}, 3))
	})
	require.NoError(t, empty.s.Run(t.Context(), 1))
}
