package kit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// searchAll returns what a search from each point finds, with indices as payloads.
func searchAll(t *testing.T, workers int, box shoal.Box, radius float64, points []shoal.Vec) [][]shoal.Neighbour[int] {
	f := NewFixture(t)
	entities, found := f.Populate(len(points)), make([][]shoal.Neighbour[int], len(points))
	space, s := shoal.NewNeighbours[int](f.World, "points", box, radius), f.Schedule(workers)
	s.Add("put", func(sys *shoal.System) {
		out := space.Write(sys)
		EachIndex(sys, len(points), func(task *shoal.Task, i int) error {
			out.Put(task, entities[i], points[i], i)
			return nil
		})
	})
	s.Add("search", func(sys *shoal.System) {
		in := space.Read(sys)
		EachIndex(sys, len(points), func(task *shoal.Task, i int) error {
			found[i] = append(found[i], in.Near(task, entities[i], points[i])...)
			return nil
		})
	})
	RunTicks(t, s, 1)
	for _, list := range found {
		require.False(t, slices.ContainsFunc(list, func(n shoal.Neighbour[int]) bool { return n.Entity != entities[n.Payload] }))
	}
	return found
}

// requireBruteForce compares each list with all points, and returns how many were found.
func requireBruteForce(t *testing.T, box shoal.Box, radius float64, points []shoal.Vec, found [][]shoal.Neighbour[int]) (pairs int) {
	t.Helper()
	for i, list := range found {
		var want []shoal.Neighbour[int]
		for j, p := range points {
			if d := box.Offset(points[i], p); j != i && d.Len() <= radius {
				want = append(want, shoal.Neighbour[int]{Payload: j, Offset: d, Squared: d.Dot(d)})
			}
		}
		var got []shoal.Neighbour[int]
		for _, n := range list {
			n.Entity = shoal.Entity{}
			got = append(got, n)
		}
		slices.SortFunc(got, func(a, b shoal.Neighbour[int]) int { return a.Payload - b.Payload })
		if !slices.Equal(want, got) {
			require.Equal(t, want, got, "round %v in %+v with radius %v", points[i], box, radius)
		}
		pairs += len(want)
	}
	return pairs
}

func TestNeighboursAgreeWithBruteForce(t *testing.T) {
	type draw func(r *rand.Rand, side float64) float64
	evenly := func(r *rand.Rand, side float64) float64 { return r.Float64() * side }
	whole := func(r *rand.Rand, side float64) float64 { return float64(r.IntN(int(side) + 1)) }
	clusters := func(r *rand.Rand, side float64) float64 { return float64(r.IntN(3))*side/2 + 3*r.NormFloat64() }
	for _, c := range []struct {
		name         string
		side, radius float64
		coordinate   draw
	}{
		{"scattered", 20, 2.3, evenly},
		{"on edges and at the radius", 16, 5, whole},
		{"on inexact edges", 1.2, 0.3, func(r *rand.Rand, _ float64) float64 { return 0.1 * float64(r.IntN(13)) }},
		{"a hair from the ends", 10, 1, func(r *rand.Rand, side float64) float64 {
			return []float64{0, -1e-300, 1, side - 1, math.Nextafter(side, 0), side}[r.IntN(6)]
		}},
		{"radius of half the box", 8, 4, whole},
		{"radius above half the box", 10, 6.5, evenly},
		{"radius above the box", 10, 1e200, evenly},
		{"all in one cell", 100, 5, func(r *rand.Rand, _ float64) float64 { return 51 + r.Float64()/10 }},
		{"clusters in a huge box", 1e9, 3, clusters},
		{"clusters in a box beyond counting", 1e15, 3, clusters},
		{"outside the box", 5, 2, func(r *rand.Rand, _ float64) float64 { return 10 * r.NormFloat64() }},
		{"far outside the box", 5, 2, func(r *rand.Rand, _ float64) float64 {
			return []float64{0, 1e13, -1e19, math.MaxFloat64}[r.IntN(4)] + r.Float64()
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, size := range []shoal.Vec{{X: c.side, Y: 1.5 * c.side}, {X: c.side, Y: c.side, Z: c.side}} {
				r, points := rand.New(rand.NewPCG(1, 2)), make([]shoal.Vec, 120)
				for i := range points {
					points[i] = shoal.Vec{X: c.coordinate(r, size.X), Y: c.coordinate(r, size.Y)}
					if size.Z > 0 {
						points[i].Z = c.coordinate(r, size.Z)
					}
				}
				for _, box := range []shoal.Box{{Size: size}, {Size: size, Wrap: true}} {
					assert.Positive(t, requireBruteForce(t, box, c.radius, points, searchAll(t, 2, box, c.radius, points)))
				}
			}
		})
	}
}

