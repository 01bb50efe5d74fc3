package conformance_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestABoundaryAgreesWithLen(t *testing.T) {
	f := NewFixture(t)
	all, s := f.Populate(27), f.Schedule(1)
	space := shoal.NewNeighbours[int](f.World, "block", shoal.Box{Size: shoal.Vec{X: 9, Y: 9, Z: 9}}, math.Sqrt(3))
	s.Add("put", func(sys *shoal.System) {
		out := space.Write(sys)
		EachIndex(sys, len(all), func(task *shoal.Task, i int) error {
			out.Put(task, all[i], shoal.Vec{X: float64(i % 3), Y: float64(i / 3 % 3), Z: float64(i / 9)}, i)
			return nil
		})
	})
	found := 0
	s.Add("search", func(sys *shoal.System) {
		in := space.Read(sys)
		Once(func(task *shoal.Task) { found = len(in.Near(task, all[13], shoal.Vec{X: 1, Y: 1, Z: 1})) })(sys)
	})
	RunTicks(t, s, 1)
	assert.Equal(t, 26, found)
}

func summaryOf(numbers ...float64) (s shoal.Summary) {
	for _, x := range numbers {
		s.Add(x)
	}
	return s
}

func TestAStatisticStaysWithinItsBounds(t *testing.T) {
	for _, x := range []float64{0.1, -0.1, 0.7, 1e308, -1e308, 5e-324} {
		for n := 1; n < 40; n++ {
			s := summaryOf(slices.Repeat([]float64{x}, n)...)
			require.Equal(t, []float64{x, 0}, []float64{s.Mean(), s.Variance()}, "%d times %v", n, x)
		}
	}
	r := NewRNG(1, 0)
	for range 1000 {
		low, high := r.Float64(), 1+r.Float64()
		s, half := summaryOf(slices.Repeat([]float64{low, high}, 1+r.IntN(9))...), high/2-low/2
		require.LessOrEqual(t, s.Variance(), half*half)
		require.InEpsilon(t, half*half, s.Variance(), 1e-12)
	}
	assert.InEpsilon(t, 1.5e308, summaryOf(1.4e308, 1.6e308).Mean(), 1e-15)
	assert.Equal(t, math.Inf(1), summaryOf(1, math.Inf(1), 2).Mean())
	assert.True(t, math.IsNaN(summaryOf().Mean()) && math.IsNaN(summaryOf().Variance()))
}

func TestABinStartsAtTheNumberThatOneWouldWrite(t *testing.T) {
	// The edges are first + k × step, in units of 10 to the power of exponent.
	for _, c := range []struct{ first, step, bins, exponent int }{
		{0, 1, 100, -2}, {-30, 1, 70, -1}, {1, 7, 50, -3}, {1_000_003, 3, 33, -2}, {-900, 11, 20, -9}, {0, 5, 200, 2},
	} {
		edge := func(k int) float64 {
			x, err := strconv.ParseFloat(fmt.Sprintf("%de%d", c.first+k*c.step, c.exponent), 64)
			require.NoError(t, err)
			return x
		}
		binOf := func(x float64) int {
			h := shoal.Histogram{Low: edge(0), High: edge(c.bins), Bins: make([]int, c.bins)}
			h.Add(x)
			return slices.Index(h.Bins, 1)
		}
		for k := range c.bins + 1 {
			require.Equal(t, min(k, c.bins-1), binOf(edge(k)), "%v in %+v", edge(k), c)
			require.Equal(t, k-1, binOf(math.Nextafter(edge(k), math.Inf(-1))), "just below %v in %+v", edge(k), c)
		}
	}
}
