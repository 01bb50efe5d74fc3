package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// Term is a condition on an entity's components, for [World.Query] and [System.Where]. A
// [Component], [Bundle], [Reader] or [Writer] is a term that requires its types, and a [Relation]
// is a term that requires a target. Terms are immutable.
type Term interface{ term() term }

type termKind uint8

const (
	termWith termKind = iota
	termWithout
	termOptional
	termAnyOf
	termAdded
	termChanged
)

type term struct {
	world *World
	kind  termKind
	types []*store.Type
	links []linkTerm
}

func (t term) term() term { return t }

func plainTerm(w *World, types ...*store.Type) term { return term{world: w, types: types} }

// Without matches entities that have none of these components, and match none of these relations.
func Without(components ...Term) Term { return combine("Without", termWithout, components) }

// Optional matches entities with or without these components. In a system it
// lifts the requirement that comes with [Read] and [Write]. A column that a
// chunk lacks is nil.
func Optional(components ...Term) Term { return combine("Optional", termOptional, components) }

// AnyOf matches entities that have at least one of these components. Each of
// them is [Optional].
func AnyOf(components ...Term) Term { return combine("AnyOf", termAnyOf, components) }

func combine(name string, kind termKind, parts []Term) term {
	if len(parts) == 0 {
		panic("shoal: " + name + " needs at least one component")
	}
	combined := term{world: parts[0].term().world, kind: kind}
	for _, part := range parts {
		t := part.term()
		combined.world.mustOwn(t.world, "Term")
		if t.kind != termWith {
			panic("shoal: " + name + " takes components, not other conditions; list conditions side by side")
		}
		combined.types = append(combined.types, t.types...)
		for _, l := range t.links {
			if kind != termWithout {
				panic("shoal: " + name + " takes components, not relations; use a relation alone or in Without, and observe it with OnChange")
			}
			l.negated = true
			combined.links = append(combined.links, l)
		}
	}
	return combined
}

// A filter is terms sorted by kind. It is immutable once in use.
type filter struct {
	with, without, optional []*store.Type
	anyOf                   [][]*store.Type
	recent                  []term // Added and Changed
	links                   []linkTerm
}

// types returns all the types that the terms name.
func (f *filter) types() []*store.Type { return slices.Concat(f.with, f.without, f.optional) }

func (f *filter) add(w *World, terms []Term) {
	for _, given := range terms {
		t := given.term()
		w.mustOwn(t.world, "Term")
		f.links = append(f.links, t.links...)
		switch t.kind {
		case termAdded, termChanged:
			f.recent = append(f.recent, t)
			fallthrough
		case termWith:
			f.with = append(f.with, t.types...)
		case termWithout:
			f.without = append(f.without, t.types...)
		case termAnyOf:
			f.anyOf = append(f.anyOf, t.types)
			fallthrough
		case termOptional:
			f.optional = append(f.optional, t.types...)
		}
	}
}

func (f *filter) matches(a *store.Archetype) bool {
	for _, t := range f.with {
		if !a.Has(t) {
			return false
		}
	}
	for _, choice := range f.anyOf {
		if !slices.ContainsFunc(choice, a.Has) {
			return false
		}
	}
	return !slices.ContainsFunc(f.without, a.Has)
}

// A selection is the tables that a filter matches. Its owner guards it.
type selection struct {
	filter
	store.Selection
}

// refresh lists the matching tables with their columns of these types, and reports
// whether anything has changed. Nothing may change the world beside it.
func (s *selection) refresh(st *store.Store, columns []*store.Type) bool {
	return s.Refresh(st, s.matches, columns)
}
