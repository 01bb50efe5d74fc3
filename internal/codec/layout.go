package codec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Layout describes what is stored of the type, alike on every architecture, as in
//
//	struct{Pos [2]float64; Born marshalled; Kids []^2}
//
// It has field names and kinds, but no type names and no transient fields. ^k
// stands for the type k levels further out. Parts that cannot be stored appear
// as their kind alone.
//
// Types with equal layouts read each other's bytes, except that the format of a
// marshalled part is its methods' own business.
func (c *Codec) Layout() string {
	var b strings.Builder
	c.root.describe(&b, nil)
	return b.String()
}

// Empty reports whether nothing is stored of a value. Unlike the type's size, that
// follows from the layout.
func (c *Codec) Empty() bool { return c.root.wire == 0 }

// describe writes the layout of n, which lies within the types in outer.
func (n *node) describe(b *strings.Builder, outer []*node) {
	if i := slices.Index(outer, n); i >= 0 {
		fmt.Fprintf(b, "^%d", len(outer)-i)
		return
	}
	if n.marshals {
		b.WriteString(marshalled)
		return
	}
	outer = append(outer, n)
	switch n.typ.Kind() {
	case reflect.Array:
		fmt.Fprintf(b, "[%d]", n.len)
		n.elem.describe(b, outer)
	case reflect.Slice:
		b.WriteString("[]")
		n.elem.describe(b, outer)
	case reflect.Map:
		b.WriteString("map[")
		n.elem.fields[0].describe(b, outer)
		b.WriteString("]")
		n.elem.fields[1].describe(b, outer)
	case reflect.Struct:
		b.WriteString("struct{")
		for i, f := range n.fields {
			if i > 0 {
				b.WriteString("; ")
			}
			b.WriteString(strings.TrimPrefix(f.step, ".") + " ")
			f.describe(b, outer)
		}
		b.WriteString("}")
	default:
		b.WriteString(n.typ.Kind().String())
	}
}
