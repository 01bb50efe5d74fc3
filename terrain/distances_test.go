package terrain_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/terrain"
)

// A plan is the plain reference for [terrain.Distances].
type plan struct {
	shoal.AxisLattice
	costs []float64
	goals []bool
}

// steps returns the cost of each step from a cell.
func (p plan) steps(c shoal.Cell) map[int]float64 {
	open := func(dx, dy int) bool {
		n, ok := p.Inside(shoal.Cell{X: c.X + dx, Y: c.Y + dy})
		return ok && p.costs[p.Index(n)] != terrain.Wall
	}
	all, from := map[int]float64{}, p.Index(c)
	for k := range 9 {
		if dx, dy := k%3-1, k/3-1; open(0, 0) && open(dx, dy) && open(dx, 0) && open(0, dy) {
			to := p.Index(shoal.Cell{X: c.X + dx, Y: c.Y + dy})
			cost := math.Sqrt(float64(dx*dx+dy*dy)) * (p.costs[from] + p.costs[to]) / 2
			if old, ok := all[to]; to != from && (!ok || cost < old) {
				all[to] = cost
			}
		}
	}
	return all
}

// dijkstra asks gonum for the distances from a node that is joined to each goal.
func (p plan) dijkstra() []float64 {
	g, source := simple.NewWeightedDirectedGraph(0, math.Inf(1)), simple.Node(-1)
	g.AddNode(source)
	for i := range p.Len() {
		if p.goals[i] && p.costs[i] != terrain.Wall {
			g.SetWeightedEdge(simple.WeightedEdge{F: source, T: simple.Node(i)})
		}
		for to, cost := range p.steps(p.Cell(i)) {
			g.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(i), T: simple.Node(to), W: cost})
		}
	}
	ways, distances := path.DijkstraFrom(source, g), make([]float64, p.Len())
	for i := range distances {
		distances[i] = ways.WeightTo(int64(i))
	}
	return distances
}

// A site is distances with their plan, and a system that changes so many cells of both.
type site struct {
	plan
	w       *shoal.World
	field   terrain.Distances
	s       *shoal.Schedule
	changes int
}

func newSite(shape shoal.AxisLattice, seed uint64, workers int) *site {
	w, r := shoal.NewWorld(), rand.New(rand.NewPCG(seed, 1))
	x := &site{
		plan{shape, slices.Repeat([]float64{1}, shape.Len()), make([]bool, shape.Len())},
		w, terrain.NewDistances(w, "exits", shape), shoal.NewSchedule(w, shoal.Workers(workers)), shape.Len(),
	}
	x.s.Add("change", func(sys *shoal.System) {
		out := x.field.Write(sys)
		Once(func(t *shoal.Task) {
			for range x.changes {
				i := r.IntN(shape.Len())
				x.costs[i] = []float64{terrain.Wall, 1, 0.1 + 9*r.Float64()}[r.IntN(3)]
				out.SetCost(t, shape.Cell(i), x.costs[i])
			}
			if i := slices.Index(x.goals, true); x.changes > 0 && r.IntN(2) == 0 || i < 0 {
				if i < 0 || r.IntN(3) > 0 {
					i = r.IntN(shape.Len())
				}
				x.goals[i] = !x.goals[i]
				out.SetGoal(t, shape.Cell(i), x.goals[i])
			}
		})(sys)
	})
	return x
}

func (x *site) read(visit func(terrain.DistancesReader)) {
	x.s.Add("read", func(sys *shoal.System) {
		in := x.field.Read(sys)
		Once(func(*shoal.Task) { visit(in) })(sys)
	})
}

func allOf(shape shoal.AxisLattice, at func(shoal.Cell) float64) (distances []float64) {
	for i := range shape.Len() {
		distances = append(distances, at(shape.Cell(i)))
	}
	return distances
}

// requireFresh compares the bits with those of distances that are worked out from nothing.
func (x *site) requireFresh(t *testing.T) {
	t.Helper()
	fresh := terrain.NewDistances(shoal.NewWorld(), "fresh", x.AxisLattice)
	for i, cost := range x.costs {
		fresh.SetCost(x.Cell(i), cost)
		fresh.SetGoal(x.Cell(i), x.goals[i])
	}
	require.True(t, slices.Equal(allOf(x.AxisLattice, fresh.At), allOf(x.AxisLattice, x.field.At)))
}

func TestDistancesAndStepsAgreeWithGonum(t *testing.T) {
	reached := 0
	for seed, size := range [][2]int{{1, 1}, {1, 9}, {2, 7}, {8, 2}, {13, 11}, {130, 4}, {3, 135}} {
		for wrap := range shoal.Axes(4) {
			x := newSite(shoal.AxisLattice{Width: size[0], Height: size[1], Wrap: wrap}, uint64(seed)<<2|uint64(wrap), 2)
			x.read(func(in terrain.DistancesReader) {
				for i, want := range x.dijkstra() {
					c := x.Cell(i)
					next, choices, steps := in.Next(c), slices.Collect(in.Downhill(c)), x.steps(c)
					if want == 0 || math.IsInf(want, 1) {
						assert.True(t, in.At(c) == want && next == c && len(choices) == 0, "%+v at %v", x.AxisLattice, c)
						continue
					}
					reached++
					way := func(n shoal.Cell) float64 { return in.At(n) + steps[x.Index(n)] }
					assert.InEpsilon(t, want, in.At(c), 1e-12)
					assert.InEpsilon(t, want, way(next), 1e-12)
					assert.Equal(t, next, choices[0])
					for k, n := range choices {
						assert.True(t, steps[x.Index(n)] > 0 && in.At(n) < in.At(c) && way(n)+1e-9 >= way(choices[max(k-1, 0)]))
					}
				}
			})
			for tick := range 4 {
				RunTicks(t, x.s, 1)
				x.changes = 1 + tick
			}
		}
	}
	assert.Greater(t, reached, 3000)
}

