package shoal

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-ecs/shoal/internal/space"
	"github.com/shoal-ecs/shoal/scheduler"
)

// Neighbours finds the points within a radius of a place, in 2D or 3D. It holds
// the points as the last system that wrote it put them. Each carries a payload
// of type P, such as a velocity, so that a search need not look entities up;
// use struct{} for none. Points may stray outside a box that does not wrap.
// To search round every point, or visit every pair, a [Survey] is faster.
//
// Neighbours is an immutable value, safe to copy and to share.
type Neighbours[P any] struct {
	holding *holding
	state   *neighboursState[P]
}

type neighboursState[P any] struct {
	Box    Box
	Radius float64
	Cells  space.SavedCells
	Index  space.SavedIndex[P]
	sorted space.Index[P] `shoal:"-"`
}

func (s *neighboursState[P]) trim() {
	s.Index.Starts, s.Index.Items, s.sorted = slices.Clone(s.Index.Starts), slices.Clone(s.Index.Items), space.Index[P]{}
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

func (n Neighbours[P]) metric() space.Metric {
	return space.NewMetric(n.state.Box.period(), n.state.Radius)
}

// ensure returns a function that sorts the points, if they came from a snapshot or a clone.
func (n Neighbours[P]) ensure() func() {
	s, metric := n.state, n.metric()
	return func() { s.sorted.Ensure(metric, s.Index.Items) }
}

// Write declares that the system replaces the points, when it ends, with those
// that its tasks put. They are sorted in parallel.
func (n Neighbours[P]) Write(sys *System) NeighboursWriter[P] {
	s := n.state
	return NeighboursWriter[P]{sys, s.Box, writerOf(sys, n.holding, func(sorter *space.Sorter[P]) {
		sys.starts = append(sys.starts, func() { sorter.Begin(sys.schedule.workers, sys.tasks) })
		sys.stepsAfter(n.holding, append(sorter.Steps(n.metric(), &s.sorted), space.Serial(func() {
			s.Cells = space.OneCell(s.Box.period(), s.Radius)
			s.Index.Keep(s.sorted.Points())
		}))...)
	})}
}

// jobOf returns a job that writes h.
func jobOf(h *holding, s space.Step) scheduler.Job {
	return scheduler.Job{Writes: []int{h.key}, Start: s.Start, Run: func(w *scheduler.Worker, task int) error {
		return s.Run(w.Index(), task)
	}}
}

// stepsAfter has steps that write h follow the body, in the ticks in which it runs.
func (sys *System) stepsAfter(h *holding, steps ...space.Step) {
	for _, s := range steps {
		sys.after = append(sys.after, sys.ifRan(jobOf(h, s)))
	}
}

// NeighboursWriter fills [Neighbours]. It is an immutable value, for the tasks
// of the system that asked for it.
type NeighboursWriter[P any] struct {
	sys    *System
	box    Box
	sorter *space.Sorter[P]
}

// Put adds a point for e. A place that is NaN or infinite fails the task, with
// an error that names e.
func (w NeighboursWriter[P]) Put(t *Task, e Entity, at Vec, payload P) {
	t.mustBelongTo(w.sys)
	if !at.finite() {
		t.failNowhere(e, at)
		return
	}
	p := w.sorter.Put(t.number, t.to-t.from, space.Vec(w.box.Inside(at)))
	p.Payload, p.Entity = payload, e
}

func (t *Task) failNowhere(e Entity, at Vec) {
	if t.err == nil {
		t.err = fmt.Errorf("%v is at %v; a position must be finite, so look for a division by zero or too long a step", e, at)
	}
}

// Read declares that the system searches for neighbours.
func (n Neighbours[P]) Read(sys *System) NeighboursReader[P] {
	sys.readHolding(n.holding)
	sys.starts = append(sys.starts, n.ensure())
	return NeighboursReader[P]{sys, n.state, perWorker[space.Searcher[P]](sys)}
}

// perWorker returns scratch space for each worker, which Shrink empties.
func perWorker[T any](sys *System) []T {
	scratch := make([]T, sys.schedule.workers)
	sys.trims = append(sys.trims, func() { clear(scratch) })
	return scratch
}

// NeighboursReader searches [Neighbours]. It is an immutable value, for the
// tasks of the system that asked for it.
type NeighboursReader[P any] struct {
	sys       *System
	state     *neighboursState[P]
	searchers []space.Searcher[P] // by worker
}

// Near returns the points at most the radius from a place, as [Vec.Len] measures,
// each once and in a fixed order, but for those of the entity self, which may be
// zero. The slice is good until the task's next call. A place that is NaN or
// infinite fails the task.
func (r NeighboursReader[P]) Near(t *Task, self Entity, at Vec) []Neighbour[P] {
	t.mustBelongTo(r.sys)
	if !at.finite() {
		t.failNowhere(self, at)
		return nil
	}
	inside := space.Vec(r.state.Box.Inside(at))
	return space.Near[Neighbour[P]](&r.searchers[t.worker.Index()], &r.state.sorted, self, &inside)
}
