package shoal

import (
	"reflect"

	"github.com/shoal-ecs/shoal/internal/store"
)

// Component reads and changes the values of type T in one world. As a [Term] it
// matches the entities that have one. A type of size zero is a tag, and takes
// no storage.
//
// A Component is an immutable value, safe to copy and to share.
type Component[T any] struct {
	world *World
	typ   *store.Type
}

// NewComponent registers T with w, if necessary, and returns its Component. It is safe from any
// goroutine at any time.
func NewComponent[T any](w *World) Component[T] {
	return Component[T]{w, w.store.Component(reflect.TypeFor[T]())}
}

// Spawn makes an entity with this one component.
func (p Component[T]) Spawn(c Commands, v T) Entity { return spawn(p.world, c, p.typ.Kind, &v) }

// Set adds the component to e, or replaces its value.
func (p Component[T]) Set(c Commands, e Entity, v T) { set(p.world, c, p.typ.Kind, e, &v) }

// Remove takes the component from e, if it has it.
func (p Component[T]) Remove(c Commands, e Entity) { p.world.remove(c, p.typ.Kind, e) }

// Get returns a copy of e's value, and whether it has one.
func (p Component[T]) Get(e Entity) (v T, ok bool) {
	sh := p.world.lockToRead(e)
	if sh == nil {
		return v, false
	}
	v, ok = load(store.As[T](sh.Value(e, p.typ)))
	sh.Unlock()
	return v, ok
}

func load[T any](p *T) (v T, ok bool) {
	if p == nil {
		return v, false
	}
	return *p, true
}

// Has reports whether e is alive and has the component.
func (p Component[T]) Has(e Entity) bool {
	a := p.world.archetypeOf(e)
	return a != nil && a.Has(p.typ)
}

// Ref returns a pointer to e's value, or nil if it has none or is not alive. The pointer is valid
// until the next spawn, despawn, addition or removal. Ref takes no lock, so hold a [World.Lock] if
// other goroutines use the world.
func (p Component[T]) Ref(e Entity) *T {
	if p.world.mode.refusing {
		panic(refusal)
	}
	return store.Ref[T](p.typ, e)
}

// Count returns the number of entities that have the component.
func (p Component[T]) Count() int { return p.world.count(p.typ) }

func (w *World) count(typ *store.Type) (total int) {
	w.enter()
	defer w.mu.Unlock()
	for _, sh := range w.store.Shards() {
		sh.Lock()
		for _, t := range sh.Tables() {
			if t.Archetype.Has(typ) {
				total += len(t.Entities)
			}
		}
		sh.Unlock()
	}
	return total
}

// In returns the chunk's values, one for each of its entities, or nil if they
// lack the component.
func (p Component[T]) In(c Chunk) []T {
	p.world.mustOwn(c.world, "Chunk")
	return store.Slice[T](c.table.Column(p.typ), c.from, c.to)
}

// Bit returns the component's bit in a [Mask]. Types get their bits in the
// order in which they are registered with the world.
func (p Component[T]) Bit() int { return p.typ.ID }

// Handle returns a [Handle] to e's component, which can be kept across changes and ticks.
func (p Component[T]) Handle(e Entity) Handle[T] { return Handle[T]{p, e} }

func (p Component[T]) term() term { return plainTerm(p.world, p.typ) }

// Handle points at one component of one entity. Unlike a pointer it can be kept
// across changes and ticks. It is an immutable, comparable value.
type Handle[T any] struct {
	component Component[T]
	entity    Entity
}

// Entity returns the entity that the handle points at.
func (h Handle[T]) Entity() Entity { return h.entity }

// Ref returns a pointer to the component's value, as [Component.Ref] does. It returns nil while the
// entity lacks the component.
func (h Handle[T]) Ref() *T {
	if h.component.world == nil {
		return nil
	}
	return h.component.Ref(h.entity)
}
