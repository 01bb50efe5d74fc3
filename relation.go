package shoal

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/links"
	"github.com/shoal-ecs/shoal/internal/store"
)

// OnDeath says what becomes of a relation's sources when their target dies.
type OnDeath uint8

const (
	// Unlink leaves them alive, without a target.
	Unlink OnDeath = iota
	// Cascade despawns them too.
	Cascade
)

// Relation links entities: each source has at most one target, and a target any
// number of sources. The type T only names the relation. Links are kept apart
// from components, so they never split tables, and may form cycles.
//
// Deferred links resolve after the other commands of their barrier. If the target is dead by then,
// the relation's [OnDeath] applies to the source at once.
//
// As a [Term] it matches the entities that have a target; see also [Relation.To].
//
// A Relation is an immutable value, safe to copy and to share.
type Relation[T any] struct{ relation }

// relation is immutable. Its links are guarded by World.mu, and in a tick only
// change at barriers.
type relation struct {
	part   *Part
	state  *relationState
	number uint32 // in the order of registration, so it never changes
}

type relationState struct {
	OnDeath OnDeath
	Nodes   links.Lists `restore:"in place"`
}

// relationDefinition is immutable.
type relationDefinition struct{ onDeath OnDeath }

func (d relationDefinition) NewState() *relationState { return &relationState{OnDeath: d.onDeath} }
func (relationDefinition) Trim(s *relationState)      { s.Nodes.Trim() }

func (d relationDefinition) Validate(s *relationState, alive func(Entity) bool) error {
	if s.OnDeath != d.onDeath {
		return errors.New("had the other OnDeath; define it as it was")
	}
	return wellFormed(s.Nodes.Valid(alive))
}

// relations lists the parts that are relations. It is guarded by World.mu.
type relations struct {
	all      []relation // by name
	numbered []relation
	lists    links.Relations
	linkKind *store.Kind // keeps the values of link commands
}

// findRelations brings the list up to date. It is ordered by name, because that
// decides the order of cascades, and the order of registration must not. It needs w.mu.
func (w *World) findRelations() {
	var numbered []relation
	for _, p := range w.parts.all {
		if state, ok := reflect.TypeAssert[*relationState](p.state); ok {
			numbered = append(numbered, relation{p, state, uint32(len(numbered))})
		}
	}
	all := slices.SortedStableFunc(slices.Values(numbered), func(a, b relation) int {
		return cmp.Compare(w.typeNames.stable(a.part), w.typeNames.stable(b.part))
	})
	if slices.Equal(all, w.relations.all) {
		return
	}
	var lists links.Relations
	for i, r := range numbered {
		lists.Numbered = append(lists.Numbered, links.Relation{Lists: &r.state.Nodes, Cascade: r.state.OnDeath == Cascade})
		lists.Ordered = append(lists.Ordered, all[i].number)
	}
	w.relations.all, w.relations.numbered, w.relations.lists = all, numbered, lists
	if w.relations.linkKind == nil {
		w.relations.linkKind = w.store.ValueKind(reflect.TypeFor[links.Change]())
	}
}

// NewRelation returns w's relation of type T. It panics during a tick, except in an exclusive
// system or an observer.
func NewRelation[T any](w *World, onDeath OnDeath) Relation[T] {
	id := partID{kind: "relation", typ: reflect.TypeFor[T]()}
	if onDeath > Cascade {
		panic(fmt.Sprintf("shoal: the %v needs shoal.Unlink or shoal.Cascade", id))
	}
	w.mustBeOutsideTick()
	p, state := register(w, id, savedOnly, relationDefinition{onDeath}) // the digest covers its links one by one
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.findRelations(); state.OnDeath != onDeath {
		panic(fmt.Sprintf("shoal: the world has the %v with another OnDeath; declare it the same everywhere", id))
	}
	return Relation[T]{w.relations.all[slices.IndexFunc(w.relations.all, func(r relation) bool { return r.part == p })]}
}

// A link is what an opLink does to its source.
type link struct {
	relation relation
	target   Entity
	remove   bool
}

// Set makes target the source's target, in place of any other.
func (r Relation[T]) Set(c Commands, source, target Entity) {
	r.change(c, source, link{relation: r.relation, target: target})
}

// Remove takes the source's target away, if it has one.
func (r Relation[T]) Remove(c Commands, source Entity) {
	r.change(c, source, link{relation: r.relation, remove: true})
}

func (r relation) change(c Commands, source Entity, l link) {
	w := r.part.world
	if t, ok := c.(*Task); ok {
		t.mustServe(w)
		t.record(w.linkCommand(t.recorder, source, l))
		return
	}
	w.mustBe(c)
	w.submit(func(rec *recorder) command { return w.linkCommand(rec, source, l) })
}

// linkCommand returns a command that the caller must record, or on an idle world apply.
func (w *World) linkCommand(r *recorder, source Entity, l link) command {
	value := r.arena.Keep(w.relations.linkKind)
	change := store.As[links.Change](value)
	*change = links.Change{Source: source, Target: l.target, Relation: l.relation.number, Remove: l.remove}
	switch own := &w.deferred.journal; {
	case r != own.recorders[0]:
		if r.hand == nil {
			r.hand = w.handOf(r)
		}
		r.hand.Record(r.order, change)
	case w.deferred.locks > 0:
		w.linker(own).Hand(0).Record(r.order, change)
	}
	return command{entity: source, value: value, action: newAction(opLink, store.Bare)}
}

// Target returns the source's target, if it has one.
func (r Relation[T]) Target(source Entity) (Entity, bool) {
	w := r.part.world
	w.enter()
	defer w.mu.Unlock()
	return r.state.Nodes.Target(source)
}

// Sources yields the entities that have this target when the loop starts, in
// the order in which they were linked to it.
func (r Relation[T]) Sources(target Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) { slices.Values(r.sources(target))(yield) }
}

func (r relation) sources(target Entity) []Entity {
	w := r.part.world
	w.enter()
	defer w.mu.Unlock()
	return slices.Collect(r.state.Nodes.Sources(target))
}

// Read declares that the system follows links. Links change only at barriers, so this makes no
// system wait.
func (r Relation[T]) Read(sys *System) RelationReader {
	sys.mustSetUp()
	sys.world.mustOwn(r.part.world, "Relation")
	return RelationReader{&r.state.Nodes}
}

// RelationReader follows links. It is an immutable value, for use only in the body of the system
// that obtained it.
type RelationReader struct{ links *links.Lists }

// Target returns the source's target, if it has one.
func (r RelationReader) Target(source Entity) (Entity, bool) { return r.links.Target(source) }

// Sources yields the entities that have this target, in the order in which they were linked to it.
func (r RelationReader) Sources(target Entity) iter.Seq[Entity] { return r.links.Sources(target) }
