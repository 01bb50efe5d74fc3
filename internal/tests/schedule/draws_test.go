package schedule_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
)

// fits makes a chi-squared test of draws against the chances of the counts from low to high.
func fits(t *testing.T, draw func() int, chance func(k float64) float64, low, high int, about ...any) {
	t.Helper()
	const draws, perBin = 100_000, 1000
	seen := make([]float64, high-low+1)
	for range draws {
		seen[draw()-low]++
	}
	var chi, bins, got, want, passed float64
	for i, n := range seen {
		got, want = got+n, want+draws*chance(float64(low+i))
		if want >= perBin && draws-passed-want >= perBin/10 || i == len(seen)-1 {
			chi, bins, passed = chi+(got-want)*(got-want)/want, bins+1, passed+want
			got, want = 0, 0
		}
	}
	assert.InDelta(t, draws, passed, 10, about...)
	assert.Less(t, chi, bins+5*math.Sqrt(2*bins), about...)
}

func logFactorial(k float64) float64 {
	log, _ := math.Lgamma(k + 1)
	return log
}

func likelyCounts(mean float64) (low, high int) {
	reach := 7*math.Sqrt(mean) + 10
	return int(max(mean-reach, 0)), int(mean + reach)
}

func poissonChance(mean float64) func(float64) float64 {
	return func(k float64) float64 { return math.Exp(k*math.Log(mean) - mean - logFactorial(k)) }
}

func TestPoissonHasItsDistribution(t *testing.T) {
	r := shoal.NewWorld().Rand("poisson")
	for _, mean := range []float64{0.02, 1, 9.99, 10, 14.5, 100, 12345.6, 2e9} {
		low, high := likelyCounts(mean)
		fits(t, func() int { return r.Poisson(mean) }, poissonChance(mean), low, high, "mean %v", mean)
	}
	assert.Zero(t, r.Poisson(0))
}

func TestBinomialHasItsDistribution(t *testing.T) {
	r := shoal.NewWorld().Rand("binomial")
	for _, c := range [][2]float64{{1, 0.3}, {19, 0.5}, {20, 0.5}, {30, 0.9}, {101, 0.1}, {1000, 0.75}, {1e9, 3e-9}, {1e9, 2e-8}, {2e9, 0.4}} {
		n, p := c[0], c[1]
		chance := func(k float64) float64 {
			return math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) + k*math.Log(p) + (n-k)*math.Log1p(-p))
		}
		low, high := likelyCounts(n * p)
		fits(t, func() int { return r.Binomial(int(n), p) }, chance, low, min(high, int(n)), "%v trials, chance %v", n, p)
	}
	// 1 − p keeps few of the bits of so small a chance.
	const most = min(1<<50, math.MaxInt)
	for _, mean := range []float64{0.03, 0.09, 40} {
		low, high := likelyCounts(mean)
		fits(t, func() int { return r.Binomial(most, mean/most) }, poissonChance(mean), low, high, "mean %v", mean)
	}
	assert.Equal(t, []int{0, 0, 50}, []int{r.Binomial(0, 0.5), r.Binomial(50, 0), r.Binomial(50, 1)})
}

func TestExpFloat64HasItsDistribution(t *testing.T) {
	r := shoal.NewWorld().Rand("exponential")
	fits(t, func() int { return int(10 * r.ExpFloat64()) }, func(k float64) float64 { return math.Exp(-k/10) - math.Exp(-(k+1)/10) }, 0, 300)
}

func TestChooseFollowsTheWeights(t *testing.T) {
	r, weights := shoal.NewWorld().Rand("choose"), []float64{0, 1, 0, 6, 0.5, 2.5, 0}
	fits(t, func() int {
		i := r.Choose(weights)
		if weights[i] == 0 {
			t.Fatalf("chose index %d, which has no weight", i)
		}
		return i
	}, func(k float64) float64 { return weights[int(k)] / 10 }, 0, len(weights)-1)
}

func TestShuffleGivesEveryOrderAlike(t *testing.T) {
	r, numbers := shoal.NewWorld().Rand("shuffle"), map[[4]int]int{}
	fits(t, func() int {
		order := [4]int{0, 1, 2, 3}
		r.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		if _, known := numbers[order]; !known {
			numbers[order] = len(numbers)
		}
		return numbers[order]
	}, func(float64) float64 { return 1.0 / 24 }, 0, 23)
	r.Shuffle(0, nil)
}

func TestDrawsRefuseBadArguments(t *testing.T) {
	r := shoal.NewWorld().Rand("bad")
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
		assert.Panics(t, func() { r.Poisson(bad) })
		assert.Panics(t, func() { r.Binomial(1, bad) })
		assert.Panics(t, func() { r.Choose([]float64{2, bad}) })
	}
	assert.Panics(t, func() { r.Poisson(3e9) })
	assert.Panics(t, func() { r.Binomial(-1, 0.5) })
	assert.Panics(t, func() { r.Choose(nil) })
	assert.Panics(t, func() { r.Choose([]float64{0, 0}) })
	assert.Panics(t, func() { r.Shuffle(-1, func(int, int) {}) })
}

func TestDrawsDoNotAllocate(t *testing.T) {
	w := shoal.NewWorld()
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		r := w.Rand("free")
		weights := []float64{r.ExpFloat64(), float64(r.Poisson(3) + r.Poisson(300)), float64(r.Binomial(9, 0.2) + r.Binomial(900, 0.8))}
		r.Shuffle(len(weights), func(i, j int) { weights[i], weights[j] = weights[j], weights[i] })
		r.Choose(weights)
	}))
}
