package shoal

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/links"
	"github.com/shoal-ecs/shoal/internal/store"
)

// Difference is one thing in which two worlds differ; see [Diff]. It is a plain, comparable value.
type Difference struct {
	// Entity is the entity that differs, or zero for state that belongs to no entity.
	Entity Entity
	// Kind says what differs. With an entity it is "entity", "component", "name", "relation" for
	// its target, or "sources" for the order of the sources that it has in both worlds. Without an
	// entity it is "resource", the kind of a [Part] such as "grid", "seed", "tick" or "limit", or
	// one of the kinds of bookkeeping that [Diff] lists.
	Kind string
	// Type is the type of the component, relation or resource, or else nil.
	Type reflect.Type
	// Name is the name of the part or system, or else "".
	Name string
	// InA and InB say which of the worlds have the thing. If both do, their values differ.
	InA, InB bool
}

// String says what differs, as in "the component main.Health of E-00000002:00001 is only in b".
func (d Difference) String() string {
	what := d.what()
	if d.Entity != (Entity{}) {
		what += " of " + d.Entity.String()
	}
	switch {
	case d.InA && d.InB:
		return what + " differs"
	case d.InA:
		return what + " is only in a"
	default:
		return what + " is only in b"
	}
}

// what is String without the entity and the verb.
func (d Difference) what() string {
	switch {
	case d.Type != nil && d.Kind == "sources":
		return fmt.Sprintf("the order of the %v sources", d.Type)
	case d.Type != nil:
		return fmt.Sprintf("the %s %v", d.Kind, d.Type)
	case d.Name != "":
		return fmt.Sprintf("the %s %q", d.Kind, d.Name)
	case d.Kind == "entity":
		return existence
	case d.Kind == "order":
		return "the order of iteration"
	case d.Kind == "handles":
		return "the supply of handles"
	}
	return "the " + d.Kind
}

