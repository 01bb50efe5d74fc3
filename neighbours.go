package shoal

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/internal/space"
	"github.com/shoal-ecs/shoal/scheduler"
)

// Neighbours finds the points within a radius of a place, in 2D or 3D. It holds
// the points as the last system that wrote it put them. Each carries a payload
// of type P, such as a velocity, so that a search need not look entities up;
// use struct{} for none. Points may stray outside a box that does not wrap.
//
// Neighbours is an immutable value, safe to copy and to share.
type Neighbours[P any] struct {
	holding *holding
	state   *neighboursState[P]
}

type neighboursState[P any] struct {
	Box    Box
	Radius float64
	Cells  space.Cells
	Index  group.Index[point[P]]
}

type point[P any] struct {
	Payload P // first, because a last field of size zero is padded
	At      Vec
	Entity  Entity
}

// Neighbour is a point that a search found. It is a plain value.
type Neighbour[P any] struct {
	Payload P
	// Offset is the shortest way from the place searched to the point.
	Offset Vec
	// Squared is the square of the offset's length.
	Squared float64
	Entity  Entity
}

// NewNeighbours returns w's neighbour search with this name. A new one is empty.
func NewNeighbours[P any](w *World, name string, box Box, radius float64) Neighbours[P] {
	id := holdingID{kind: "neighbours", name: name}
	if size := box.Size; !size.finite() || size.X <= 0 || size.Y <= 0 || size.Z < 0 || !(radius > 0) || math.IsInf(radius, 0) {
		panic(fmt.Sprintf("shoal: the %v has the size %v and the radius %v; give finite, positive numbers, "+
			"and a Z of 0 for 2D", id, size, radius))
	}
	h, state := hold(w, id, derived, func(s *neighboursState[P]) { s.Box, s.Radius = box, radius })
	if state.Box != box || state.Radius != radius {
		panic(fmt.Sprintf("shoal: the world has the %v with another box or radius; give this one its own name", id))
	}
	return Neighbours[P]{h, state}
}

func (v Vec) array() [3]float64 { return [3]float64{v.X, v.Y, v.Z} }

// Write declares that the system replaces the points, when it ends, with those
// that its tasks put. They are sorted in parallel.
func (n Neighbours[P]) Write(sys *System) NeighboursWriter[P] {
	s := n.state
	return NeighboursWriter[P]{sys, s.Box, writerOf(sys, n.holding, func(b *pointSorter[P]) {
		sys.starts = append(sys.starts, func() {
			points := max(sys.rows, len(s.Index.Items))
			b.cells = space.New(s.Box.Size.array(), s.Box.Wrap, s.Radius, points)
			b.Begin(sys.schedule.workers, b.cells.Len(), points)
		})
		sys.after = append(sys.after, sys.ifRan(step(n.holding, func() (tasks, size int) {
			s.Cells = b.cells
			return b.SealFor(&s.Index)
		}, func(w *scheduler.Worker, bucket int) { b.Fill(w, bucket, &s.Index) })))
	})}
}

type pointSorter[P any] struct {
	group.Sorter[point[P]]
	cells space.Cells
}

// NeighboursWriter fills [Neighbours]. It is an immutable value, for the tasks
// of the system that asked for it.
type NeighboursWriter[P any] struct {
	sys    *System
	box    Box
	sorter *pointSorter[P]
}

// Put adds a point for e. A place that is NaN or infinite fails the task, with
// an error that names e.
func (w NeighboursWriter[P]) Put(t *Task, e Entity, at Vec, payload P) {
	t.mustBelongTo(w.sys)
	if t.checkPlace(e, at) {
		at = w.box.Inside(at)
		w.sorter.Put(t.worker, w.sorter.cells.Number(at.array()), point[P]{payload, at, e})
	}
}

func (t *Task) checkPlace(e Entity, at Vec) bool {
	ok := at.finite()
	if !ok && t.err == nil {
		t.err = fmt.Errorf("%v is at %v; a position must be finite, so look for a division by zero or too long a step", e, at)
	}
	return ok
}

// Read declares that the system searches for neighbours.
func (n Neighbours[P]) Read(sys *System) NeighboursReader[P] {
	sys.readHolding(n.holding)
	searches := make([]search[P], sys.schedule.workers)
	sys.trims = append(sys.trims, func() { clear(searches) })
	return NeighboursReader[P]{sys, n.state, searches}
}

// NeighboursReader searches [Neighbours]. It is an immutable value, for the
// tasks of the system that asked for it.
type NeighboursReader[P any] struct {
	sys      *System
	state    *neighboursState[P]
	searches []search[P] // by worker
}

type search[P any] struct {
	runs   []space.Run
	nearby []uint32
	found  []Neighbour[P]
	warm   float64  // keeps the loads in sift from being optimised away
	_      [64]byte // keeps workers off each other's cache lines
}

// Near returns the points at most the radius from a place, each once and in a
// fixed order, but for those of the entity self, which may be zero. The slice is
// good until the task's next call. A place that is NaN or infinite fails the task.
func (r NeighboursReader[P]) Near(t *Task, self Entity, at Vec) []Neighbour[P] {
	t.mustBelongTo(r.sys)
	state, s := r.state, &r.searches[t.worker.Index()]
	if !t.checkPlace(self, at) || len(state.Index.Items) == 0 {
		return nil
	}
	at = state.Box.Inside(at)
	candidates := s.sift(state, at)
	s.found = group.Resize(s.found, len(candidates))
	found, points, n := s.found, state.Index.Items, 0
	limit, size, wrap := state.Radius*state.Radius, state.Box.Size, state.Box.Wrap
	for _, i := range candidates {
		p := &points[i]
		d := p.At.Sub(at)
		if wrap {
			d = Vec{shortest(d.X, size.X), shortest(d.Y, size.Y), shortest(d.Z, size.Z)}
		}
		if squared := d.Dot(d); squared <= limit && (p.Entity != self || self == Entity{}) {
			f := &found[n]
			f.Payload, f.Offset, f.Squared, f.Entity = p.Payload, d, squared, p.Entity
			n++
		}
	}
	return found[:n:n]
}

// sift returns the indices of the points that may be within the radius.
func (s *search[P]) sift(state *neighboursState[P], at Vec) []uint32 {
	var reach float64
	s.runs, reach = state.Cells.Ball(s.runs[:0], at.array())
	starts, points, total, warm := state.Index.Starts, state.Index.Items, 0, 0.0
	for i := range s.runs {
		// In this short loop the cache misses of all runs overlap.
		if from, to := starts[s.runs[i].From], starts[s.runs[i].To]; from < to {
			total += int(to - from)
			warm += points[from].At.X + points[from+(to-from)/2].At.X + points[to-1].At.X
		}
	}
	s.warm = warm
	s.nearby = group.Resize(s.nearby, total)
	n := 0
	for i := range s.runs {
		run := &s.runs[i]
		first, c := starts[run.From], &run.Centre
		n += siftRun(s.nearby[n:], points[first:starts[run.To]], first, Vec{c[0], c[1], c[2]}, reach*reach)
	}
	return s.nearby[:n]
}

func siftRun[P any](nearby []uint32, points []point[P], first uint32, centre Vec, limit float64) (n int) {
	for i := range points {
		// Whether a point is near is a coin toss to the branch predictor, so
		// every index is written, and only the count depends on the distance.
		d := points[i].At.Sub(centre)
		nearby[n] = first + uint32(i)
		near := 0
		if d.Dot(d) <= limit {
			near = 1
		}
		n += near
	}
	return n
}
