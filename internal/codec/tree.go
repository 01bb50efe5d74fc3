package codec

import (
	"encoding"
	"encoding/binary"
	"reflect"
)

// A kind is the way a type is laid out in memory.
type kind uint8

const (
	kindScalar kind = iota // a bool or a number of 1, 2, 4 or 8 bytes on every architecture
	kindInt                // an int, whose portable form has 8 bytes
	kindUint               // a uint, likewise
	kindString
	kindArray // also a complex number, as two floats
	kindStruct
	kindPointer
	kindSlice
	kindMap
	kindInterface
	kindOpaque // one word that means nothing in another process
)

// A node describes one type. A recursive type leads back to its own node.
// Nodes are read-only once buildTree returns, so goroutines share them freely.
type node struct {
	typ    reflect.Type
	size   uintptr
	elem   *node   // of an array, pointer or slice; for a map, a struct of key and value
	len    int     // of an array
	fields []field // of a struct, without the blank and transient ones
	// transients are the other fields of a struct, if they have a name and a size. Their nodes have only a type.
	transients []field
	kind       kind
	blend      blend // of the value's own memory

	// marshals says that the portable form comes from MarshalBinary. The rest
	// of the node still describes the memory.
	marshals bool
	// isTime says that the memory is a time.Time, and words whether it is the digits of a big number.
	isTime bool
	words  wordKind
	// versioned says, of a root, that some part is either, so that values may need format 2.
	versioned bool
	// recursive says, of a pointer, slice or map, that its elements can hold its own type.
	recursive bool
	// flat says that the type holds only bools and numbers. That is so on
	// every architecture or on none.
	flat bool
	// plain says that the memory is the portable form, byte for byte. That
	// depends on the architecture, so it may choose a path but never a result.
	plain bool
	// bitwise says that copying the memory is a deep copy: the type has no
	// pointers, transient fields or marshalling.
	bitwise bool
	// bools and transient say that the value's own memory has such a part,
	// outside any type that marshals itself.
	bools, transient bool
	// wire is the fewest bytes that a value takes in a stream: the exact number
	// if the type is flat, and zero only if no value takes any.
	wire uint64
}

// A field is part of a struct's node, and read-only like it.
type field struct {
	*node
	step    string // what the field adds to a path, such as ".Inner"
	offset  uintptr
	inPlace bool // see Codec.Overwrite
}

// A builder makes one tree, on one goroutine.
type builder struct {
	nodes map[reflect.Type]*node
	// unlinked holds the pointers, slices and maps that still lack their elem.
	// Only they can close a loop, so putting them off means that no struct or
	// array derives its flags from a half-built node.
	unlinked  []*node
	versioned bool
}

func buildTree(t reflect.Type) *node {
	b := builder{nodes: map[reflect.Type]*node{}}
	root := b.node(t)
	for i := 0; i < len(b.unlinked); i++ {
		n := b.unlinked[i]
		if n.kind == kindMap {
			n.elem = b.entry(n.typ)
		} else {
			n.elem = b.node(n.typ.Elem())
		}
	}
	for _, n := range b.unlinked {
		n.recursive = n.elem.holds(func(part *node) bool { return part == n })
	}
	root.versioned = b.versioned
	return root
}

func (b *builder) node(t reflect.Type) *node {
	if n, ok := b.nodes[t]; ok {
		return n
	}
	n := &node{typ: t, size: t.Size(), wire: 1, blend: blendOf(t.Kind())}
	b.nodes[t] = n

	switch t.Kind() {
	case reflect.Bool, reflect.Float32, reflect.Float64,
		reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		n.kind, n.flat, n.plain = kindScalar, true, n.size == 1 || littleEndian()
		n.bitwise, n.bools, n.wire = true, t.Kind() == reflect.Bool, uint64(n.size)
	case reflect.Int:
		n.kind, n.flat, n.plain = kindInt, true, n.size == 8 && littleEndian()
		n.bitwise, n.wire = true, 8
	case reflect.Uint:
		n.kind, n.flat, n.plain = kindUint, true, n.size == 8 && littleEndian()
		n.bitwise, n.wire = true, 8
	case reflect.Complex64:
		b.fillArray(n, reflect.TypeFor[float32](), 2)
	case reflect.Complex128:
		b.fillArray(n, reflect.TypeFor[float64](), 2)
	case reflect.String:
		n.kind = kindString
	case reflect.Array:
		b.fillArray(n, t.Elem(), t.Len())
	case reflect.Struct:
		b.fillStruct(n)
	case reflect.Pointer:
		n.kind, b.unlinked = kindPointer, append(b.unlinked, n)
	case reflect.Slice:
		n.kind, b.unlinked = kindSlice, append(b.unlinked, n)
	case reflect.Map:
		n.kind, b.unlinked = kindMap, append(b.unlinked, n)
	case reflect.Interface:
		n.kind = kindInterface
	default:
		n.kind = kindOpaque
	}
	if marshalsItself(t) {
		n.marshals, n.flat, n.plain = true, false, false
		n.bitwise, n.bools, n.transient, n.wire = false, false, false, 1
		n.isTime = isTime(t)
		b.versioned = b.versioned || n.isTime
	}
	return n
}

