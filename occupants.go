package shoal

import (
	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/scheduler"
)

// Occupants lists the entities in each cell of a lattice, as the last system
// that wrote it put them. It does not follow their moves or deaths.
//
// Occupants is an immutable value, safe to copy and to share.
type Occupants struct {
	Lattice
	holding *holding
	state   *occupantsState
}

type occupantsState struct {
	Lattice Lattice
	Index   group.Index[Entity]
}

// NewOccupants returns w's lists with this name. New ones start empty.
func NewOccupants(w *World, name string, shape Lattice) Occupants {
	id := holdingID{kind: "occupants", name: name}
	shape.mustSuit(id, shape)
	h, state := hold(w, id, primary, func(s *occupantsState) { s.Lattice = shape })
	shape.mustSuit(id, state.Lattice)
	return Occupants{shape, h, state}
}

// At is [OccupantsReader.At], for use outside ticks. The slice is good until the next tick.
func (o Occupants) At(c Cell) []Entity {
	o.holding.world.mustBeOutsideTick()
	return OccupantsReader{o.state}.At(c)
}

// Read declares that the system reads the lists.
func (o Occupants) Read(sys *System) OccupantsReader {
	sys.readHolding(o.holding)
	return OccupantsReader{o.state}
}

// OccupantsReader reads [Occupants]. It is an immutable value, for the body of
// the system that asked for it.
type OccupantsReader struct{ state *occupantsState }

// At returns a cell's entities, in the fixed order in which they were put
// there. Do not write to the slice.
func (r OccupantsReader) At(c Cell) []Entity {
	return inline.Call(func() []Entity {
		i := r.state.Lattice.Index(c)
		return r.state.Index.Range(i, i+1)
	})
}

// Write declares that the system replaces the lists, when it ends, with what
// its tasks put. They are built in parallel.
func (o Occupants) Write(sys *System) OccupantsWriter {
	index := &o.state.Index
	return OccupantsWriter{sys, o.state, writerOf(sys, o.holding, func(sorter *group.Sorter[Entity]) {
		sys.starts = append(sys.starts, func() { sorter.Begin(sys.schedule.workers, o.Len(), sys.rows+o.Len()/8) })
		sys.after = append(sys.after, sys.ifRan(step(o.holding,
			func() (tasks, size int) { return sorter.SealFor(index) },
			func(w *scheduler.Worker, bucket int) { sorter.Fill(w, bucket, index) })))
	})}
}

// OccupantsWriter fills [Occupants]. It is an immutable value, for the tasks of
// the system that asked for it.
type OccupantsWriter struct {
	sys    *System
	state  *occupantsState
	sorter *group.Sorter[Entity]
}

// Put lists e in a cell.
func (w OccupantsWriter) Put(t *Task, e Entity, c Cell) {
	inline.Do(func() {
		t.mustBelongTo(w.sys)
		w.sorter.Put(t.worker, w.state.Lattice.Index(c), e)
	})
}
