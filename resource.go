package shoal

import "reflect"

// Resource is a world's one value of type T, which belongs to no entity.
//
// A Resource is an immutable value, safe to copy and to share. The pointers it
// gives out are plain memory.
type Resource[T any] struct {
	holding *holding
	value   *T
}

const resourceKind = "resource"

// NewResource returns w's resource of type T, which starts as the zero value.
func NewResource[T any](w *World) Resource[T] {
	h, value := hold[T](w, holdingID{kind: resourceKind, typ: reflect.TypeFor[T]()}, primary, nil)
	return Resource[T]{h, value}
}

// Ref returns the value, for use outside ticks.
func (r Resource[T]) Ref() *T {
	r.holding.world.mustBeOutsideTick()
	return r.value
}

// Read declares that the system reads the value, and returns it for the
// system's body, which must not write through the pointer.
func (r Resource[T]) Read(sys *System) *T {
	sys.readHolding(r.holding)
	return r.value
}

// Write declares that the system writes the value, and returns it for the
// system's body, which must be [System.Once] or [System.Exclusive].
func (r Resource[T]) Write(sys *System) *T {
	sys.writeHolding(r.holding)
	sys.resources = append(sys.resources, r.holding)
	return r.value
}
