package shoal

import (
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/internal/store"
)

// Bundle changes several components in one step. T is a struct, and each of its fields is a
// component. As a [Term] it matches the entities that have all of them.
//
// A Bundle is an immutable value, safe to copy and to share.
type Bundle[T any] struct {
	world *World
	kind  *store.Kind
}

// NewBundle registers the types of T's fields with w, and returns T's Bundle. It panics unless the
// fields have distinct, declared types. It is safe from any goroutine at any time.
func NewBundle[T any](w *World) Bundle[T] {
	t := reflect.TypeFor[T]()
	mustBeBundle(t)
	return Bundle[T]{w, w.store.Bundle(t)}
}

func mustBeBundle(t reflect.Type) {
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		panic(fmt.Sprintf("shoal: %v is no bundle, which is a struct with a field per component; "+
			"for one component use NewComponent[%v]", t, t))
	}
	for i := range t.NumField() {
		f := t.Field(i)
		if f.Type.PkgPath() == "" {
			panic(fmt.Sprintf("shoal: %v is no bundle: its field %s is a plain %v; for one component use "+
				"NewComponent[%v], or else declare a type for each field", t, f.Name, f.Type, t))
		}
		for j := range i {
			if t.Field(j).Type == f.Type {
				panic(fmt.Sprintf("shoal: %v is no bundle: its fields %s and %s are both %v, and an entity has one "+
					"of each type; for one component use NewComponent[%v], or else declare a type for each field",
					t, t.Field(j).Name, f.Name, f.Type, t))
			}
		}
	}
}

// Spawn makes an entity with the bundle's components.
func (b Bundle[T]) Spawn(c Commands, v T) Entity { return spawn(b.world, c, b.kind, &v) }

// Set adds the bundle's components to e, or replaces their values.
func (b Bundle[T]) Set(c Commands, e Entity, v T) { set(b.world, c, b.kind, e, &v) }

// Remove removes from e whichever of the bundle's components it has.
func (b Bundle[T]) Remove(c Commands, e Entity) { b.world.remove(c, b.kind, e) }

func (b Bundle[T]) term() term {
	if b.kind == nil {
		return term{}
	}
	return plainTerm(b.world, b.kind.Types...)
}
