package shoal

import (
	"fmt"
	"slices"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/internal/store"
)

// observers is who hears of a world's changes. It is guarded by World.mu.
type observers struct {
	all       []*observer // of entities and components
	ofLinks   []*observer
	strict    func(error) // see Strict; immutable
	callbacks callbacks
}

// An observer is immutable, but for cancelled.
type observer struct {
	name      string
	gains     bool        // watches spawns and additions, not despawns and removals
	typ       *store.Type // nil to watch the entity itself
	relation  uint32      // its number, if it observes links
	keep      func(store.Value) store.Value
	call      func(Entity, store.Value)
	cancelled atomic.Bool
}

func (o *observer) String() string {
	if o == nil {
		return "the Strict report"
	}
	return fmt.Sprintf("observer %q", o.name)
}

// OnSpawn adds an observer that is called for each entity that is spawned, until cancel is called.
// The name is for error messages.
//
// Observers run one at a time, after the changes have applied. The calls follow the fixed order of
// the changes, with cascades last. Observers of the same change run in the order in which they were
// added. They may use the world as code outside a tick does, and their changes apply before the
// barrier ends.
//
// If observers keep triggering each other, the world panics and names the observer: at a depth of
// 10,000, or after about a million calls if the chain branches. Any panic in an observer drops the
// pending calls. At a barrier, it ends the Run with an error naming the observer.
//
// In an idle world with observers, changes from several goroutines apply one at a time, and one
// goroutine may call the observers for another's changes.
func (w *World) OnSpawn(name string, observe func(e Entity)) (cancel func()) {
	return w.observe(&observer{name: name, gains: true, call: func(e Entity, _ store.Value) { observe(e) }})
}

// OnDespawn adds an observer that is called for each entity that dies. The entity is dead by then:
// use [Component.OnRemove] for its values, and [Relation.LastTarget] for its targets.
// [World.OnSpawn] gives the rules for observers.
func (w *World) OnDespawn(name string, observe func(e Entity)) (cancel func()) {
	return w.observe(&observer{name: name, call: func(e Entity, _ store.Value) { observe(e) }})
}

// OnAdd adds an observer that is called for each entity that gains the component, including by a
// spawn, with the new value. Replacing a value does not call it. [World.OnSpawn] gives the rules
// for observers.
func (p Component[T]) OnAdd(name string, observe func(e Entity, v T)) (cancel func()) {
	return p.observe(name, true, observe)
}

// OnRemove adds an observer that is called for each entity that loses the component, including by
// its death, with the old value. [World.OnSpawn] gives the rules for observers.
func (p Component[T]) OnRemove(name string, observe func(e Entity, old T)) (cancel func()) {
	return p.observe(name, false, observe)
}

func (p Component[T]) observe(name string, gains bool, observe func(Entity, T)) (cancel func()) {
	return p.world.observe(&observer{
		name: name, gains: gains, typ: p.typ,
		keep: func(v store.Value) store.Value { return store.ValueOf(new(*store.As[T](v))) },
		call: func(e Entity, v store.Value) { observe(e, *store.As[T](v)) },
	})
}

func (w *World) observe(o *observer) (cancel func()) { return w.observeIn(&w.observers.all, o) }

func (w *World) observeIn(list *[]*observer, o *observer) (cancel func()) {
	edit := func(f func()) {
		w.enter()
		defer w.mu.Unlock()
		f()
		w.restMode()
	}
	edit(func() { *list = append(*list, o) })
	return func() {
		edit(func() {
			o.cancelled.Store(true)
			*list = slices.DeleteFunc(*list, func(other *observer) bool { return other == o })
		})
	}
}

// observeLosses lists for observers what a command is about to take from its entity, while the
// values are still there. It returns the entity's archetype, or nil if it is dead.
func (r *recorder) observeLosses(w *World, sh *store.Shard, order uint64, c *command) *store.Archetype {
	t, _ := sh.Find(c.entity)
	if t == nil {
		return nil
	}
	dies := c.action.op() == opDespawn
	if dies || c.action.op() == opRemove {
		removed := w.store.Kind(c.action.kind()).Types
		for _, o := range w.observers.all {
			if !o.gains && (o.typ == nil || t.Archetype.Has(o.typ)) && (dies || slices.Contains(removed, o.typ)) {
				r.observeEvent(sh, o, order, c)
			}
		}
	}
	return t.Archetype
}

// observeGains lists for observers what a command has given to an entity that had this archetype.
func (r *recorder) observeGains(w *World, sh *store.Shard, order uint64, c *command, had *store.Archetype) {
	t, _ := sh.Find(c.entity)
	if t == nil || t.Archetype == had {
		return
	}
	for _, o := range w.observers.all {
		if o.gains && (o.typ == nil || t.Archetype.Has(o.typ)) && (had == nil || o.typ != nil && !had.Has(o.typ)) {
			r.observeEvent(sh, o, order, c)
		}
	}
}

func (r *recorder) observeEvent(sh *store.Shard, o *observer, order uint64, c *command) {
	n := r.followUp(order, c)
	if n.observer = o; o.typ != nil {
		n.value = o.keep(sh.Value(c.entity, o.typ))
	}
}
