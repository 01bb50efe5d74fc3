package runner

import (
	"math"

	"gonum.org/v1/plot/plotter"
)

const (
	maxBuckets = 2048 // even, and more than a plot has pixels across
	// largestPlotted leaves room for an axis's arithmetic.
	largestPlotted = 1e300
)

// A series is one metric's history, in bounded memory: a long one keeps only
// the extremes of each run of ticks, so no spike is lost. It belongs to one goroutine.
type series struct {
	buckets  []bucket
	halvings int
	seen     uint64
}

// A bucket is the extremes of some values, if any could be plotted. It is a plain value.
type bucket struct {
	low, high plotter.XY
	filled    bool
}

func (b bucket) merge(later bucket) bucket {
	if !b.filled {
		return later
	}
	if later.filled && later.low.Y < b.low.Y {
		b.low = later.low
	}
	if later.filled && later.high.Y >= b.high.Y {
		b.high = later.high
	}
	return b
}

func (s *series) add(tick uint64, v float64) {
	if s.seen>>s.halvings == maxBuckets {
		for i := range maxBuckets / 2 {
			s.buckets[i] = s.buckets[2*i].merge(s.buckets[2*i+1])
		}
		s.buckets = s.buckets[:maxBuckets/2]
		s.halvings++
	}
	i := int(s.seen >> s.halvings)
	if s.seen++; i == len(s.buckets) {
		s.buckets = append(s.buckets, bucket{})
	}
	point := plotter.XY{X: float64(tick), Y: v}
	s.buckets[i] = s.buckets[i].merge(bucket{point, point, math.Abs(v) <= largestPlotted})
}

// strokes returns the unbroken parts of the curve. NaN and infinities leave gaps.
func (s *series) strokes() (strokes []plotter.XYs) {
	for i, b := range s.buckets {
		if !b.filled {
			continue
		}
		if i == 0 || !s.buckets[i-1].filled {
			strokes = append(strokes, nil)
		}
		points := plotter.XYs{b.low, b.high}
		if b.low == b.high {
			points = points[:1]
		} else if b.high.X < b.low.X {
			points[0], points[1] = b.high, b.low
		}
		strokes[len(strokes)-1] = append(strokes[len(strokes)-1], points...)
	}
	return strokes
}