// Diff lists what differs between two worlds, to find where they diverged or what to send to a
// peer. An entity that only one world has is listed with all its components, its name and its
// targets. Two values are equal if [World.Digest] treats them as equal, or if their memory is
// identical. If Digest refuses a value and its memory differs, Diff returns an error. A world that
// lacks a part is treated as having a new one.
//
// Entities come first, by index and then generation. One entity's differences are sorted by kind,
// in the order that [Difference.Kind] lists, and then by the name of the type. The other state
// follows, by kind and name.
//
// If nothing else differs but the seed, tick or limit, Diff also lists the bookkeeping that decides
// the future: the "order" of iteration, the "handles" of later spawns, a component's "marking" for
// [Added] and [Changed], and what the world remembers of a "system". So worlds without any
// difference have the same future.
//
// Diff can be called whenever [World.Digest] can. Other calls on either world wait for it.
func Diff(a, b *World) (found []Difference, err error) {
	err = aloneTogether(a, b, func() error {
		found, err = diff(a, b)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("shoal: Diff: %w", err)
	}
	return found, nil
}

// aloneTogether is alone for two worlds.
func aloneTogether(a, b *World, f func() error) error {
	if a == b {
		return a.alone(f)
	}
	first, second := inLockOrder(a, b)
	return first.alone(func() error { return second.alone(f) })
}

// A differ is one call of Diff, on worlds that are left alone.
type differ struct {
	a, b  *World
	found []Difference
}

func diff(a, b *World) ([]Difference, error) {
	values, err := store.Compare(a.store, b.store, &a.team)
	if err != nil {
		return nil, err
	}
	d := differ{a, b, slices.Grow([]Difference(nil), len(values))}
	for _, v := range values {
		kind := "component"
		if v.Type == nil {
			kind = "entity"
		}
		d.found = append(d.found, Difference{Entity: v.Entity, Kind: kind, Type: v.Type, InA: v.InA, InB: v.InB})
	}
	eachPair(a.names.of, b.names.of, func(e Entity, ours, theirs string) {
		if ours != theirs {
			d.found = append(d.found, Difference{Entity: e, Kind: "name", InA: ours != "", InB: theirs != ""})
		}
	})
	if err := d.parts(); err != nil {
		return nil, err
	}
	if len(d.found) == 0 {
		d.bookkeeping()
	}
	d.note(a.seed != b.seed, Difference{Kind: "seed"})
	d.note(a.Tick() != b.Tick(), Difference{Kind: "tick"})
	d.note(a.census.limit != b.census.limit, Difference{Kind: "limit"})
	d.sort()
	return d.found, nil
}

// eachPair visits the keys of both maps in any order, with the zero value where one lacks the key.
func eachPair[K comparable, V any](a, b map[K]V, visit func(key K, ours, theirs V)) {
	for key, ours := range a {
		visit(key, ours, b[key])
	}
	for key, theirs := range b {
		if ours, visited := a[key]; !visited {
			visit(key, ours, theirs)
		}
	}
}

// note lists something that both worlds have, if it differs.
func (d *differ) note(differs bool, what Difference) {
	if differs {
		what.InA, what.InB = true, true
		d.found = append(d.found, what)
	}
}

func (d *differ) parts() error {
	for _, p := range d.a.parts.all {
		if err := d.part(p, p, d.b.parts.byID[p.partID]); err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
	}
	for _, p := range d.b.parts.all {
		if d.a.parts.byID[p.partID] != nil {
			continue
		}
		if err := d.part(p, nil, p); err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
	}
	return nil
}

// part compares two parts like p, of which one may be nil.
func (d *differ) part(p, inA, inB *Part) error {
	if p.keeping == temporary {
		return nil
	}
	stateOf := func(held *Part) reflect.Value {
		if held == nil {
			return *p.definition.NewState()
		}
		return held.state
	}
	ours, theirs := stateOf(inA), stateOf(inB)
	same := ours.Type() == theirs.Type()
	if r, isRelation := reflect.TypeAssert[*relationState](ours); isRelation {
		other, _ := reflect.TypeAssert[*relationState](theirs)
		same = r.OnDeath == other.OnDeath
		links.Compare(r.Nodes, other.Nodes, func(source Entity, inA, inB bool) {
			d.found = append(d.found, Difference{Entity: source, Kind: p.kind, Type: p.typ, InA: inA, InB: inB})
		}, func(target Entity) { d.note(true, Difference{Entity: target, Kind: "sources", Type: p.typ}) })
	} else if same {
		var err error
		// What is only saved may be such as a reduction to a func, which Digest does not refuse.
		if same, err = store.Same(p.codec(), store.ValueAt(ours), store.ValueAt(theirs)); err != nil && p.keeping != savedOnly {
			return err
		}
	}
	if !same {
		d.found = append(d.found, Difference{Kind: p.kind, Type: p.typ, Name: p.name, InA: inA != nil, InB: inB != nil})
	}
	return nil
}

func (d *differ) bookkeeping() {
	k := store.CompareBookkeeping(d.a.store, d.b.store)
	d.note(k.Order, Difference{Kind: "order"})
	d.note(k.Handles, Difference{Kind: "handles"})
	for _, t := range k.Marks {
		d.note(true, Difference{Kind: "marking", Type: t})
	}
	eachPair(d.a.schedules.systems, d.b.schedules.systems, func(name string, ours, theirs *systemState) {
		var none systemState
		d.note(*cmp.Or(ours, &none) != *cmp.Or(theirs, &none), Difference{Kind: "system", Name: name})
	})
}

func (d *differ) sort() {
	names := map[reflect.Type]string{nil: ""}
	nameOf := func(t reflect.Type) string {
		if _, known := names[t]; !known {
			names[t] = codec.TypeName(t) + " " + d.a.typeNames[t] // two local types may have one name
		}
		return names[t]
	}
	kinds := []string{"entity", "component", "name", "relation", "sources"}
	slices.SortFunc(d.found, func(p, q Difference) int {
		switch {
		case p.Entity != q.Entity:
			return compareEntities(p.Entity, q.Entity)
		case p.Kind == q.Kind:
			return cmp.Or(cmp.Compare(nameOf(p.Type), nameOf(q.Type)), cmp.Compare(p.Name, q.Name))
		case p.Entity == Entity{}:
			return cmp.Compare(p.Kind, q.Kind)
		}
		return cmp.Compare(slices.Index(kinds, p.Kind), slices.Index(kinds, q.Kind))
	})
}

// compareEntities orders by index and then generation, with the zero handle last.
func compareEntities(p, q Entity) int {
	return cmp.Or(cmp.Compare(p.Index()-1, q.Index()-1), cmp.Compare(p.Generation(), q.Generation()))
}
