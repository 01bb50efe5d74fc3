// Package footprint adds up the memory that the library's own structures hold. It
// follows their fields by reflection, so that no buffer has to count itself.
package footprint

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// Counter counts each byte once, however many slices and pointers lead to it. The
// zero Counter is ready for use. It belongs to one goroutine.
type Counter struct {
	// Skip has the types whose values are counted elsewhere. It must not change.
	Skip []reflect.Type

	shapes map[reflect.Type]*shape
	spans  [][2]uintptr
	seen   map[place]bool
	todo   []value
}

// A shape is what there is to know of a type, so that its values cost no reflection on types.
type shape struct {
	leads  bool // a value can lead to memory that counts
	size   uintptr
	elem   *shape
	fields []field // those that lead on
}

type field struct {
	*shape
	index   int
	shallow bool // a slice whose elements lead only to what is counted elsewhere
}

type value struct {
	reflect.Value
	*shape
}

type place struct {
	address uintptr
	shape   *shape
}

// module starts the path of every package whose structs are looked into. Others are users'.
var module = strings.TrimSuffix(reflect.TypeFor[Counter]().PkgPath(), "/internal/footprint")

// Add counts what v leads to through pointers, slices and the library's structs.
// Nothing may write to that meanwhile. It does not follow maps or interfaces.
func (c *Counter) Add(v reflect.Value) {
	if c.shapes == nil {
		c.shapes = map[reflect.Type]*shape{}
	}
	if c.seen == nil {
		c.seen = map[place]bool{}
	}
	for c.todo = append(c.todo, value{v, c.shapeOf(v.Type())}); len(c.todo) > 0; { // lists are too long for recursion
		next := c.todo[len(c.todo)-1]
		c.todo = c.todo[:len(c.todo)-1]
		c.visit(next.Value, next.shape)
	}
}

// Reset starts from zero again, and keeps only what it has learnt of types.
func (c *Counter) Reset() { c.spans, c.seen, c.todo = nil, nil, nil }

func (c *Counter) visit(v reflect.Value, s *shape) {
	if !s.leads {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if c.claim(v, s, 1) {
			c.todo = append(c.todo, value{v.Elem(), s.elem})
		}
	case reflect.Slice:
		if c.claim(v, s, v.Cap()) {
			c.visitElements(v.Slice(0, v.Cap()), s.elem)
		}
	case reflect.Array:
		c.visitElements(v, s.elem)
	default:
		for _, f := range s.fields {
			if member := v.Field(f.index); f.shallow {
				c.claim(member, f.shape, member.Cap())
			} else {
				c.visit(member, f.shape)
			}
		}
	}
}

func (c *Counter) visitElements(v reflect.Value, elem *shape) {
	for i := range v.Len() {
		c.visit(v.Index(i), elem)
	}
}

// claim counts the n values that v points at, and reports whether to look into them.
func (c *Counter) claim(v reflect.Value, s *shape, n int) bool {
	if n == 0 || v.IsNil() {
		return false
	}
	at := place{v.Pointer(), s}
	c.spans = append(c.spans, [2]uintptr{at.address, at.address + uintptr(n)*s.elem.size})
	if !s.elem.leads || c.seen[at] {
		return false
	}
	c.seen[at] = true
	return true
}

func (c *Counter) shapeOf(t reflect.Type) *shape {
	if s := c.shapes[t]; s != nil {
		return s
	}
	s := &shape{leads: c.leadsOn(t), size: t.Size()}
	c.shapes[t] = s // first, since a type may lead to itself
	switch {
	case !s.leads:
	case t.Kind() != reflect.Struct:
		s.elem = c.shapeOf(t.Elem())
	default:
		for f := range t.Fields() {
			if member := c.shapeOf(f.Type); member.leads {
				s.fields = append(s.fields, field{member, f.Index[0], f.Type.Kind() == reflect.Slice && f.Tag.Get("footprint") == "shallow"})
			}
		}
	}
	return s
}

func (c *Counter) leadsOn(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer:
		return !slices.Contains(c.Skip, t.Elem()) && (t.Elem().Kind() == reflect.Array || isOurs(t.Elem()))
	case reflect.Array:
		return c.leadsOn(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if isOurs(t) && c.leadsOn(f.Type) {
				return true
			}
		}
	default:
	}
	return t.Kind() == reflect.Slice
}

func isOurs(t reflect.Type) bool {
	return t.PkgPath() == module || strings.HasPrefix(t.PkgPath(), module+"/")
}

// Bytes returns the total so far.
func (c *Counter) Bytes() (total int64) {
	slices.SortFunc(c.spans, func(a, b [2]uintptr) int { return cmp.Compare(a[0], b[0]) })
	var end uintptr
	for _, s := range c.spans {
		if s[1] > end {
			total, end = total+int64(s[1]-max(s[0], end)), s[1]
		}
	}
	return total
}