func (b *builder) fillArray(n *node, elem reflect.Type, length int) {
	n.kind, n.elem, n.len = kindArray, b.node(elem), length
	n.flat, n.plain, n.blend = n.elem.flat, n.elem.plain, n.elem.blend
	n.bitwise, n.bools, n.transient = n.elem.bitwise || length == 0, n.elem.bools, n.elem.transient
	n.wire = uint64(length) * n.elem.wire
}

func (b *builder) fillStruct(n *node) {
	n.kind, n.flat, n.plain = kindStruct, true, true
	n.bitwise, n.wire = true, 0
	var covered uintptr
	for f := range n.typ.Fields() {
		if leftOut(f) {
			blank := f.Name == "_"
			n.transient = n.transient || !blank
			n.bitwise = n.bitwise && blank && b.node(f.Type).bitwise
			if !blank && f.Type.Size() > 0 {
				n.transients = append(n.transients, field{node: &node{typ: f.Type}, offset: f.Offset})
			}
			continue
		}
		part := b.fieldNode(f)
		inPlace := part.kind == kindSlice && f.Tag.Get("restore") == "in place"
		n.fields = append(n.fields, field{node: part, step: "." + f.Name, offset: f.Offset, inPlace: inPlace})
		n.flat = n.flat && part.flat
		n.plain = n.plain && part.plain
		n.bitwise = n.bitwise && part.bitwise
		n.blend |= part.blend
		n.bools = n.bools || part.bools
		n.transient = n.transient || part.transient
		n.wire += part.wire
		covered += part.size
	}
	n.plain = n.plain && covered == n.size
}

// entry returns the node for one entry of the map type t. It stays out of
// b.nodes because its fields have path steps of their own.
func (b *builder) entry(t reflect.Type) *node {
	pair := reflect.StructOf([]reflect.StructField{
		{Name: "Key", Type: t.Key()},
		{Name: "Value", Type: t.Elem()},
	})
	n := &node{typ: pair, size: pair.Size()}
	b.fillStruct(n)
	n.fields[0].step, n.fields[1].step = "[key]", "[]"
	return n
}

// fieldNode gives digits a node of their own, since their type does not tell which kind they are.
func (b *builder) fieldNode(f reflect.StructField) *node {
	words := wordsIn(f)
	if words == notWords {
		return b.node(f.Type)
	}
	n := &node{typ: f.Type, size: f.Type.Size(), kind: kindSlice, wire: 1, words: words}
	b.unlinked, b.versioned = append(b.unlinked, n), true
	return n
}

func leftOut(f reflect.StructField) bool {
	return f.Name == "_" || f.Tag.Get("shoal") == "-"
}

// marshalsItself reports whether t has binary marshalling methods that can be
// trusted to cover all of it. Reflection cannot tell a promoted method from a
// declared one, so a struct that could have inherited either method counts only
// if the embedded value, which must not be a nilable pointer, is all it holds.
func marshalsItself(t reflect.Type) bool {
	marshaler := reflect.TypeFor[encoding.BinaryMarshaler]()
	unmarshaler := reflect.TypeFor[encoding.BinaryUnmarshaler]()
	if p := reflect.PointerTo(t); !p.Implements(marshaler) || !p.Implements(unmarshaler) {
		return false
	}
	if t.Kind() != reflect.Struct {
		return true
	}
	for f := range t.Fields() {
		if !f.Anonymous {
			continue
		}
		for _, donor := range []reflect.Type{f.Type, reflect.PointerTo(f.Type)} {
			if donor.Implements(marshaler) || donor.Implements(unmarshaler) {
				return t.NumField() == 1 && !leftOut(f) && marshalsItself(f.Type)
			}
		}
	}
	return true
}

func littleEndian() bool {
	return binary.NativeEndian.Uint16([]byte{1, 0}) == 1
}
