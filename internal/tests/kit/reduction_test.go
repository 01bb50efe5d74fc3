package kit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// reduce returns a reduction's result over some numbers, the same on any workers.
func reduce[T any](t *testing.T, numbers []float64, build func(*shoal.World) shoal.Reduction[T], add func(*T, float64)) T {
	return SameOnAnyWorkers(t, func(workers int) T {
		f := NewFixture(t)
		r, s := build(f.World), f.Schedule(workers)
		s.Add("gather", func(sys *shoal.System) {
			out := r.Write(sys)
			sys.Range(func() int { return len(numbers) }, func(task *shoal.Task, from, to int) error {
				for _, x := range numbers[from:to] {
					add(out.In(task), x)
				}
				return nil
			})
		})
		RunTicks(t, s, 2) // the second must start afresh
		return build(f.World).Value()
	})
}

func normalNumbers(mean float64) []float64 {
	r, numbers := rand.New(rand.NewPCG(1, 2)), make([]float64, 10_000)
	for i := range numbers {
		numbers[i] = mean + r.NormFloat64()
	}
	return numbers
}

func TestSummaryAgreesWithAPlainLoop(t *testing.T) {
	summary := func(w *shoal.World) shoal.Reduction[shoal.Summary] { return shoal.NewSummary(w, "numbers") }
	for _, centre := range []float64{-5, 1e9} {
		numbers := normalNumbers(centre)
		n, sum, spread := float64(len(numbers)), 0.0, 0.0
		for _, x := range numbers {
			sum += x
		}
		for _, x := range numbers {
			spread += (x - sum/n) * (x - sum/n)
		}
		got := reduce(t, numbers, summary, (*shoal.Summary).Add)
		assert.Equal(t, len(numbers), got.Count())
		assert.InEpsilon(t, sum, got.Sum(), 1e-13)
		assert.InEpsilon(t, sum/n, got.Mean(), 1e-13)
		assert.InEpsilon(t, spread/n, got.Variance(), 1e-6)
		assert.Equal(t, slices.Min(numbers), got.Min())
		assert.Equal(t, slices.Max(numbers), got.Max())
	}
	empty := reduce(t, nil, summary, (*shoal.Summary).Add)
	assert.Zero(t, empty.Count())
	assert.Zero(t, empty.Sum())
	for _, x := range []float64{empty.Mean(), empty.Variance(), empty.Min(), empty.Max()} {
		assert.True(t, math.IsNaN(x))
	}
}

func TestHistogramAgreesWithAPlainLoop(t *testing.T) {
	numbers := append(normalNumbers(0), -2, -1, 0, 1, 2, math.NaN(), math.Inf(1), math.Inf(-1))
	want := shoal.Histogram{Low: -2, High: 2, Bins: make([]int, 4), NaN: 1}
	for _, x := range numbers {
		switch {
		case x < -2:
			want.Below++
		case x > 2:
			want.Above++
		case x <= 2:
			want.Bins[min(int(math.Floor(x))+2, 3)]++
		}
	}
	assert.Equal(t, want, reduce(t, numbers, func(w *shoal.World) shoal.Reduction[shoal.Histogram] {
		return shoal.NewHistogram(w, "numbers", -2, 2, 4)
	}, (*shoal.Histogram).Add))
}

func TestHistogramRefusesBadBins(t *testing.T) {
	w := shoal.NewWorld()
	refusal := func(low, high float64, bins int) error {
		return PanicOf(func() { shoal.NewHistogram(w, "numbers", low, high, bins) })
	}
	for _, err := range []error{refusal(0, 1, 0), refusal(1, 1, 2), refusal(math.NaN(), 1, 2), refusal(0, math.MaxFloat64, 4)} {
		assert.ErrorContains(t, err, "finite edges that rise")
	}
	assert.NoError(t, refusal(0, 1, 2))
	assert.ErrorContains(t, refusal(0, 1, 3), "its own name")
	assert.ErrorContains(t, refusal(0, 2, 2), "its own name")
}

func TestCollectionAndFoldKeepTheFixedOrder(t *testing.T) {
	numbers := normalNumbers(0)
	large := slices.DeleteFunc(slices.Clone(numbers), func(x float64) bool { return x < 1 })
	keepLarge := func(list *[]float64, x float64) {
		if x >= 1 {
			*list = append(*list, x)
		}
	}
	assert.Equal(t, large, reduce(t, numbers, func(w *shoal.World) shoal.Reduction[[]float64] {
		return shoal.NewCollection[float64](w, "large")
	}, keepLarge))
	assert.Equal(t, large, reduce(t, numbers, func(w *shoal.World) shoal.Reduction[[]float64] {
		return shoal.NewReduction(w, "large", nil, func(a, b []float64) []float64 { return append(a, b...) })
	}, keepLarge))
	assert.Equal(t, slices.Min(large), reduce(t, large, func(w *shoal.World) shoal.Reduction[float64] {
		return shoal.NewReduction(w, "least", math.Inf(1), math.Min)
	}, func(least *float64, x float64) { *least = min(*least, x) }))
}

func TestReductionCoversTheLatestTickWithAWriter(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		names, s := shoal.NewCollection[string](f.World, "names"), f.Schedule(workers)
		for i, name := range []string{"second", "third"} {
			s.Add(name, func(sys *shoal.System) {
				out := names.Write(sys)
				sys.Every(2 + i)
				Once(func(task *shoal.Task) { *out.In(task) = append(*out.In(task), name) })(sys)
			})
		}
		var seen [][]string
		s.Add("read", func(sys *shoal.System) {
			in := names.Read(sys)
			Once(func(*shoal.Task) { seen = append(seen, slices.Clone(*in)) })(sys)
		})
		RunTicks(t, s, 4)
		assert.Equal(t, [][]string{{"second", "third"}, {"second", "third"}, {"second"}, {"third"}}, seen)
	})
}
