package shoal

import (
	"fmt"
	"math"
	"slices"
)

// Histogram counts numbers in bins of equal width from Low to High. Each bin includes its lower
// edge, and the last its upper edge too. Edges fall on the decimal numbers that you would expect,
// so 0.29 starts bin 29 of 100 from 0 to 1. It is plain data.
type Histogram struct {
	Low, High float64
	Bins      []int
	// Below, Above and NaN count the numbers that fit no bin.
	Below, Above, NaN int
}

// NewHistogram returns w's reduction with this name, which counts numbers in bins.
func NewHistogram(w *World, name string, low, high float64, bins int) Reduction[Histogram] {
	if width := high - low; bins < 1 || !(width > 0) || math.IsInf(width*float64(bins), 0) {
		panic(fmt.Sprintf("shoal: the histogram %q has %d bins from %v to %v; give at least one, and finite edges that rise",
			name, bins, low, high))
	}
	type settings struct {
		Low, High float64
		Bins      int
	}
	r := newReduction(w, name, &fold[Histogram]{
		reset: func(h *Histogram) {
			if len(h.Bins) != bins {
				h.Bins = make([]int, bins)
			}
			clear(h.Bins)
			*h = Histogram{Low: low, High: high, Bins: h.Bins}
		},
		merge: func(into *Histogram, from *partial[Histogram]) {
			h := &from.value
			into.Below, into.Above, into.NaN = into.Below+h.Below, into.Above+h.Above, into.NaN+h.NaN
			for i, n := range h.Bins {
				into.Bins[i] += n
			}
		},
		perTask: true,
		clone: func(h Histogram) Histogram {
			h.Bins = slices.Clone(h.Bins)
			return h
		},
		suits: func(h *Histogram) error {
			return sameSetting(settings{h.Low, h.High, len(h.Bins)}, settings{low, high, bins})
		},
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
		h.Bins[h.bin(x)]++
	}
}

func (h *Histogram) bin(x float64) int {
	n, width := float64(len(h.Bins)), h.High-h.Low
	at := (x - h.Low) * n / width
	// Only within rounding of an edge does it matter where exactly that is.
	edge := math.RoundToEven(at)
	if math.Abs(at-edge)*width > 0x1p-48*n*max(-h.Low, h.High) || edge == 0 || edge >= n {
		return min(int(at), len(h.Bins)-1)
	}
	if x < h.edge(edge, n) {
		return int(edge) - 1
	}
	return int(edge)
}

// edge returns the start of bin k of n. If Low and High are short decimals, all
// but the last division is exact, which then rounds as a literal does.
func (h *Histogram) edge(k, n float64) float64 {
	const exact = 1 << 53
	for scale := 1.0; n*scale*max(1, -h.Low, h.High) < exact; scale *= 10 {
		if low, high := math.Round(h.Low*scale), math.Round(h.High*scale); low/scale == h.Low && high/scale == h.High {
			return (float64(low*(n-k)) + float64(high*k)) / (n * scale)
		}
	}
	return h.Low + (h.High-h.Low)*k/n
}
