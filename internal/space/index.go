package space

import (
	"slices"
	"sync"
)

// Index holds points in the order of their cells, and within a cell in the order
// in which they were put.
//
// It is safe for concurrent use, except while a [Sorter] fills it.
type Index[P any] struct {
	mu sync.Mutex // guards the rest during Ensure
	grid
	points []Point[P]
	of     *Point[P] // the identity of the points that it was made from
}

// Points returns the points, which are good until the next sort.
func (x *Index[P]) Points() []Point[P] { return slices.Clip(x.points) }

// Ranks returns, for each point, how many were put before it.
func (x *Index[P]) Ranks() []uint32 { return x.ranks }

// Ensure makes x an index of these points, unless it is one. They are not changed.
func (x *Index[P]) Ensure(m Metric, points []Point[P]) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.whole && x.of == identity(points) && x.metric == m {
		return
	}
	var s Sorter[P]
	s.Begin(1, 1)
	all := &s.batches[0]
	all.points, x.points = points, nil // which may be the very points given
	for i := range points {
		all.bounds.join(bounds{points[i].At, points[i].At})
	}
	_ = runAlone(s.Steps(m, x)...) // sorting cannot fail
	x.of = identity(points)
}
