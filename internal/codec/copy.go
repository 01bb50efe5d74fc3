package codec

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// Copy makes the n zeroed values at dst deep copies of those at src, sharing no
// mutable memory with them. Transient fields stay zero, nil stays distinct from
// empty, and a type that marshals itself goes through its methods, but for a time,
// which is assigned. What was shared within src is copied once for each way to it.
//
// Copy fails where [Encoder.Values] would, except over times, and may leave dst partly written.
func (c *Codec) Copy(dst, src unsafe.Pointer, n int) error {
	if n == 0 {
		return nil
	}
	if c.unstorable != nil {
		return c.unstorable
	}
	k := copier{codec: c}
	if err := k.copySpan(dst, span{c.root, src, n}); err != nil {
		return fmt.Errorf("%v: %w", c.root.typ, err)
	}
	return nil
}

// A copier is one call of Copy, on one goroutine. Its casts and offsets come
// from the node, which matches the memory. It writes pointers only through
// pointer types, so that the garbage collector sees them.
type copier struct {
	codec *Codec
	trail trail
	zones zones // if not nil, times come out as they would from a stream
}

func (k *copier) copySpan(dst unsafe.Pointer, src span) error {
	to := span{src.elem, dst, src.count}
	if src.elem.bitwise {
		copy(to.bytes(), src.bytes())
		return nil
	}
	if src.elem.wire == 0 {
		return nil
	}
	for i := range src.count {
		if err := k.copyValue(to.index(i), ref{src.elem, src.index(i)}); err != nil {
			return err
		}
	}
	return nil
}

func (k *copier) copyValue(dst unsafe.Pointer, src ref) error {
	switch {
	case src.bitwise:
		return k.copySpan(dst, span{src.node, src.at, 1})
	case src.isTime && k.zones == nil:
		*ref{src.node, dst}.time() = *src.time() // a zone is immutable
		return nil
	case src.marshals:
		b, err := src.marshal()
		if err != nil {
			return err
		}
		to := ref{src.node, dst}
		if err := to.unmarshal(slices.Clone(b)); err != nil {
			return err
		}
		return k.zones.apply(to, k.zones.name(src))
	}
	switch src.kind {
	case kindString:
		*(*string)(dst) = *(*string)(src.at)
	case kindArray:
		return k.copySpan(dst, span{src.elem, src.at, src.len})
	case kindStruct:
		for _, f := range src.fields {
			if err := k.copyValue(unsafe.Add(dst, f.offset), ref{f.node, unsafe.Add(src.at, f.offset)}); err != nil {
				return err
			}
		}
	default: // a slice or a map, since the type is storable
		if !src.isNil() {
			return k.copyContents(dst, src)
		}
	}
	return nil
}

// copyContents copies a non-nil slice or map.
func (k *copier) copyContents(dst unsafe.Pointer, src ref) error {
	from := k.codec.follow(src)
	if from.count > 0 {
		if err := k.trail.enter(src, from.count); err != nil {
			return err
		}
		defer k.trail.leave()
	}
	if src.kind == kindSlice {
		data := reflect.MakeSlice(src.typ, from.count, from.count).UnsafePointer()
		*(*sliceHeader)(dst) = sliceHeader{data, from.count, from.count}
		return k.copySpan(data, from)
	}
	m, entry := reflect.MakeMapWithSize(src.typ, from.count), reflect.New(src.elem.typ)
	ref{src.node, dst}.value().Set(m)
	for i := range from.count {
		if err := k.copyValue(entry.UnsafePointer(), ref{from.elem, from.index(i)}); err != nil {
			return err
		}
		if !insert(m, entry.Elem()) {
			return errSameKey
		}
	}
	return nil
}

// insert moves entry into the map m, zeroing it for the next use, and reports
// whether the key was new.
func insert(m, entry reflect.Value) bool {
	before := m.Len()
	m.SetMapIndex(entry.Field(0), entry.Field(1))
	entry.SetZero()
	return m.Len() > before
}
