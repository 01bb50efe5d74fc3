package shoal

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-ecs/shoal/internal/space"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Neighbours finds the points within a radius of a place, in 2D or 3D. It holds the points as
// systems last put them. Each point carries a payload of type P, such as a velocity, so that a
// search need not look entities up; use struct{} for none. Points may stray outside a box that does
// not wrap. To search from every point, or visit every pair, a [Survey] is faster.
//
// Neighbours is an immutable value, safe to copy and to share.
type Neighbours[P any] struct {
	part  *Part
	state *neighboursState[P]
	turns *Box // has the size 0 along the axes that do not wrap; immutable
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
	Period Vec // 0 along the axes that do not wrap
}

// definition returns the settings that s was made with. If only some axes wrap, the
// box says that none does, and the cells have the periods.
func (s *neighboursState[P]) definition() neighboursDefinition[P] {
	if s.Box.Wrap {
		return neighboursDefinition[P]{s.Box, s.Radius, s.Box.Size}
	}
	return neighboursDefinition[P]{s.Box, s.Radius, Vec(s.Cells.Period())}
}

func (neighboursDefinition[P]) keeping() keeping { return savedOnly }

func (d neighboursDefinition[P]) NewState() *neighboursState[P] {
	s := &neighboursState[P]{Box: d.Box, Radius: d.Radius}
	if s.definition() != d {
		s.Cells = space.OneCell(space.Vec(d.Period), d.Radius)
	}
	return s
}

// Validate takes the points over from another radius or box, since they are sorted afresh before
// a search. But in a box that wraps, the places of points depend on its size.
func (d neighboursDefinition[P]) Validate(s *neighboursState[P], _ func(Entity) bool) error {
	saved := s.definition()
	if err := wellFormed(s.Index.Valid(&s.Cells)); err != nil || saved == d {
		return err
	}
	points := s.Index.Items
	if saved.Period != d.Period && len(points) > 0 {
		return sameSetting(saved, d)
	}
	s.Box, s.Radius, s.Cells = d.Box, d.Radius, space.OneCell(space.Vec(d.Period), d.Radius)
	s.Index.Keep(points)
	return nil
}

func (neighboursDefinition[P]) Trim(s *neighboursState[P]) {
	s.Index.Starts, s.Index.Items, s.sorted = slices.Clone(s.Index.Starts), slices.Clone(s.Index.Items), space.Index[P]{}
}

// Neighbour is a point that a search found. It is a plain value.
type Neighbour[P any] struct {
	Payload P
	// Offset is the shortest vector from the place searched to the point.
	Offset Vec
	// Squared is the square of the offset's length.
	Squared float64
	Entity  Entity
}

// NewNeighbours returns w's neighbour search with this name. A new one is empty.
func NewNeighbours[P any](w *World, name string, box Box, radius float64) Neighbours[P] {
	return newNeighbours(w, name, neighboursDefinition[P]{box, radius, Vec(box.period())})
}

func newNeighbours[P any](w *World, name string, d neighboursDefinition[P]) Neighbours[P] {
	id, box, radius := partID{kind: "neighbours", name: name}, d.Box, d.Radius
	if size := box.Size; !size.finite() || size.X <= 0 || size.Y <= 0 || size.Z < 0 || !(radius > 0) || math.IsInf(radius, 0) {
		panic(fmt.Sprintf("shoal: the %v has the size %v and the radius %v; give finite, positive numbers, "+
			"and a Z of 0 for 2D", id, size, radius))
	}
	p, state := NewPart(w, id.kind, name, d)
	if state.definition() != d {
		panic(fmt.Sprintf("shoal: the world has the %v with another box or radius; give this one its own name", id))
	}
	return Neighbours[P]{p, state, &Box{d.Period, d.Period != Vec{}}}
}

func (n Neighbours[P]) metric() space.Metric {
	return space.NewMetric(n.turns.period(), n.state.Radius)
}

// ensure returns a function that sorts the points, if they came from a snapshot or a clone.
func (n Neighbours[P]) ensure() func() {
	s, metric := n.state, n.metric()
	return func() { s.sorted.Ensure(metric, s.Index.Items) }
}

// Write declares that the system replaces the points, when it ends, with those
// that its tasks put. They are sorted in parallel.
func (n Neighbours[P]) Write(sys *System) NeighboursWriter[P] { return n.fill(sys, true) }

