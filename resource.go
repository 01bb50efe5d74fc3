package shoal

import "reflect"

// Resource is a world's one value of type T, which belongs to no entity.
//
// A Resource is an immutable value, safe to copy and to share. The pointers it
// gives out are plain memory.
type Resource[T any] struct {
	part  *Part
	value *T
}

// NewResource returns w's resource of type T, which starts as the zero value.
func NewResource[T any](w *World) Resource[T] {
	p, value := register(w, partID{kind: "resource", typ: reflect.TypeFor[T]()}, usersOwn, anyValue[T]{})
	return Resource[T]{p, value}
}

// Ref returns a pointer to the value, for use outside a tick.
func (r Resource[T]) Ref() *T {
	r.part.MustBeOutsideTick()
	return r.value
}

// Read declares that the system reads the value, and returns it for the
// system's body, which must not write through the pointer.
func (r Resource[T]) Read(sys *System) *T {
	r.part.Use(sys).Read()
	return r.value
}

// Write declares that the system writes the value, and returns it for the
// system's body, which must be [System.Once], [System.OneAtATime] or [System.Exclusive].
func (r Resource[T]) Write(sys *System) *T {
	r.part.Use(sys).writeInPlace()
	return r.value
}
