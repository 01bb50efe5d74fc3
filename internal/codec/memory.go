package codec

import (
	"reflect"
	"unsafe"
)

// A ref is a value in memory, mostly a non-nil pointer, slice, map or interface
// that a walk has yet to follow. Walks queue refs instead of recursing into
// them, because a long linked list would overflow the stack. It belongs to one walk.
type ref struct {
	*node
	at unsafe.Pointer
}

// A span is count consecutive values of one type. It belongs to one walk.
type span struct {
	elem  *node
	base  unsafe.Pointer
	count int
}

// An identity is equal for two refs only if they lead to the same data. An
// address is not enough: a struct shares it with its first field, and a slice
// with its prefixes. It belongs to one walk.
type identity struct {
	addr  unsafe.Pointer // not a uintptr, so that the address cannot be reused meanwhile
	node  *node
	count int // of a slice; boxed for an interface
}

const boxed = -1

// sliceHeader is the layout of every slice. It only ever views a caller's memory.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// interfaceHeader is the layout of every interface. It only ever views a
// caller's memory, to compare the words; reflect does the unpacking.
type interfaceHeader struct {
	typ, data unsafe.Pointer
}

// index returns the address of the i'th value, which must exist: a pointer past
// the end of an allocation would mislead the garbage collector.
func (s span) index(i int) unsafe.Pointer {
	return unsafe.Add(s.base, uintptr(i)*s.elem.size)
}

// bytes views the span's memory, to be read only, so that it is hashed in bulk.
func (s span) bytes() []byte {
	return unsafe.Slice((*byte)(s.base), uintptr(s.count)*s.elem.size)
}

// stringBytes views s without a copy, to be read only.
func stringBytes(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

// value returns r as a reflect.Value. Made from an address, it is usable even
// if it lies in an unexported field.
func (r ref) value() reflect.Value {
	return reflect.NewAt(r.typ, r.at).Elem()
}

// isNil reports whether a pointer, slice, map or interface is nil, which for all
// four is so exactly when the first word is.
func (r ref) isNil() bool {
	return *(*unsafe.Pointer)(r.at) == nil
}

// identify returns the identity of what the non-nil r leads to. Each cast is to
// the layout that r's kind vouches for.
func (c *Codec) identify(r ref) identity {
	switch r.kind {
	case kindSlice:
		s := (*sliceHeader)(r.at)
		return identity{s.data, r.node, s.len}
	case kindInterface:
		// Copies of an interface share its box, so boxes alone can form a DAG.
		return identity{(*interfaceHeader)(r.at).data, c.held(r).root, boxed}
	default: // a pointer or a map, which is one too
		return identity{addr: *(*unsafe.Pointer)(r.at), node: r.node}
	}
}

// held returns the Codec for the value in the non-nil interface r.
func (c *Codec) held(r ref) *Codec {
	return c.codecFor(r.value().Elem().Type())
}

// follow returns the values that the non-nil r leads to. The contents of maps and
// interfaces have no address, so they are shallow copies; entries come in any order.
func (c *Codec) follow(r ref) span {
	switch r.kind {
	case kindMap:
		m := r.value()
		entries := reflect.MakeSlice(reflect.SliceOf(r.elem.typ), m.Len(), m.Len())
		for i, it := 0, m.MapRange(); it.Next(); i++ {
			entry := entries.Index(i)
			entry.Field(0).SetIterKey(it)
			entry.Field(1).SetIterValue(it)
		}
		return span{r.elem, entries.UnsafePointer(), entries.Len()}
	case kindInterface:
		held := r.value().Elem()
		box := reflect.New(held.Type())
		box.Elem().Set(held)
		return span{c.codecFor(held.Type()).root, box.UnsafePointer(), 1}
	case kindSlice:
		s := (*sliceHeader)(r.at) // the kind vouches for the layout, here and below
		return span{r.elem, s.data, s.len}
	default:
		return span{r.elem, *(*unsafe.Pointer)(r.at), 1}
	}
}
