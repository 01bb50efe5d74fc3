package space

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/cpu"
)

type neighbour[P any] struct {
	Payload P
	Offset  Vec
	Squared float64
	Entity  entity.ID
}

func (n neighbour[P]) gap() gap { return gap{n.Offset, n.Squared} }

func pointsAt[P any](places []Vec, payload func(int) P) []Point[P] {
	points := make([]Point[P], len(places))
	for i, at := range places {
		points[i] = Point[P]{payload(i), at, entity.New(uint32(i+1), 1)}
	}
	return points
}

func nothing(int) struct{} { return struct{}{} }

// inGoAndAssembly returns what f does, having checked that it does the same without vector instructions.
func inGoAndAssembly[T comparable](t *testing.T, gapOf func(T) gap, f func() []T) []T {
	t.Helper()
	got := f()
	defer func(had bool) { cpu.AVX2 = had }(cpu.AVX2)
	cpu.AVX2 = false
	signs := func(v T) [3]bool { // == does not tell 0 from −0
		d := gapOf(v).offset
		return [3]bool{math.Signbit(d.X), math.Signbit(d.Y), math.Signbit(d.Z)}
	}
	if want := f(); !slices.EqualFunc(want, got, func(a, b T) bool { return a == b && signs(a) == signs(b) }) {
		require.Failf(t, "the assembly differs", "Go gives %v, and it gives %v", want, got)
	}
	return got
}

// randomSpace has some axes that wrap, some that are flat, and many distances of just the radius.
func randomSpace(r *rand.Rand, n int) (Metric, []Vec) {
	radius := []float64{1, math.Sqrt2, math.Sqrt(3), 0.3, 7e-5, 3e8}[r.IntN(6)]
	unit, spread := radius/[]float64{1, math.Sqrt2, math.Sqrt(3), 3}[r.IntN(4)], []float64{1, 3, 8}[r.IntN(3)]
	var period [3]float64
	places := make([][3]float64, n)
	for axis := range period {
		period[axis] = unit * []float64{0, 0, 1, 2, 5, 13.7, 40, 1e3, 1e13}[r.IntN(9)]
		if r.IntN(5) == 0 {
			continue
		}
		apart := []float64{0, 0, 16 * radius, 1e6 * radius, -1e14 * radius}[r.IntN(5)]
		for i := range places {
			x := r.NormFloat64() * spread
			if i%2 == 0 {
				x = math.Round(x)
			}
			if x = x*unit + apart*float64(r.IntN(2)); period[axis] > 0 {
				x = math.Mod(math.Mod(x, period[axis])+period[axis], period[axis])
			}
			places[i][axis] = x
		}
	}
	vecs := make([]Vec, n)
	for i, p := range places {
		vecs[i] = Vec{p[0], p[1], p[2]}
	}
	return NewMetric(Vec{period[0], period[1], period[2]}, radius), vecs
}

func checkNear[P comparable](t *testing.T, rounds int, payload func(int) P) {
	r, pairs, hashed := rand.New(rand.NewPCG(1, 2)), 0, 0
	for round := range rounds {
		m, places := randomSpace(r, 50)
		points := pointsAt(places, payload)
		var x Index[P]
		var s Searcher[P]
		x.Ensure(m, points)
		hashed += oneIf(x.cells.bases > 0)
		for i, p := range points {
			self := []entity.ID{{}, p.Entity}[i%2]
			var want []neighbour[P]
			for _, q := range points {
				if g := m.gap(&p.At, &q.At); q.Entity != self && math.Sqrt(g.squared) <= m.radius {
					want = append(want, neighbour[P]{q.Payload, g.offset, g.squared, q.Entity})
				}
			}
			got := inGoAndAssembly(t, neighbour[P].gap, func() []neighbour[P] { return slices.Clone(Near[neighbour[P]](&s, &x, self, &p.At)) })
			slices.SortFunc(got, func(a, b neighbour[P]) int { return int(a.Entity.Index()) - int(b.Entity.Index()) })
			if !slices.Equal(want, got) {
				require.Equal(t, want, got, "round %d, from %v with %+v", round, p.At, m)
			}
			pairs += len(want)
		}
	}
	assert.Greater(t, pairs, 50*rounds)
	assert.True(t, hashed > 0 && hashed < rounds, "both ways of numbering cells are tried")
}

