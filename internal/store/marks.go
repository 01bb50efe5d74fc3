package store

import (
	"reflect"

	"github.com/shoal-ecs/shoal/entity"
)

// Mark says when an entity gained a component, and when its value may last have
// been written, as readings of [Store.Clock]. The marks of a tracked type are a
// column like any other, so they move with their rows.
type Mark struct{ Added, Changed uint64 }

// A stamp is a column of marks that an edge writes.
type stamp struct {
	to    *column
	added bool
}

// Tracked reports whether the type has marks.
func (t *Type) Tracked() bool { return t.tracked }

// Track gives a type marks, if it has none; its present values count as just
// added. Nothing else may use the store meanwhile, but to register types.
func (s *Store) Track(typ *Type) {
	if typ.Tracked() {
		return
	}
	if typ.marks != nil {
		s.renewMarks(typ)
	}
	s.adoptMarks(typ)
}

// adoptMarks is Track for a caller who will fill in the marks.
func (s *Store) adoptMarks(typ *Type) {
	if typ.tracked = true; typ.marks != nil {
		return
	}
	typ.marks = &Type{layout: newLayout(reflect.TypeFor[Mark]()), ID: -1}
	for _, sh := range s.Shards() {
		sh.tables[0].forgetEdges()
		for _, t := range sh.order {
			t.forgetEdges() // they point into the old columns
			if !t.Archetype.Has(typ) {
				continue
			}
			t.addColumn(typ.marks)
			if cap(t.Entities) > 0 {
				t.columns[len(t.columns)-1].markAll(t)
			}
		}
	}
}

// untrackAll is for a store that is about to become like another, which may not have
// begun to track a type. The columns of marks stay, unseen, so that Track need not allocate.
func (s *Store) untrackAll() {
	for _, t := range s.Types() {
		t.tracked = false
	}
}

// renewMarks has all values of a type that was tracked before count as just added.
func (s *Store) renewMarks(typ *Type) {
	for _, sh := range s.Shards() {
		for _, t := range sh.order {
			if i := t.find(typ.marks); i >= 0 {
				stamp{&t.columns[i], true}.apply(0, len(t.Entities), s.Clock)
			}
		}
	}
}

// markAll gives t's column of marks its array, with every value just added.
func (c *column) markAll(t *Table) {
	c.base = c.typ.alloc(cap(t.Entities))
	stamp{c, true}.apply(0, len(t.Entities), t.shard.store.Clock)
}

// Marks returns the marks of a type's values, or nil if there are none.
func (t *Table) Marks(typ *Type) []Mark {
	if i := t.find(typ.marks); i >= 0 && typ.tracked {
		return Slice[Mark](Value{t.columns[i].base}, 0, len(t.Entities))
	}
	return nil
}

func (s stamp) apply(first, n int, now uint64) {
	marks := Slice[Mark](Value{s.to.base}, first, first+n)
	for i := range marks {
		if marks[i].Changed = now; s.added {
			marks[i].Added = now
		}
	}
}

// Touch marks e's value of a type as changed, and reports whether it has one.
func (sh *Shard) Touch(e entity.ID, typ *Type) bool {
	t, row := sh.Find(e)
	if t == nil || !t.Archetype.Has(typ) {
		return false
	}
	if marks := t.Marks(typ); marks != nil {
		marks[row].Changed = sh.store.Clock
	}
	sh.Changes++
	return true
}
