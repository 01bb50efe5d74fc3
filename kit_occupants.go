package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Occupants lists the entities in each cell of a lattice, as systems last put
// them. It does not follow their moves or deaths.
//
// Occupants is an immutable value, safe to copy and to share.
type Occupants struct {
	Lattice
	part  *Part
	state *occupantsState
	wraps Axes // besides those of the lattice
}

type occupantsState struct {
	Lattice Lattice
	Index   group.Index[Entity]
	filled  bool `shoal:"-"` // in this tick
}

// occupantsDefinition is immutable.
type occupantsDefinition struct {
	shape Lattice
	wraps Axes
}

func (d occupantsDefinition) NewState() *occupantsState { return &occupantsState{Lattice: d.shape} }
func (occupantsDefinition) Trim(s *occupantsState)      { s.Index.Trim() }

func (d occupantsDefinition) Validate(s *occupantsState, _ func(Entity) bool) error {
	keys, old := len(s.Index.Starts)-1, s.Lattice
	if !s.Index.Valid() || keys >= 0 && (old.Width < 1 || keys%old.Width != 0 || keys/old.Width != old.Height) {
		return errMalformed
	}
	if old != d.shape && !s.moveTo(d.shape, old.Wrap || d.wraps != 0) {
		return sameSetting(old, d.shape)
	}
	return nil
}

// moveTo keeps each entity's cell on another lattice, and reports whether it can. It
// cannot if the cell is gone, or if it may have come from wrapping round another size.
func (s *occupantsState) moveTo(shape Lattice, wrapped bool) bool {
	old := s.Lattice
	if len(s.Index.Starts) > 0 {
		if len(s.Index.Items) > 0 && wrapped && (old.Width != shape.Width || old.Height != shape.Height) {
			return false
		}
		starts := make([]uint32, shape.Len()+1)
		for i := range shape.Len() {
			starts[i+1] = starts[i]
			if x, y := i%shape.Width, i/shape.Width; x < old.Width && y < old.Height {
				key := y*old.Width + x
				starts[i+1] += s.Index.Starts[key+1] - s.Index.Starts[key]
			}
		}
		if int(starts[shape.Len()]) != len(s.Index.Items) {
			return false
		}
		s.Index.Starts = starts // both lattices go row by row, so the items keep their order
	}
	s.Lattice = shape
	return true
}

// NewOccupants returns w's occupants with this name. New ones start empty.
func NewOccupants(w *World, name string, shape Lattice) Occupants {
	return newOccupants(w, name, occupantsDefinition{shape: shape})
}

func newOccupants(w *World, name string, d occupantsDefinition) Occupants {
	id, shape := partID{kind: "occupants", name: name}, d.shape
	shape.mustSuit(id, shape)
	p, state := NewPart(w, id.kind, name, d)
	shape.mustSuit(id, state.Lattice)
	return Occupants{shape, p, state, d.wraps}
}

// At returns a cell's entities, like [OccupantsReader.At], but outside a tick. The caller may keep
// the slice.
func (o Occupants) At(c Cell) []Entity {
	o.part.MustBeOutsideTick()
	i := o.indexOn(c, o.wraps)
	return slices.Clone(o.state.Index.Range(i, i+1))
}

// Read declares that the system reads the lists.
func (o Occupants) Read(sys *System) OccupantsReader {
	return OccupantsReader{o.part.Use(sys).Read(), o.state, o.wraps}
}

// OccupantsReader reads [Occupants]. It is an immutable value, for use only in the body of the
// system that obtained it.
type OccupantsReader struct {
	use   *Use
	state *occupantsState
	wraps Axes
}

// At returns a cell's entities, in the fixed order in which they were put
// there. Do not write to the slice.
func (r OccupantsReader) At(c Cell) []Entity {
	return inline.Call(func() []Entity {
		r.use.MustHold()
		i := r.state.Lattice.indexOn(c, r.wraps)
		return r.state.Index.Range(i, i+1)
	})
}

// Write declares that the system replaces the lists, when it ends, with what
// its tasks put. They are built in parallel.
func (o Occupants) Write(sys *System) OccupantsWriter { return o.fill(sys, true) }

// Add declares that the system adds entities to the lists. Unlike [Occupants.Write], it keeps the
// entities that earlier systems have put in the same tick. In each cell, those entities come first.
func (o Occupants) Add(sys *System) OccupantsWriter { return o.fill(sys, false) }

func (o Occupants) fill(sys *System, replace bool) OccupantsWriter {
	type buffers struct {
		sorter  group.Sorter[Entity]
		earlier group.Index[Entity] // what is added to; it trades places with the state's
	}
	s := o.state
	u := o.part.Use(sys).fills(replace, func() int { return len(s.Index.Items) })
	return OccupantsWriter{u, s, &BufferOf(u, func(b *buffers) {
		var earlier *group.Index[Entity]
		u.OnStart(func() { b.sorter.Begin(u.Workers(), o.Len(), u.rows()+o.Len()/8) })
		u.After(b.sorter.Flush())
		refill(u, &s.filled, func() { s.Index = group.Index[Entity]{} }, step.New(func() (tasks, size int) {
			if earlier = nil; s.filled && !replace {
				earlier, b.earlier, s.Index = &b.earlier, s.Index, b.earlier
			}
			return b.sorter.SealFor(&s.Index, earlier)
		}, func(worker, bucket int) { b.sorter.Fill(worker, bucket, &s.Index, earlier) }))
	}).sorter, o.wraps}
}

// OccupantsWriter fills [Occupants]. It is an immutable value, for use only in the tasks of the
// system that obtained it.
type OccupantsWriter struct {
	use    *Use
	state  *occupantsState
	sorter *group.Sorter[Entity]
	wraps  Axes
}

// Put lists e in a cell.
func (w OccupantsWriter) Put(t *Task, e Entity, c Cell) {
	inline.Do(func() {
		w.sorter.Put(w.use.Worker(t), w.state.Lattice.indexOn(c, w.wraps), e)
	})
}
