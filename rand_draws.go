package shoal

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal/internal/random"
	"github.com/shoal-ecs/shoal/portable"
)

// NormFloat64 returns a normally distributed number with mean 0 and variance 1.
func (r *Rand) NormFloat64() float64 {
	radius := math.Sqrt(2 * r.ExpFloat64())
	return float64(radius * portable.Cos(2*math.Pi*r.Float64()))
}

// ExpFloat64 returns an exponentially distributed number with mean 1. Divide it by
// a rate for the time until the next event.
func (r *Rand) ExpFloat64() float64 { return math.Abs(portable.Log(1 - r.Float64())) }

// Poisson returns a Poisson-distributed number of events with this mean. Its time does not grow
// with a large mean. It panics unless the mean is from 0 to 2·10⁹, which keeps the result within an
// int on every processor.
func (r *Rand) Poisson(mean float64) int {
	if !(mean >= 0 && mean <= 2e9) {
		panic(fmt.Sprintf("shoal: Rand.Poisson of the mean %v; give one from 0 to 2e9", mean))
	}
	return int((*random.Stream)(r).Poisson(mean))
}

// Binomial returns how many of n trials succeed, each with the chance p. Its time
// does not grow with a large n. It panics unless n is from 0 to 2⁵⁰ and p from 0 to 1.
func (r *Rand) Binomial(n int, p float64) int {
	if n < 0 || int64(n) > 1<<50 || !(p >= 0 && p <= 1) {
		panic(fmt.Sprintf("shoal: Rand.Binomial of %d trials with the chance %v; give 0 to 2⁵⁰ trials, and a chance from 0 to 1", n, p))
	}
	return int((*random.Stream)(r).Binomial(float64(n), p))
}

// Choose returns an index of weights, with a chance in proportion to its weight. Its time grows
// with the number of weights. It panics if a weight is negative or NaN, or unless their sum is
// positive and finite.
func (r *Rand) Choose(weights []float64) int {
	total, last := 0.0, 0
	for i, weight := range weights {
		if weight > 0 {
			total, last = total+weight, i
		} else if weight != 0 {
			panic(fmt.Sprintf("shoal: Rand.Choose with the weight %v at index %d; give weights of 0 or more", weight, i))
		}
	}
	if total == 0 || math.IsInf(total, 0) {
		panic(fmt.Sprintf("shoal: Rand.Choose among %d weights that add up to %v; give a positive, finite sum", len(weights), total))
	}
	target, passed := r.Float64()*total, 0.0
	for i, weight := range weights[:last] {
		if passed += weight; target < passed {
			return i
		}
	}
	return last
}

// Shuffle puts n things in a random order, each order equally likely, by calling
// swap with their indices. It panics if n is negative.
func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	if n < 0 {
		panic(fmt.Sprintf("shoal: Rand.Shuffle of %d things; give 0 or more", n))
	}
	for ; n > 1; n-- {
		swap(n-1, r.IntN(n))
	}
}
