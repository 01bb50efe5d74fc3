package shoal

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/store"
)

// Dynamic is a [Component] whose type is known only at run time, for tools and
// script bindings. It is a [Term] too, and an immutable value, safe to copy and to share.
type Dynamic struct {
	world *World
	typ   *store.Type
}

// NewDynamic registers the type t with w as a component, as [NewComponent] does, and returns its
// Dynamic.
func NewDynamic(w *World, t reflect.Type) Dynamic {
	if t == nil {
		panic("shoal: NewDynamic needs a type, not nil")
	}
	return Dynamic{w, w.store.Component(t)}
}

// Components returns e's components, sorted by the names of their types. It
// returns none if e is not alive.
func (w *World) Components(e Entity) []Dynamic {
	var all []Dynamic
	if a := w.archetypeOf(e); a != nil {
		for _, typ := range a.Types {
			all = append(all, Dynamic{w, typ})
		}
	}
	slices.SortStableFunc(all, func(a, b Dynamic) int {
		return cmp.Compare(codec.TypeName(a.typ.Go), codec.TypeName(b.typ.Go))
	})
	return all
}

// Type returns the component's type.
func (d Dynamic) Type() reflect.Type { return d.typ.Go }

// Get returns a copy of e's value, and whether it has one. The copy is
// addressable, so that it can be edited and set.
func (d Dynamic) Get(e Entity) (reflect.Value, bool) {
	sh := d.world.lockToRead(e)
	if sh == nil {
		return reflect.Value{}, false
	}
	defer sh.Unlock()
	at := sh.Value(e, d.typ)
	if at.Nil() {
		return reflect.Value{}, false
	}
	v := reflect.New(d.typ.Go).Elem()
	v.Set(reflect.NewAt(d.typ.Go, at.Pointer()).Elem())
	return v, true
}

// Set adds the component to e, or replaces its value. It panics unless v can be assigned to the
// component's type.
func (d Dynamic) Set(c Commands, e Entity, v reflect.Value) {
	if !v.IsValid() || !v.Type().AssignableTo(d.typ.Go) {
		panic(fmt.Sprintf("shoal: setting %v from %s; pass a value of that type", d.typ.Go, v.String()))
	}
	kept := reflect.New(d.typ.Go)
	kept.Elem().Set(v)
	d.world.send(c, command{entity: e, value: store.ValueAt(kept), action: newAction(opSet, d.typ.Kind.ID)})
}

// Remove takes the component from e, if it has it.
func (d Dynamic) Remove(c Commands, e Entity) { d.world.remove(c, d.typ.Kind, e) }

func (d Dynamic) term() term { return plainTerm(d.world, d.typ) }
