package shoal

import (
	"cmp"
	"fmt"
	"slices"
)

// CopyTree copies root and all its descendants in the relation, as [World.Copy] does, and returns
// the copy of root. If two of those entities are linked, in any relation, so are their copies.
// Children keep their order in this relation. Any other link keeps its target, so the copy of root
// has root's parent.
//
// A deferred CopyTree takes the descendants that root has at the call. A CopyTree on the world that
// would exceed the [Limit] panics before it copies anything.
func (r Relation[T]) CopyTree(c Commands, root Entity) (twin Entity) {
	w := r.part.world
	if t, ok := c.(*Task); ok {
		t.mustServe(w)
		return t.copyFamily(w, r.family(t.recorder, root), t.copyValues, t.record)
	}
	w.mustBe(c)
	w.copying(func(own *recorder) {
		family := r.family(own, root)
		if w.Alive(root) {
			if !w.census.admit(len(family)) {
				panic(fmt.Errorf("shoal: %w", w.census.limitError()))
			}
			w.census.dismiss(len(family)) // each spawn counts itself
		}
		twin = own.copyFamily(w, family, w.copyValues, func(c command) { w.commit(c) })
	})
	return twin
}

// A twinning is an entity and its copy.
type twinning struct{ original, twin Entity }

// family lists root and its descendants, level by level, in the recorder's memory.
func (r relation) family(own *recorder, root Entity) []twinning {
	family := append(own.twinnings[:0], twinning{original: root})
	for i := 0; i < len(family); i++ {
		for child := range r.state.Nodes.Sources(family[i].original) {
			if child != root { // each has one parent, so a cycle can only lead back to there
				family = append(family, twinning{original: child})
			}
		}
	}
	own.twinnings = slices.Grow(family, len(family)) // room for copyFamily's index
	return own.twinnings
}

// copyFamily copies the entities and then their links, and returns the first copy.
func (r *recorder) copyFamily(w *World, family []twinning, copyValues func(Entity) Entity, send func(command)) Entity {
	for i := range family {
		if family[i].twin = copyValues(family[i].original); family[0].twin == (Entity{}) {
			return Entity{}
		}
	}
	byBits := func(t twinning, e Entity) int { return cmp.Compare(t.original.Bits(), e.Bits()) }
	index := append(family[len(family):], family...)
	slices.SortFunc(index, func(a, b twinning) int { return byBits(a, b.original) })
	for _, t := range family {
		w.copyLinks(t.original, func(l link) {
			if i, inside := slices.BinarySearchFunc(index, l.target, byBits); inside {
				l.target = index[i].twin
			}
			send(w.linkCommand(r, t.twin, l))
		})
	}
	return family[0].twin
}
