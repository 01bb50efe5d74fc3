package codec

import "unsafe"

// Move assigns the value at src to dst, shallowly, but leaves dst's transient
// fields as they are, in nested structs and arrays too. A type that marshals
// itself is assigned whole, because its methods and not its tags say what it
// keeps. Move accepts every type.
func (c *Codec) Move(dst, src unsafe.Pointer) { c.root.move(dst, src) }

// move takes its offsets from the node, which matches the memory.
func (n *node) move(dst, src unsafe.Pointer) {
	switch {
	case n.bitwise:
		copy(span{n, dst, 1}.bytes(), span{n, src, 1}.bytes())
	case !n.transient:
		ref{n, dst}.value().Set(ref{n, src}.value())
	case n.kind == kindArray:
		to, from := span{n.elem, dst, n.len}, span{n.elem, src, n.len}
		for i := range n.len {
			n.elem.move(to.index(i), from.index(i))
		}
	default:
		for _, f := range n.fields {
			f.move(unsafe.Add(dst, f.offset), unsafe.Add(src, f.offset))
		}
	}
}
