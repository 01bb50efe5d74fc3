// Package store keeps component values in archetype tables, shard by shard. It
// holds the engine's unsafe code: columns are typed arrays reached through
// untyped pointers, because a bundle's fields are known only by reflection.
package store

import (
	"reflect"
	"unsafe"
)

// Value points at a value whose type the holder knows by other means. The zero
// Value points at nothing. It is a plain pointer, with no synchronisation.
type Value struct{ p unsafe.Pointer }

// ValueOf forgets the type of p.
func ValueOf[T any](p *T) Value { return Value{unsafe.Pointer(p)} }

// ValueAt is ValueOf for a pointer that reflection holds.
func ValueAt(p reflect.Value) Value { return Value{p.UnsafePointer()} }

// As returns v as a *T. The caller vouches for the type.
func As[T any](v Value) *T { return (*T)(v.p) }

// Slice returns rows from to to of the array of T at v, or nil if v is zero.
// It is capped, so that an append cannot reach other rows.
func Slice[T any](v Value, from, to int) []T {
	if v.p == nil {
		return nil
	}
	return unsafe.Slice((*T)(v.p), to)[from:]
}

// Refs returns values as pointers to T, in the same memory: a Value is laid out as
// one pointer. The caller vouches for the type.
func Refs[T any](values []Value) []*T {
	return unsafe.Slice((**T)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// Nil reports whether v points at nothing.
func (v Value) Nil() bool { return v.p == nil }

// layout says how to copy a type. It is immutable.
type layout struct {
	// Go is the type itself.
	Go   reflect.Type
	size uintptr
	// pointers has an entry per word, true where the collector must see a
	// write. It is nil for a type without pointers.
	pointers []bool
}

const wordSize = unsafe.Sizeof(uintptr(0))

func newLayout(t reflect.Type) layout {
	l := layout{Go: t, size: t.Size()}
	l.findPointers(t, 0)
	return l
}

// findPointers marks the pointers of a t at offset, and reports whether it has any.
func (l *layout) findPointers(t reflect.Type, offset uintptr) (found bool) {
	words := uintptr(0)
	switch t.Kind() {
	case reflect.Array:
		for i := range t.Len() {
			if found = l.findPointers(t.Elem(), offset+uintptr(i)*t.Elem().Size()); !found {
				break
			}
		}
	case reflect.Struct:
		for f := range t.Fields() {
			found = l.findPointers(f.Type, offset+f.Offset) || found
		}
	case reflect.Interface:
		words = 2
	case reflect.Pointer, reflect.UnsafePointer, reflect.String, reflect.Slice,
		reflect.Map, reflect.Chan, reflect.Func:
		words = 1
	default:
	}
	for i := range words {
		if l.pointers == nil {
			l.pointers = make([]bool, l.size/wordSize)
		}
		l.pointers[offset/wordSize+i] = true
	}
	return found || words > 0
}

// alloc returns a zeroed array that the collector knows by its real type.
func (l *layout) alloc(n int) unsafe.Pointer {
	return reflect.MakeSlice(reflect.SliceOf(l.Go), n, n).UnsafePointer()
}

// allocColumn is alloc for the column with this number. Large arrays all start
// on a page boundary, so the values of one row would compete for one set of the
// cache. Each column therefore starts a few cache lines into its array.
func (l *layout) allocColumn(n, number int) unsafe.Pointer {
	const page, line = 4096, 64
	if uintptr(n)*l.size < 8*page {
		return l.alloc(n)
	}
	skipped := uintptr(number) * 11 * line % page / l.size
	return unsafe.Add(l.alloc(n+int(skipped)), skipped*l.size) // inside, as n > 0
}

// copy copies n values. Pointers are assigned as pointers, so that the
// collector's write barrier runs; a raw copy could hide one from it.
func (l *layout) copy(dst, src unsafe.Pointer, n int) {
	size := l.size * uintptr(n)
	if l.pointers == nil {
		copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
		return
	}
	for at := uintptr(0); at < size; {
		for _, pointer := range l.pointers {
			if pointer {
				*(*unsafe.Pointer)(unsafe.Add(dst, at)) = *(*unsafe.Pointer)(unsafe.Add(src, at))
			} else {
				*(*uintptr)(unsafe.Add(dst, at)) = *(*uintptr)(unsafe.Add(src, at))
			}
			at += wordSize
		}
	}
}

// forget clears the pointers of n values, so that they keep nothing alive.
func (l *layout) forget(p unsafe.Pointer, n int) {
	if l.pointers == nil {
		return
	}
	for at := uintptr(0); at < l.size*uintptr(n); {
		for _, pointer := range l.pointers {
			if pointer {
				*(*unsafe.Pointer)(unsafe.Add(p, at)) = nil
			}
			at += wordSize
		}
	}
}

// Pointer returns the address, for code that walks the value by its type.
func (v Value) Pointer() unsafe.Pointer { return v.p }
