package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// Added is a [Term] for systems: it matches the entities that have gained the component since the
// system last ran, or all that have it on its first run. Given several components or a bundle, it
// matches the entities that have all of them and have gained at least one. It counts as a read of
// the components. A world knows a system by its name, so systems with the same name in two
// schedules share their last run.
func Added(components ...Term) Term { return combine("Added", termAdded, components) }

// Changed is like [Added], and also matches where the value may have been
// written: by a Set, by [Component.Touch], or by another system that has a
// [Write] of it. Writes through [Component.Ref] or a query's slices leave no mark.
//
// Marks are per entity, but a Write marks every entity that its system visits, whether or not the
// body changes it; [WriteSome] leaves that to the body. The body of a system with such a term is
// called for each group of consecutive matching rows, so possibly several times per chunk.
func Changed(components ...Term) Term { return combine("Changed", termChanged, components) }

// Touch marks e's value as [Changed], as a Set of the same value would.
func (p Component[T]) Touch(c Commands, e Entity) {
	p.world.send(c, command{entity: e, action: newAction(opTouch, p.typ.Kind.ID)})
}

// Mark marks In(t)[i] as [Changed], which later systems in this tick also see. It is for a writer
// from [WriteSome], since a writer from [Write] has already marked the value.
func (w Writer[T]) Mark(t *Task, i int) { t.mark(w.sys, w.typ, i) }

func (t *Task) mark(sys *System, typ *store.Type, i int) {
	t.mustBelongTo(sys)
	if n := len(t.Entities()); uint(i) >= uint(n) {
		sys.refuse("marks the %v at %d in a chunk of %d entities; pass the value's index in the slice from In", typ.Go, i, n)
	}
	if !typ.Tracked() {
		return
	}
	if marks := t.piece.Table.Marks(typ); marks != nil {
		marks[t.from+i].Changed = sys.reading()
	}
}

// countUnmarked returns a function that counts the system's values of a tracked
// type which have changed since this call, and which it has not marked.
func (sys *System) countUnmarked(typ *store.Type) func() uint64 {
	eachValue := func(visit func(fingerprint uint64, m store.Mark)) {
		for _, p := range sys.selection.Pieces {
			for row, m := range p.Table.Marks(typ) {
				visit(typ.Codec().Fingerprint(typ.At(p.Entities[row]).Pointer(), 1), m)
			}
		}
	}
	var before []uint64
	eachValue(func(fingerprint uint64, _ store.Mark) { before = append(before, fingerprint) })
	return func() (n uint64) {
		rest := before
		eachValue(func(fingerprint uint64, m store.Mark) {
			if fingerprint != rest[0] && m.Changed != sys.reading() {
				n++
			}
			rest = rest[1:]
		})
		return n
	}
}

// A mark is a reading of the store's clock. Each system of a phase has a reading of
// its own, and changes outside systems get one after all of those. Counting jobs
// would not do: Check adds some, and the readings are in the checksum.

// advanceClock gives the phase's systems their readings.
func (p *phase) advanceClock() {
	st := p.schedule.world.store
	p.clock = st.Clock
	st.Clock += uint64(len(p.systems)) + 1
}

func (sys *System) reading() uint64 { return sys.phase.clock + uint64(sys.place) + 1 }

// track starts keeping marks for the types that the systems' terms ask about. It
// needs a world that refuses other calls.
func (s *Schedule) track() {
	for _, sys := range s.systems {
		for _, t := range sys.selection.recent {
			for _, typ := range t.types {
				sys.world.store.Track(typ)
			}
		}
	}
}

// startMarks records, as the system starts, from when on marks are news to it.
func (sys *System) startMarks() {
	sys.marks = len(sys.selection.recent) > 0 || slices.ContainsFunc(sys.marksAll, (*store.Type).Tracked)
	if len(sys.selection.recent) > 0 {
		sys.since, sys.state.Ran = sys.state.Ran, sys.reading()
	}
}

// forgetRun has a system whose phase failed see the same marks again.
func (sys *System) forgetRun() {
	if len(sys.selection.recent) > 0 && sys.state.Ran == sys.reading() {
		sys.state.Ran = sys.since
	}
}

// eachRun narrows the task to each run of its rows that pass the system's Added
// and Changed terms, marks what the system writes there, and calls visit.
func (t *Task) eachRun(visit func(*Task) bool) bool {
	sys, table, end := t.sys, t.piece.Table, t.to
	for row := t.from; row < end; row++ {
		first := row
		if len(sys.selection.recent) == 0 {
			row = end
		}
		for row < end && sys.isRecent(table, row) {
			row++
		}
		if row == first {
			continue
		}
		for _, typ := range sys.marksAll {
			if marks := table.Marks(typ); marks != nil {
				for i := first; i < row; i++ {
					marks[i].Changed = sys.reading()
				}
			}
		}
		if t.from, t.to, t.seen = first, row, 0; !visit(t) {
			return false
		}
	}
	return true
}

func (sys *System) isRecent(table *store.Table, row int) bool {
	for _, t := range sys.selection.recent {
		recent := false
		for _, typ := range t.types {
			m := &table.Marks(typ)[row]
			recent = recent || m.Added > sys.since || t.kind == termChanged && m.Changed > sys.since
		}
		if !recent {
			return false
		}
	}
	return true
}
