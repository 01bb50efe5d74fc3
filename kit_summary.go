package shoal

import (
	"math"
)

// Summary is the count, sum, mean, variance and extremes of some numbers. The zero Summary is
// empty, and then every statistic except the count and the sum is NaN. It is a plain value.
type Summary struct {
	count          int64
	sum, mean      float64
	spread         float64 // the sum of squared distances from the mean
	least, largest float64
}

// NewSummary returns w's reduction with this name, which gathers numbers into a [Summary].
func NewSummary(w *World, name string) Reduction[Summary] {
	return NewReduction(w, name, Summary{}, mergeSummaries)
}

// Add counts one more number.
func (s *Summary) Add(x float64) { *s = mergeSummaries(*s, Summary{1, x, x, 0, x, x}) }

// mergeSummaries works from the means, because a sum of squares would lose the
// variance of large numbers to cancellation.
func mergeSummaries(a, b Summary) Summary {
	switch {
	case a.count == 0:
		return b
	case b.count == 0:
		return a
	}
	gap, share := b.mean-a.mean, float64(b.count)/float64(a.count+b.count)
	return Summary{
		a.count + b.count, a.sum + b.sum, a.mean + float64(gap*share),
		a.spread + b.spread + float64(gap*gap*share*float64(a.count)),
		min(a.least, b.least), max(a.largest, b.largest),
	}
}

// Count returns how many numbers there are.
func (s Summary) Count() int { return int(s.count) }

// Sum returns the sum of the numbers.
func (s Summary) Sum() float64 { return s.sum }

// Mean returns the mean of the numbers. It always lies between Min and Max, despite rounding.
func (s Summary) Mean() float64 {
	mean := s.sum / float64(s.count)
	if math.IsInf(mean, 0) && !math.IsNaN(s.mean) {
		mean = s.mean // the sum has overflowed
	}
	return min(max(mean, s.least), s.largest)
}

// Variance returns the population variance of the numbers, which divides by the count and not by
// one less. It is at most ((Max − Min) / 2)².
func (s Summary) Variance() float64 {
	half := float64(s.largest/2) - float64(s.least/2)
	return min(s.spread/float64(s.count), half*half)
}

// Min returns the smallest number.
func (s Summary) Min() float64 { return s.unlessEmpty(s.least) }

// Max returns the largest number.
func (s Summary) Max() float64 { return s.unlessEmpty(s.largest) }

func (s Summary) unlessEmpty(x float64) float64 {
	if s.count == 0 {
		return math.NaN()
	}
	return x
}
