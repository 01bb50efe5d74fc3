package random

import (
	"math"

	"github.com/shoal-ecs/shoal/portable"
)

// Counts are floats here, so that nothing depends on the width of an int.
//
// With a mean under smallMean, a draw adds up the chances of 0, 1, 2 and so on. A
// larger one uses Hörmann's transformed rejection (1993), with his constants for the
// algorithms PTRS and BTRS.
const (
	smallMean = 10
	// farCount is out of reach of a small mean, except when rounding leaves the chances short of 1.
	farCount = 100
)

// Poisson draws a whole number with this mean, which must be finite and not negative.
func (s *Stream) Poisson(mean float64) float64 {
	if mean < smallMean {
		return s.search(portable.Exp(-mean), mean, 0, farCount)
	}
	b := 0.931 + float64(2.53*math.Sqrt(mean))
	h := hat{a: float64(0.02483*b) - 0.059, b: b, centre: mean + 0.43, sure: 0.9277 - 3.6224/(b-2), most: math.MaxFloat64}
	for {
		k, height, sure := h.propose(s)
		if sure || portable.Log(height*(1.1239+1.1328/(b-3.4))) <= logPoisson(k, mean) {
			return k
		}
	}
}

// Binomial draws the successes in a whole number of trials, with a chance from 0 to 1.
func (s *Stream) Binomial(n, p float64) float64 {
	if p > 0.5 {
		return n - s.Binomial(n, 1-p)
	}
	q, mean := 1-p, float64(n*p)
	if mean < smallMean {
		logQ := -p
		if q < 1 {
			logQ = portable.Log(q) * (p / (1 - q)) // the factor undoes the rounding of q
		}
		return s.search(portable.Exp(n*logQ), mean/q, p/q, min(n, farCount))
	}
	deviation := math.Sqrt(mean * q)
	b := 1.15 + float64(2.53*deviation)
	h := hat{a: float64(0.0248*b) + float64(0.01*p) - 0.0873, b: b, centre: mean + 0.5, sure: 0.92 - 4.2/b, most: n}
	// The chance of k is in proportion to that of k and n − k in two Poisson draws.
	logWeight := func(k float64) float64 { return logPoisson(k, mean) + logPoisson(n-k, n-mean) }
	for {
		k, height, sure := h.propose(s)
		if sure || portable.Log(height*(2.83+5.1/b)*deviation) <= logWeight(k)-logWeight(math.Floor(mean+p)) {
			return k
		}
	}
}

// search draws a count up to most. The chance of 0 is first, and that of k + 1 is
// that of k times (rate − k·fall)/(k + 1).
func (s *Stream) search(first, rate, fall, most float64) float64 {
	for {
		left, chance := s.Float64(), first
		for k := 0.0; k <= most; k++ {
			if left < chance {
				return k
			}
			left -= chance
			chance = float64(chance * ((rate - float64(k*fall)) / (k + 1)))
		}
	}
}

// A hat is a curve that lies over a distribution, and is easy to draw from. It is a plain value.
type hat struct {
	a, b, centre float64 // its shape
	sure         float64 // the share of its height, away from the tails, that is all under the distribution
	most         float64 // the largest count
}

// propose draws a count, and a height under the hat there, unless the count is sure to be accepted.
func (h *hat) propose(s *Stream) (k, height float64, sure bool) {
	for {
		u, v := s.Float64()-0.5, 1-s.Float64()
		edge := 0.5 - math.Abs(u)
		k = math.Floor(float64((2*h.a/edge+h.b)*u) + h.centre)
		switch {
		case k < 0 || k > h.most:
		case edge >= 0.07 && v <= h.sure:
			return k, 0, true
		default:
			return k, v / (h.a/(edge*edge) + h.b), false
		}
	}
}

// logPoisson returns the logarithm of the chance of k, in a Poisson draw with a positive mean.
func logPoisson(k, mean float64) float64 {
	if k < 16 {
		factorial := 1.0
		for i := 2.0; i <= k; i++ {
			factorial *= i
		}
		return float64(k*portable.Log(mean)) - mean - portable.Log(factorial)
	}
	// This is Stirling's series for k!, with the large terms gathered in the deviance.
	square := k * k
	stirling := (1.0/12 - (1.0/360-(1.0/1260-1.0/1680/square)/square)/square) / k
	return -deviance(k, mean) - float64(portable.Log(2*math.Pi*k)/2) - stirling
}

// deviance returns k·ln(k/mean) + mean − k, whose terms all but cancel near the mean.
func deviance(k, mean float64) float64 {
	v := (k - mean) / (k + mean)
	if math.Abs(v) > 0.1 {
		return float64(k*portable.Log(k/mean)) + mean - k
	}
	// ln(k/mean) is 2(v + v³/3 + v⁵/5 + …).
	total, term := float64((k-mean)*v), 2*k*v
	for odd := 3.0; ; odd += 2 {
		term *= v * v
		before := total
		if total += term / odd; total == before {
			return total
		}
	}
}