// Add declares that the system adds points. Unlike [Neighbours.Write], it keeps the points that
// earlier systems have put in the same tick. All the points are sorted again.
func (n Neighbours[P]) Add(sys *System) NeighboursWriter[P] { return n.fill(sys, false) }

func (n Neighbours[P]) fill(sys *System, replace bool) NeighboursWriter[P] {
	s := n.state
	u := n.part.Use(sys).fills(replace, func() int { return len(s.Index.Items) })
	return NeighboursWriter[P]{u, *n.turns, BufferOf(u, func(sorter *space.Sorter[P]) {
		u.OnStart(func() { sorter.Begin(u.Workers(), u.tasks()) })
		if !replace {
			u.After(sorter.PutAll(&s.Index.Items).If(func() bool { return s.filled }))
		}
		refill(u, &s.filled, func() { s.Index = space.SavedIndex[P]{} }, append(sorter.Steps(n.metric(), &s.sorted), step.Serial(func() {
			s.Cells = space.OneCell(n.turns.period(), s.Radius)
			s.Index.Keep(s.sorted.Points())
		}))...)
	})}
}

// NeighboursWriter fills [Neighbours]. It is an immutable value, for use only in the tasks of the
// system that obtained it.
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
	return NeighboursReader[P]{u, n.state, n.turns, perWorker[space.Searcher[P]](u)}
}

// NeighboursReader searches [Neighbours]. It is an immutable value, for use only in the tasks of
// the system that obtained it.
type NeighboursReader[P any] struct {
	use       *Use
	state     *neighboursState[P]
	turns     *Box
	searchers []space.Searcher[P] // by worker
}

// Near returns the points within the radius of a place, each once and in a fixed order. A point
// exactly at the radius, as [Vec.Len] measures it, is included. The points of the entity self are
// left out; pass the zero Entity to keep all. The slice is valid until the task's next call. A
// place that is NaN or infinite fails the task.
func (r NeighboursReader[P]) Near(t *Task, self Entity, at Vec) []Neighbour[P] {
	worker := r.use.Worker(t).Index()
	if !at.finite() {
		failNowhere(t, self, at)
		return nil
	}
	inside := space.Vec(r.turns.Inside(at))
	return space.Near[Neighbour[P]](&r.searchers[worker], &r.state.sorted, self, &inside)
}

// Within is like [NeighboursReader.Near], but searches within the given radius, which may be 0 or
// more. A smaller radius than that of the [Neighbours] saves time. A larger one still finds every
// point, but more slowly than Neighbours made with that radius.
func (r NeighboursReader[P]) Within(t *Task, self Entity, at Vec, radius float64) []Neighbour[P] {
	if !(radius >= 0) {
		panic(fmt.Sprintf("shoal: Within has the radius %v; give a number from 0 up", radius))
	}
	if searcher, inside := r.begin(t, self, at); searcher != nil {
		return space.Within[Neighbour[P]](searcher, &r.state.sorted, self, &inside, radius)
	}
	return nil
}

// Nearest returns the k points nearest to a place, however far away they are, or all the points if
// there are fewer. They are sorted by distance, and then by the Bits of their entities, lowest
// first. It is fastest if a few more than k points lie within the radius. In other respects it is
// like [NeighboursReader.Near].
func (r NeighboursReader[P]) Nearest(t *Task, self Entity, at Vec, k int) []Neighbour[P] {
	if k < 0 {
		panic(fmt.Sprintf("shoal: Nearest is asked for %d points; give a number from 0 up", k))
	}
	if searcher, inside := r.begin(t, self, at); searcher != nil {
		return space.Nearest[Neighbour[P]](searcher, &r.state.sorted, self, &inside, k)
	}
	return nil
}

// begin returns the task's searcher and the place to search from, or nil if it has failed the
// task. Near does the same itself, to save the call.
func (r *NeighboursReader[P]) begin(t *Task, self Entity, at Vec) (*space.Searcher[P], space.Vec) {
	searcher := &r.searchers[r.use.Worker(t).Index()]
	if !at.finite() {
		failNowhere(t, self, at)
		return nil, space.Vec{}
	}
	return searcher, space.Vec(r.turns.Inside(at))
}
