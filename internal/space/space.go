// Package space finds the points within a radius of a place, and of each other.
//
// A [Sorter] orders points by cell into an [Index], which a [Searcher] searches.
// [Pairs] keeps lists of near points from tick to tick, and [Results] hands what
// was worked out in the order of cells back to the entities.
//
// Only points and results are saved. All else is derived from them, by functions
// of nothing else, so a loaded world goes on as the saved one would have.
//
// Loops over points are in functions without type parameters where they can be.
// A generic one is compiled in the user's package, where this package's small
// functions are not inlined.
package space

import (
	"math"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Vec is a place or an offset. It is a plain value.
type Vec struct{ X, Y, Z float64 }

// Point is what is searched for. It is a plain value, and its layout is in snapshots.
type Point[P any] struct {
	Payload P // first, because a last field of size zero is padded
	At      Vec
	Entity  entity.ID
}

// A site is a point without its payload.
type site = Point[struct{}]

// Metric says how distances are measured, and which are near. It is a plain value.
type Metric struct {
	period [4]float64 // infinite for an axis that does not wrap; the fourth fills a vector
	limit  float64    // the largest squared distance that is near
	radius float64
}

// NewMetric returns the metric of a space whose axes wrap after these periods.
// An axis with a period of 0 does not wrap.
func NewMetric(period Vec, radius float64) Metric {
	m := Metric{period: [4]float64{period.X, period.Y, period.Z}}
	for i, p := range m.period {
		if p == 0 {
			m.period[i] = math.Inf(1)
		}
	}
	return m.within(radius)
}

// within returns m with another radius.
func (m Metric) within(radius float64) Metric {
	m.radius, m.limit = radius, limitOf(radius)
	return m
}

// limitOf returns the largest finite square whose root is at most a radius from 0 up.
// Several squares have the same rounded root, and radius² need not be the last.
func limitOf(radius float64) float64 {
	root := func(bits uint64) float64 { return math.Sqrt(math.Float64frombits(bits)) }
	limit := math.Float64bits(min(radius*radius, math.MaxFloat64))
	for root(limit) > radius {
		limit--
	}
	for limit < math.Float64bits(math.MaxFloat64) && root(limit+1) <= radius {
		limit++
	}
	return math.Float64frombits(limit)
}

// beyond returns a length that exceeds this one by more than any rounding of a
// distance along an axis with this period.
func beyond(length, period float64) float64 {
	const underflows = 1e-150 // the square of anything shorter may
	if math.IsInf(period, 0) {
		period = 0
	}
	return max(float64(length*(1+1e-9)), underflows) + float64(period*0x1p-49)
}

// A gap is the shortest way between two places.
type gap struct {
	offset  Vec
	squared float64
}

func (m *Metric) gap(from, to *Vec) gap {
	x, y, z := Shortest(to.X-from.X, m.period[0]), Shortest(to.Y-from.Y, m.period[1]), Shortest(to.Z-from.Z, m.period[2])
	return gap{Vec{x, y, z}, float64(x*x) + float64(y*y) + float64(z*z)}
}

// holds reports whether a place is within the period of each axis that wraps.
func (m *Metric) holds(at *Vec) bool {
	within := func(x, period float64) bool { return x <= period && (x >= 0 || period > math.MaxFloat64) }
	return within(at.X, m.period[0]) && within(at.Y, m.period[1]) && within(at.Z, m.period[2])
}

// Shortest takes the difference of two coordinates that are within one period,
// and returns the shorter of the two ways round.
func Shortest(d, period float64) float64 {
	switch {
	case d+d > period:
		return d - period
	case d+d < -period:
		return d + period
	}
	return d
}

// runAlone runs steps on the caller's goroutine, as worker 0.
func runAlone(steps ...step.Step) error {
	for _, s := range steps {
		tasks, _ := s.Start()
		for task := range tasks {
			if err := s.Run(0, task); err != nil {
				return err
			}
		}
	}
	return nil
}

// stretch is how many points a task takes in a step that does little with each.
const stretch = 4096

// overStretches returns a step that has run called for each stretch of the
// indices below the number that start returns.
func overStretches(start func() int, run func(worker, task, from, to int) error) step.Step {
	var n int
	return step.Step{
		Start: func() (tasks, size int) {
			n = start()
			return (n + stretch - 1) / stretch, n
		},
		Run: func(worker, task int) error { return run(worker, task, task*stretch, min(n, (task+1)*stretch)) },
	}
}

// identity tells a slice from the one that Load, Restore or Shrink puts in its
// place. Whoever keeps the pointer keeps the address from being used again.
func identity[T any](s []T) *T {
	if len(s) == 0 {
		return nil
	}
	return &s[0]
}
