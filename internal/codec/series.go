package codec

import "unsafe"

// A series is count values of one type, stride bytes apart: a column, or one field of
// each of its values. Going field by field spares walking the tree for each value.
// It belongs to one walk; its offsets come from the node, which matches the memory.
type series struct {
	elem   *node
	base   unsafe.Pointer
	count  int
	stride uintptr
}

func (s span) series() series { return series{s.elem, s.base, s.count, s.elem.size} }

// span is for a series without gaps.
func (s series) span() span { return span{s.elem, s.base, s.count} }

func (s series) at(i int) unsafe.Pointer { return unsafe.Add(s.base, uintptr(i)*s.stride) }

func (s series) ref(i int) ref { return ref{s.elem, s.at(i)} }

func (s series) field(f field) series {
	return series{f.node, unsafe.Add(s.base, f.offset), s.count, s.stride}
}

// from returns at most count values, from the i'th on, which must exist.
func (s series) from(i, count int) series {
	return series{s.elem, s.at(i), min(count, s.count-i), s.stride}
}
