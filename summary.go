package shoal

import (
	"fmt"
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
		a.count + b.count, a.sum + b.sum, a.mean + gap*share,
		a.spread + b.spread + gap*gap*share*float64(a.count),
		min(a.least, b.least), max(a.largest, b.largest),
	}
}

// Count returns how many numbers there are.
func (s Summary) Count() int { return int(s.count) }

// Sum returns their sum.
func (s Summary) Sum() float64 { return s.sum }

// Mean returns their mean.
func (s Summary) Mean() float64 { return s.sum / float64(s.count) }

// Variance returns their mean squared distance from the mean: the variance of a
// whole population, divided by the count and not by one less.
func (s Summary) Variance() float64 { return s.spread / float64(s.count) }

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

// Histogram counts numbers in bins of equal width from Low to High. Each bin
// includes its lower edge, and the last its upper edge too. It is plain data.
type Histogram struct {
	Low, High float64
	Bins      []int
	// Below, Above and NaN count the numbers that fit no bin.
	Below, Above, NaN int
}

// NewHistogram returns w's reduction with this name that counts numbers in bins.
func NewHistogram(w *World, name string, low, high float64, bins int) Reduction[Histogram] {
	if width := high - low; bins < 1 || !(width > 0) || math.IsInf(width*float64(bins), 0) {
		panic(fmt.Sprintf("shoal: the histogram %q has %d bins from %v to %v; give at least one, and finite edges that rise",
			name, bins, low, high))
	}
	r := newReduction(w, name, func(h *Histogram) {
		if len(h.Bins) != bins {
			h.Bins = make([]int, bins)
		}
		clear(h.Bins)
		*h = Histogram{Low: low, High: high, Bins: h.Bins}
	}, func(into *Histogram, part *partial[Histogram]) {
		h := &part.value
		into.Below, into.Above, into.NaN = into.Below+h.Below, into.Above+h.Above, into.NaN+h.NaN
		for i, n := range h.Bins {
			into.Bins[i] += n
		}
	})
	if h := &r.state.Value; h.Low != low || h.High != high || len(h.Bins) != bins {
		panic(fmt.Sprintf("shoal: the world has the histogram %q with other bins; give this one its own name", name))
	}
	return r
}

// Add counts one more number.
func (h *Histogram) Add(x float64) {
	switch {
	case math.IsNaN(x):
		h.NaN++
	case x < h.Low:
		h.Below++
	case x > h.High:
		h.Above++
	default:
		h.Bins[min(int((x-h.Low)*float64(len(h.Bins))/(h.High-h.Low)), len(h.Bins)-1)]++
	}
}
