package shoal

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-ecs/shoal/internal/space"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Neighbours finds the points within a radius of a place, in 2D or 3D. It holds
// the points as systems last put them. Each carries a payload
// of type P, such as a velocity, so that a search need not look entities up;
// use struct{} for none. Points may stray outside a box that does not wrap.
// To search round every point, or visit every pair, a [Survey] is faster.
//
// Neighbours is an immutable value, safe to copy and to share.
type Neighbours[P any] struct {
	part  *Part
	state *neighboursState[P]
}

type neighboursState[P any] struct {
	Box    Box
	Radius float64
	Cells  space.SavedCells
	Index  space.SavedIndex[P]
	sorted space.Index[P] `shoal:"-"`
	filled bool           `shoal:"-"` // in this tick
}

// neighboursDefinition is immutable.
type neighboursDefinition[P any] struct {
	Box    Box
	Radius float64
}

func (neighboursDefinition[P]) keeping() keeping { return savedOnly }

func (d neighboursDefinition[P]) NewState() *neighboursState[P] {
	return &neighboursState[P]{Box: d.Box, Radius: d.Radius}
}

// Validate takes the points over from another radius or box, since they are sorted afresh before
// a search. But in a box that wraps, the places of points depend on its size.
func (d neighboursDefinition[P]) Validate(s *neighboursState[P], _ func(Entity) bool) error {
	if err := wellFormed(s.Index.Valid(&s.Cells)); err != nil || s.Box == d.Box && s.Radius == d.Radius {
		return err
	}
	points := s.Index.Items
	if s.Box != d.Box && (s.Box.Wrap || d.Box.Wrap) && len(points) > 0 {
		return sameSetting(neighboursDefinition[P]{s.Box, s.Radius}, d)
	}
	s.Box, s.Radius, s.Cells = d.Box, d.Radius, space.OneCell(d.Box.period(), d.Radius)
	s.Index.Keep(points)
	return nil
}

func (neighboursDefinition[P]) Trim(s *neighboursState[P]) {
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
	id := partID{kind: "neighbours", name: name}
	if size := box.Size; !size.finite() || size.X <= 0 || size.Y <= 0 || size.Z < 0 || !(radius > 0) || math.IsInf(radius, 0) {
		panic(fmt.Sprintf("shoal: the %v has the size %v and the radius %v; give finite, positive numbers, "+
			"and a Z of 0 for 2D", id, size, radius))
	}
	p, state := NewPart(w, id.kind, name, neighboursDefinition[P]{box, radius})
	if state.Box != box || state.Radius != radius {
		panic(fmt.Sprintf("shoal: the world has the %v with another box or radius; give this one its own name", id))
	}
	return Neighbours[P]{p, state}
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
func (n Neighbours[P]) Write(sys *System) NeighboursWriter[P] { return n.fill(sys, true) }

// Add is [Neighbours.Write], but keeps the points that earlier systems have put in
// the same tick. They are all sorted again.
func (n Neighbours[P]) Add(sys *System) NeighboursWriter[P] { return n.fill(sys, false) }

func (n Neighbours[P]) fill(sys *System, replace bool) NeighboursWriter[P] {
	s := n.state
	u := n.part.Use(sys).fills(replace, func() int { return len(s.Index.Items) })
	return NeighboursWriter[P]{u, s.Box, BufferOf(u, func(sorter *space.Sorter[P]) {
		u.OnStart(func() { sorter.Begin(u.Workers(), u.tasks()) })
		if !replace {
			u.After(sorter.PutAll(&s.Index.Items).If(func() bool { return s.filled }))
		}
		refill(u, &s.filled, func() { s.Index = space.SavedIndex[P]{} }, append(sorter.Steps(n.metric(), &s.sorted), step.Serial(func() {
			s.Cells = space.OneCell(s.Box.period(), s.Radius)
			s.Index.Keep(s.sorted.Points())
		}))...)
	})}
}

// NeighboursWriter fills [Neighbours]. It is an immutable value, for the tasks
// of the system that asked for it.
type NeighboursWriter[P any] struct {
	use    *Use
	box    Box
	sorter *space.Sorter[P]
}

// Put adds a point for e. A place that is NaN or infinite fails the task, with
// an error that names e.
func (w NeighboursWriter[P]) Put(t *Task, e Entity, at Vec, payload P) {
	w.use.Worker(t)
	if !at.finite() {
		failNowhere(t, e, at)
		return
	}
	task, rows := t.position()
	p := w.sorter.Put(task, rows, space.Vec(w.box.Inside(at)))
	p.Payload, p.Entity = payload, e
}

func failNowhere(t *Task, e Entity, at Vec) {
	t.fail(fmt.Errorf("%v is at %v; a position must be finite, so look for a division by zero or too long a step", e, at))
}

// Read declares that the system searches for neighbours.
func (n Neighbours[P]) Read(sys *System) NeighboursReader[P] {
	u := n.part.Use(sys).Read()
	u.OnStart(n.ensure())
	return NeighboursReader[P]{u, n.state, perWorker[space.Searcher[P]](u)}
}

// NeighboursReader searches [Neighbours]. It is an immutable value, for the
// tasks of the system that asked for it.
type NeighboursReader[P any] struct {
	use       *Use
	state     *neighboursState[P]
	searchers []space.Searcher[P] // by worker
}

// Near returns the points at most the radius from a place, as [Vec.Len] measures,
// each once and in a fixed order, but for those of the entity self, which may be
// zero. The slice is good until the task's next call. A place that is NaN or
// infinite fails the task.
func (r NeighboursReader[P]) Near(t *Task, self Entity, at Vec) []Neighbour[P] {
	worker := r.use.Worker(t).Index()
	if !at.finite() {
		failNowhere(t, self, at)
		return nil
	}
	inside := space.Vec(r.state.Box.Inside(at))
	return space.Near[Neighbour[P]](&r.searchers[worker], &r.state.sorted, self, &inside)
}
