package codec

import "unsafe"

// Sure reports whether copying the type cannot fail, so that it suits [Codec.Overwrite].
// It must be storable, and hold no map, no type that marshals itself but times, and not itself.
func (c *Codec) Sure() bool { return c.sure }

// Overwrite makes the n values at dst, whatever they are, what [Codec.Copy] would
// make of those at src. The type must be [Codec.Sure].
//
// It never writes to a slice that it finds in dst, which others may share. It cuts new ones
// from the arena, without spare capacity. The exception is a field tagged `restore:"in place"`:
// that promises that its array has no other holder, and that no cache goes by its address.
func (c *Codec) Overwrite(dst, src unsafe.Pointer, n int, a *Arena) {
	overwriter{arena: a}.series(dst, span{c.root, src, n}.series())
}

// Replace is [Codec.Overwrite] for one value, which keeps the transient fields that [Codec.Move] does.
func (c *Codec) Replace(dst, src unsafe.Pointer, a *Arena) {
	overwriter{arena: a, keepsTransient: true}.series(dst, span{c.root, src, 1}.series())
}

// An overwriter is one call, on one goroutine. Its casts and offsets come from the node,
// which matches the memory, and it writes pointers only through pointer types.
type overwriter struct {
	arena          *Arena
	keepsTransient bool
}

// series copies to values at dst that lie as those of src do.
func (o overwriter) series(dst unsafe.Pointer, src series) {
	n, to := src.elem, src
	to.base = dst
	switch {
	case src.count == 0 || n.size == 0:
	case n.bitwise:
		to.copyBits(src)
	case n.isTime:
		for i := range src.count {
			*to.ref(i).time() = *src.ref(i).time() // a zone is immutable
		}
	case n.kind == kindString:
		for i := range src.count {
			*(*string)(to.at(i)) = *(*string)(src.at(i))
		}
	case n.kind == kindArray:
		for i := range src.count {
			o.series(to.at(i), span{n.elem, src.at(i), n.len}.series())
		}
	case n.kind == kindStruct:
		o.fields(to, src)
	default: // a slice, since the type is sure
		o.slices(to, src)
	}
}

func (o overwriter) fields(to, src series) {
	for _, f := range src.elem.fields {
		switch {
		case f.size == 0:
		case f.inPlace:
			for i := range src.count {
				o.inPlace(to.field(f).ref(i), (*sliceHeader)(src.field(f).at(i)))
			}
		default:
			o.series(to.field(f).base, src.field(f))
		}
	}
	for _, f := range src.elem.transients {
		for i := 0; i < to.count && !o.keepsTransient; i++ {
			to.field(f).ref(i).value().SetZero()
		}
	}
}

func (o overwriter) slices(to, src series) {
	elem := src.elem.elem
	supply, inner := o.arena.supplyOf(elem), overwriter{arena: o.arena}
	for i := range src.count {
		own, from := (*sliceHeader)(to.at(i)), (*sliceHeader)(src.at(i))
		if from.data == nil {
			*own = sliceHeader{}
			continue
		}
		data := supply.take(from.len, src.count-i)
		*own = sliceHeader{data, from.len, from.len}
		if values := (span{elem, from.data, from.len}); elem.bitwise {
			copy(span{elem, data, from.len}.bytes(), values.bytes())
		} else {
			inner.series(data, values.series())
		}
	}
}

// inPlace copies a slice into the array that is there, if that is large enough.
func (o overwriter) inPlace(to ref, from *sliceHeader) {
	own := (*sliceHeader)(to.at)
	switch {
	case from.data == nil:
		*own = sliceHeader{}
		return
	case own.data == nil || own.cap < from.len:
		room := from.len + min(own.cap, from.len/8) // for a length that has proved to waver
		*own = sliceHeader{to.elem.alloc(room), from.len, room}
	case own.len != from.len && !to.elem.bitwise:
		// What lies beyond a length must neither keep memory alive nor be taken for its owner.
		for i := min(own.len, from.len); i < max(own.len, from.len); i++ {
			ref{to.elem, span{to.elem, own.data, own.cap}.index(i)}.value().SetZero()
		}
	}
	own.len = from.len
	overwriter{arena: o.arena}.series(own.data, span{to.elem, from.data, from.len}.series())
}

// copyBits copies bitwise values.
func (s series) copyBits(src series) {
	switch size := s.elem.size; size {
	case s.stride:
		copy(s.span().bytes(), src.span().bytes())
	case 8:
		copyEach[[8]byte](s, src)
	case 4:
		copyEach[[4]byte](s, src)
	default:
		for i := range s.count {
			copy(span{s.elem, s.at(i), 1}.bytes(), span{s.elem, src.at(i), 1}.bytes())
		}
	}
}

func copyEach[T any](to, src series) {
	for i := range to.count {
		*(*T)(to.at(i)) = *(*T)(src.at(i))
	}
}