func TestNearAgreesWithBruteForceInGoAndAssembly(t *testing.T) {
	t.Run("no payload", func(t *testing.T) { checkNear(t, 100, nothing) })
	t.Run("a byte", func(t *testing.T) { checkNear(t, 10, func(i int) byte { return byte(i) }) })
	t.Run("a vector", func(t *testing.T) { checkNear(t, 10, func(i int) [4]int64 { return [4]int64{1, 2, 3, int64(i)} }) })
	t.Run("more", func(t *testing.T) { checkNear(t, 10, func(i int) [5]int64 { return [5]int64{4: int64(i)} }) })
	t.Run("pointers", func(t *testing.T) { checkNear(t, 10, func(i int) string { return fmt.Sprint(i) }) })
}

func TestTheLimitIsTheLastSquareWhoseRootIsWithinTheRadius(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		radius := math.Exp(r.Float64()*1400 - 700)
		limit := NewMetric(Vec{}, radius).limit
		require.LessOrEqual(t, math.Sqrt(limit), radius)
		require.Greater(t, math.Sqrt(math.Nextafter(limit, math.Inf(1))), radius)
	}
}

func TestOnlyPlainPayloadsAreCopiedAsBytes(t *testing.T) {
	assert.False(t, hasPointers(reflect.TypeFor[struct {
		A [2]Vec
		B bool
		C complex128
	}]()))
	for _, v := range []any{"", []int{}, new(int), [1]*int{}, struct{ A, B map[int]int }{}, struct{ E error }{}, func() {}} {
		assert.True(t, hasPointers(reflect.TypeOf(v)), "%T", v)
	}
}

// workPerPoint counts the cell numbers, runs and candidates of a sort and a search from each point.
func workPerPoint(m Metric, places []Vec) float64 {
	var x Index[struct{}]
	var s sifter
	x.Ensure(m, pointsAt(places, nothing))
	work := len(x.starts)
	for i := range places {
		s.aim(&x.grid, &places[i])
		for _, r := range s.runs {
			work += 1 + int(r.to-r.from)
		}
	}
	return float64(work) / float64(len(places))
}

func TestWorkPerPointDoesNotGrowWithTheShape(t *testing.T) {
	line := func(x, y, z float64) func(i, n int) Vec {
		return func(i, _ int) Vec { return Vec{float64(i) * x, float64(i) * y, float64(i) * z} }
	}
	square := func(i, n int) Vec {
		side := int(math.Sqrt(float64(n)))
		return Vec{float64(i%side) * 0.7, float64(i/side) * 0.7, 0}
	}
	for name, shape := range map[string]func(i, n int) Vec{
		"along x": line(0.5, 0, 0), "along y": line(0, 0.5, 0), "along z": line(0, 0, 0.5),
		"diagonal in 2D": line(0.4, 0.4, 0), "diagonal in 3D": line(0.3, 0.3, 0.3), "askew": line(0.1, 0.37, 0.23),
		"far apart": line(1024, 4096, 0), "square": square,
		"slope": func(i, n int) Vec { p := square(i, n); return Vec{p.X, p.Y, p.X + p.Y} },
		"ring": func(i, n int) Vec {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
			return Vec{(1 + sin) * float64(n) / 12, 0, (1 + cos) * float64(n) / 12}
		},
		"square and a stray": func(i, n int) Vec {
			if i == 0 {
				return Vec{9e8, 9e8, 9e8}
			}
			return square(i, n)
		},
	} {
		for _, period := range []Vec{{}, {1e9, 1e9, 1e9}} {
			var work [2]float64
			for k, n := range []int{2000, 20_000} {
				places := make([]Vec, n)
				for i := range places {
					places[i] = shape(i, n)
				}
				work[k] = workPerPoint(NewMetric(period, 1), places)
			}
			assert.Less(t, work[1], 1.25*work[0], "%s, with the period %v", name, period.X)
			assert.Less(t, work[1], 50.0, "%s, with the period %v", name, period.X)
		}
	}
}
