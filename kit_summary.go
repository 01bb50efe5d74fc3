package shoal

import (
	"math"
)

// Summary is the count, sum, mean, variance and extremes of some numbers. The
// zero Summary is empty, and then all but its count and sum are NaN. It is a
// plain value.
type Summary struct {
	count          int64
	sum, mean      float64
	spread         float64 // the sum of squared distances from the mean
	least, largest float64
}

// NewSummary returns w's reduction with this name that summarises numbers.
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

// Sum returns their sum.
func (s Summary) Sum() float64 { return s.sum }

// Mean returns their mean, which lies between Min and Max however it was rounded.
func (s Summary) Mean() float64 {
	mean := s.sum / float64(s.count)
	if math.IsInf(mean, 0) && !math.IsNaN(s.mean) {
		mean = s.mean // the sum has overflowed
	}
	return min(max(mean, s.least), s.largest)
}

// Variance returns their mean squared distance from the mean: the variance of a
// whole population, divided by the count and not by one less.
// It is at most the square of half the way from Min to Max.
func (s Summary) Variance() float64 {
	half := float64(s.largest/2) - float64(s.least/2)
	return min(s.spread/float64(s.count), half*half)
}

// Min returns the least of them.
func (s Summary) Min() float64 { return s.unlessEmpty(s.least) }

// Max returns the largest of them.
func (s Summary) Max() float64 { return s.unlessEmpty(s.largest) }

func (s Summary) unlessEmpty(x float64) float64 {
	if s.count == 0 {
		return math.NaN()
	}
	return x
}
