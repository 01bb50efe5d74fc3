package shoal

import (
	"fmt"
	"iter"
	"reflect"
	"slices"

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
// Deferred links resolve after the other commands of their barrier. A link to a
// target that is dead by then cascades or unlinks at once.
//
// A Relation is an immutable value, safe to copy and to share.
type Relation[T any] struct{ relation }

// relation is immutable. Its links are guarded by World.mu, and in a tick only
// change at barriers.
type relation struct {
	holding *holding
	links   *links
}

// NewRelation returns w's relation of type T. It is refused during a tick.
func NewRelation[T any](w *World, onDeath OnDeath) Relation[T] {
	id := holdingID{kind: "relation", typ: reflect.TypeFor[T]()}
	if onDeath > Cascade {
		panic(fmt.Sprintf("shoal: the %v needs shoal.Unlink or shoal.Cascade", id))
	}
	w.mustBeOutsideTick()
	h, l := hold(w, id, derived, func(l *links) { l.OnDeath = onDeath })
	if l.OnDeath != onDeath {
		panic(fmt.Sprintf("shoal: the world has the %v with another OnDeath; declare it the same everywhere", id))
	}
	return Relation[T]{relation{h, l}}
}

// A link is the value of an opLink, or with remove set of an unlink.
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
	w := r.holding.world
	if t, ok := c.(*Task); ok {
		t.mustServe(w)
		t.record(w.linkCommand(t.recorder, source, l))
		return
	}
	w.mustBe(c)
	w.submit(func(rec *recorder) command { return w.linkCommand(rec, source, l) })
}

func (w *World) linkCommand(r *recorder, source Entity, l link) command {
	return command{entity: source, value: keep(r, w.linkKind, &l), action: newAction(opLink, store.Bare)}
}

// Target returns the source's target, if it has one.
func (r Relation[T]) Target(source Entity) (Entity, bool) {
	w := r.holding.world
	w.enter()
	defer w.mu.Unlock()
	return r.links.target(source)
}

// Sources yields the entities that have this target when the loop starts, in
// the order in which they were linked to it.
func (r Relation[T]) Sources(target Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) { slices.Values(r.sources(target))(yield) }
}

func (r relation) sources(target Entity) []Entity {
	w := r.holding.world
	w.enter()
	defer w.mu.Unlock()
	return slices.Collect(r.links.sources(target))
}

// Read declares that the system follows links. They only change at barriers, so
// this makes no system wait.
func (r Relation[T]) Read(sys *System) RelationReader {
	sys.mustSetUp()
	sys.world.mustOwn(r.holding.world, "Relation")
	return RelationReader{r.links}
}

// RelationReader follows links. It is an immutable value, for the body of the
// system that asked for it.
type RelationReader struct{ links *links }

// Target is [Relation.Target].
func (r RelationReader) Target(source Entity) (Entity, bool) { return r.links.target(source) }

// Sources is [Relation.Sources].
func (r RelationReader) Sources(target Entity) iter.Seq[Entity] { return r.links.sources(target) }
