package shoal

import (
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal/internal/links"
	"github.com/shoal-ecs/shoal/internal/store"
)

// Links are outside the tables, so a term on them cannot choose tables. It is
// tried on each row of those that the other terms have chosen.

// A linkTerm is a condition on an entity's target. It is immutable.
type linkTerm struct {
	lists     *links.Lists
	target    Entity
	anyTarget bool
	negated   bool
}

// To returns a [Term] that matches the entities that have this target. It is tested on each entity
// that the other terms match, so for a target with few sources [Relation.Sources] is faster.
func (r Relation[T]) To(target Entity) Term { return r.termOf(linkTerm{target: target}) }

func (r Relation[T]) term() term { return r.termOf(linkTerm{anyTarget: true}) }

func (r relation) termOf(l linkTerm) term {
	if r.part == nil {
		return term{}
	}
	l.lists = &r.state.Nodes
	return term{world: r.part.world, links: []linkTerm{l}}
}

func (f *filter) linksHold(e Entity) bool {
	for _, l := range f.links {
		if target, ok := l.lists.Target(e); l.negated == (ok && (l.anyTarget || target == l.target)) {
			return false
		}
	}
	return true
}

// nextRun returns the first run of entities, starting at from or later, that pass
// the terms on links. It is empty if there is none.
func (f *filter) nextRun(entities []Entity, from int) (first, end int) {
	if len(f.links) == 0 {
		return from, len(entities)
	}
	for first = from; first < len(entities) && !f.linksHold(entities[first]); {
		first++
	}
	for end = min(first+1, len(entities)); end < len(entities) && f.linksHold(entities[end]); {
		end++
	}
	return first, end
}

// appendLinked appends the pieces' entities that pass the terms on links.
func (f *filter) appendLinked(to []Entity, pieces []*store.Piece) []Entity {
	for _, p := range pieces {
		for _, e := range p.Entities {
			if f.linksHold(e) {
				to = append(to, e)
			}
		}
	}
	return to
}

// narrow sets the task to each run of its rows that pass the terms on links and
// on marks, and calls visit until that returns false.
func (t *Task) narrow(visit func(*Task) bool) bool {
	sys, entities := t.sys, t.piece.Entities[:t.to]
	for from, to := sys.selection.nextRun(entities, t.from); from < to; from, to = sys.selection.nextRun(entities, to) {
		if t.from, t.to, t.seen = from, to, 0; sys.marks && !t.eachRun(visit) || !sys.marks && !visit(t) {
			return false
		}
	}
	return true
}

// checkRelationTypes is Check's error for a relation's type that is asked for as a component.
// A type may be both, so it goes by whether the type has links, and no table.
func (s *Schedule) checkRelationTypes() error {
	w := s.world
	for _, r := range w.relations.all {
		typ := w.store.Registered(r.part.typ)
		if typ == nil || !slices.ContainsFunc(r.state.Nodes, func(n links.Node) bool { return n.Target != Entity{} }) {
			continue
		}
		if _, hasTable := w.store.UsedTypes()[typ]; hasTable {
			continue
		}
		asker := "a query"
		if i := slices.IndexFunc(s.systems, func(sys *System) bool {
			return slices.Contains(sys.lookups, typ) || slices.Contains(sys.selection.types(), typ) ||
				slices.ContainsFunc(sys.removals, func(r *removalReader) bool { return r.part.typ == typ.Go })
		}); i >= 0 {
			asker = fmt.Sprintf("system %q", s.systems[i].name)
		} else if !typ.Queried.Load() {
			continue
		}
		return fmt.Errorf("shoal: check: %s asks for %v as a component, which no entity has, but it names a relation; "+
			"use the Relation itself as the term, and its Read to follow links", asker, typ.Go)
	}
	return nil
}