func TestNeighboursAgreeWithBruteForceInRandomBoxes(t *testing.T) {
	r, pairs := rand.New(rand.NewPCG(3, 4)), 0
	for range 100 {
		side := func() float64 { return math.Exp(r.Float64()*9 - 2) }
		box := shoal.Box{Size: shoal.Vec{X: side(), Y: side(), Z: side() * float64(r.IntN(2))}, Wrap: r.IntN(3) > 0}
		points := make([]shoal.Vec, 40)
		for i := range points { // round the corner, where the ends meet
			points[i] = shoal.Vec{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64() * min(box.Size.Z, 1)}
		}
		pairs += requireBruteForce(t, box, 1, points, searchAll(t, 1, box, 1, points))
	}
	assert.Greater(t, pairs, 10_000)
}

func TestNeighboursComeInOneOrder(t *testing.T) {
	r, points := rand.New(rand.NewPCG(1, 2)), make([]shoal.Vec, 5000) // enough to sort in parallel
	for i := range points {
		points[i] = shoal.Vec{X: float64(r.IntN(100)), Y: float64(r.IntN(100))}
	}
	box := shoal.Box{Size: shoal.Vec{X: 100, Y: 100}, Wrap: true}
	want := searchAll(t, 1, box, 1, points)
	require.Greater(t, len(slices.Concat(want...)), len(points))
	for _, workers := range []int{2, 3, 8} {
		assert.True(t, slices.EqualFunc(want, searchAll(t, workers, box, 1, points), slices.Equal), "%d workers", workers)
	}
}

func TestBoxWraps(t *testing.T) {
	box := shoal.Box{Size: shoal.Vec{X: 10, Y: 4}, Wrap: true}
	assert.Equal(t, shoal.Vec{X: 3, Y: 3}, box.Inside(shoal.Vec{X: 23, Y: -9}))
	assert.Equal(t, shoal.Vec{}, box.Inside(shoal.Vec{X: 10, Y: -1e-300}))
	assert.Equal(t, shoal.Vec{X: -2, Y: 1}, box.Offset(shoal.Vec{X: 1, Y: 3}, shoal.Vec{X: 29}))
	assert.Equal(t, shoal.Vec{X: 4, Y: -1}, box.Offset(shoal.Vec{X: 1, Y: 3}, shoal.Vec{X: 5, Y: 2}))
	box.Wrap = false
	assert.Equal(t, shoal.Vec{X: 28, Y: -3}, box.Offset(shoal.Vec{X: 1, Y: 3}, shoal.Vec{X: 29}))
}

func TestNeighboursNameTheFirstEntityThatIsNowhere(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		for _, bad := range []shoal.Vec{{X: math.NaN()}, {Y: math.Inf(1)}, {Z: math.Inf(-1)}} {
			for _, searching := range []bool{false, true} {
				f := NewFixture(t)
				entities, s := f.Populate(600), f.Schedule(workers)
				space := shoal.NewNeighbours[struct{}](f.World, "points", shoal.Box{Size: shoal.Vec{X: 9, Y: 9}, Wrap: true}, 1)
				s.Add("stray", func(sys *shoal.System) {
					health, out, in := shoal.Read[Health](sys), space.Write(sys), space.Read(sys)
					EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
						switch {
						case health.In(task)[row] < 300:
						case searching:
							in.Near(task, e, bad)
						default:
							out.Put(task, e, bad, struct{}{})
						}
					})
				})
				assert.ErrorContains(t, s.Run(t.Context(), 1), entities[300].String()+" is at")
			}
		}
	})
}

func TestNeighboursRefuseBadShapes(t *testing.T) {
	w, box := shoal.NewWorld(), shoal.Box{Size: shoal.Vec{X: 1, Y: 1}}
	refusal := func(box shoal.Box, radius float64) error {
		return PanicOf(func() { shoal.NewNeighbours[int](w, "points", box, radius) })
	}
	for _, radius := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		assert.ErrorContains(t, refusal(box, radius), "finite, positive")
	}
	for _, size := range []shoal.Vec{{X: 1}, {X: 1, Y: 1, Z: -1}, {X: math.NaN(), Y: 1}} {
		assert.ErrorContains(t, refusal(shoal.Box{Size: size}, 1), "finite, positive")
	}
	require.NoError(t, refusal(box, 1))
	assert.ErrorContains(t, refusal(box, 2), "another box or radius")
}

func TestNeighboursLastUntilTheNextWrite(t *testing.T) {
	f := NewFixture(t)
	space := shoal.NewNeighbours[uint64](f.World, "points", shoal.Box{Size: shoal.Vec{X: 9, Y: 9}}, 1)
	s := f.Schedule(2)
	var seen [][]uint64
	s.Add("search", func(sys *shoal.System) {
		in := space.Read(sys)
		Once(func(task *shoal.Task) {
			var ticks []uint64
			for _, n := range in.Near(task, shoal.Entity{}, shoal.Vec{}) {
				ticks = append(ticks, n.Payload)
			}
			seen = append(seen, ticks)
		})(sys)
	})
	s.Add("put", func(sys *shoal.System) {
		out := space.Write(sys)
		sys.Every(2)
		Once(func(task *shoal.Task) { out.Put(task, shoal.Entity{}, shoal.Vec{}, task.Tick()) })(sys)
	})
	RunTicks(t, s, 4)
	assert.Equal(t, [][]uint64{nil, {0}, {0}, {2}}, seen)
}