func TestRepairsGiveTheSameBitsOnAnyWorkers(t *testing.T) {
	for seed, shape := range []shoal.AxisLattice{{Width: 30, Height: 20}, {Width: 330, Height: 130, Wrap: shoal.WrapX}} {
		x := newSite(shape, uint64(seed), 4)
		x.read(func(terrain.DistancesReader) {})
		for tick := range []int{200, 6}[seed] {
			RunTicks(t, x.s, 1)
			x.requireFresh(t)
			x.changes = tick % 4 * 3
		}
		assert.Greater(t, len(slices.DeleteFunc(allOf(shape, x.field.At), func(d float64) bool { return math.IsInf(d, 1) })), shape.Len()/4)
	}
}

func TestACostThatRoundingSwallowsStillLeadsToTheGoal(t *testing.T) {
	w := shoal.NewWorld()
	field, s := terrain.NewDistances(w, "exit", shoal.Lattice{Width: 6, Height: 1}), shoal.NewSchedule(w)
	field.SetGoal(shoal.Cell{}, true)
	field.SetCost(shoal.Cell{X: 1}, 1e30)
	s.Add("walk", func(sys *shoal.System) {
		in := field.Read(sys)
		Once(func(*shoal.Task) { assert.Equal(t, shoal.Cell{X: 3}, in.Next(shoal.Cell{X: 4})) })(sys)
	})
	RunTicks(t, s, 1)
	field.SetCost(shoal.Cell{X: 1}, math.NaN())
	assert.Equal(t, []float64{terrain.Wall, math.Inf(1)}, []float64{field.Cost(shoal.Cell{X: 1}), field.At(shoal.Cell{X: 5})})
	assert.PanicsWithValue(t, "terrain: cell (0, 0) is given the cost 0; give a positive number, or terrain.Wall", func() { field.SetCost(shoal.Cell{}, 0) })
	assert.Panics(t, func() { terrain.NewDistances(w, "exit", shoal.Lattice{Width: 6, Height: 1, Wrap: true}) })
}

func TestDistancesFollowLoadRestoreAndShrink(t *testing.T) {
	shape := shoal.AxisLattice{Width: 20, Height: 20}
	digest := func(w *shoal.World) uint64 {
		sum, err := w.Digest()
		require.NoError(t, err)
		return sum
	}
	x := newSite(shape, 1, 2)
	RunTicks(t, x.s, 1)
	want := allOf(shape, x.field.At)
	var file bytes.Buffer
	twin, err := x.w.Clone()
	require.NoError(t, errors.Join(err, x.w.Save(&file)))
	RunTicks(t, x.s, 1)
	require.NotEqual(t, want, allOf(shape, x.field.At))
	require.NotEqual(t, digest(twin), digest(x.w))
	loaded := newSite(shape, 2, 1)
	loaded.field.At(shoal.Cell{})
	require.NoError(t, errors.Join(x.w.Restore(twin), loaded.w.Load(bytes.NewReader(file.Bytes()))))
	for _, w := range []*shoal.World{x.w, twin, loaded.w} {
		for range 2 {
			assert.Equal(t, want, allOf(shape, terrain.NewDistances(w, "exits", shape).At))
			assert.Equal(t, digest(twin), digest(w))
			require.NoError(t, w.Shrink())
		}
	}
	shape.Wrap = shoal.WrapY
	assert.ErrorContains(t, newSite(shape, 1, 1).w.Load(&file), "define it as it was")
}

func TestASteadyTickDoesNotAllocate(t *testing.T) {
	w := shoal.NewWorld()
	field, s := terrain.NewDistances(w, "exit", shoal.Lattice{Width: 70, Height: 20}), shoal.NewSchedule(w, shoal.Workers(1))
	field.SetGoal(shoal.Cell{}, true)
	choices := 0
	s.Add("door", func(sys *shoal.System) {
		in, out := field.Read(sys), field.Write(sys)
		Once(func(t *shoal.Task) {
			door := shoal.Cell{X: 60, Y: 9}
			out.SetCost(t, door, 3-in.Cost(door))
			for range in.Downhill(door) {
				choices++
			}
		})(sys)
	})
	run := func(ticks int) float64 { return testing.AllocsPerRun(3, func() { RunTicks(t, s, ticks) }) }
	assert.InDelta(t, run(10), run(100), 2)
	assert.Positive(t, choices)
}
