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
	// Skip has the types whose values are counted elsewhere.
	Skip []reflect.Type

	spans [][2]uintptr
	seen  map[place]bool
	leads map[reflect.Type]bool
	todo  []reflect.Value
}

type place struct {
	address uintptr
	typ     reflect.Type
}

// module starts the path of every package whose structs are looked into. Others are users'.
var module = strings.TrimSuffix(reflect.TypeFor[Counter]().PkgPath(), "/internal/footprint")

// Add counts what v leads to through pointers, slices and the library's structs.
// Nothing may write to that meanwhile. It does not follow maps or interfaces.
func (c *Counter) Add(v reflect.Value) {
	if c.seen == nil {
		c.seen, c.leads = map[place]bool{}, map[reflect.Type]bool{}
	}
	for c.todo = append(c.todo, v); len(c.todo) > 0; { // lists are too long for recursion
		v, c.todo = c.todo[len(c.todo)-1], c.todo[:len(c.todo)-1]
		c.visit(v)
	}
}

func (c *Counter) visit(v reflect.Value) {
	if !c.leadsOn(v.Type()) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if c.claim(v, 1) {
			c.todo = append(c.todo, v.Elem())
		}
	case reflect.Slice:
		if c.claim(v, v.Cap()) {
			c.visitElements(v.Slice(0, v.Cap()))
		}
	case reflect.Array:
		c.visitElements(v)
	default:
		for i := range v.NumField() {
			if f := v.Field(i); f.Kind() == reflect.Slice && v.Type().Field(i).Tag.Get("footprint") == "shallow" {
				c.claim(f, f.Cap())
			} else {
				c.visit(f)
			}
		}
	}
}

func (c *Counter) visitElements(v reflect.Value) {
	if c.leadsOn(v.Type().Elem()) {
		for i := range v.Len() {
			c.visit(v.Index(i))
		}
	}
}

// claim counts the n values that v points at, and reports whether to look into them.
func (c *Counter) claim(v reflect.Value, n int) bool {
	at := place{v.Pointer(), v.Type()}
	if at.address == 0 || n == 0 {
		return false
	}
	c.spans = append(c.spans, [2]uintptr{at.address, at.address + uintptr(n)*v.Type().Elem().Size()})
	if !c.leadsOn(v.Type().Elem()) || c.seen[at] {
		return false
	}
	c.seen[at] = true
	return true
}

// leadsOn reports whether a value of a type can lead to memory that counts.
func (c *Counter) leadsOn(t reflect.Type) bool {
	leads, known := c.leads[t]
	if known {
		return leads
	}
	switch t.Kind() {
	case reflect.Pointer:
		leads = !slices.Contains(c.Skip, t.Elem()) && (t.Elem().Kind() == reflect.Array || isOurs(t.Elem()))
	case reflect.Slice:
		leads = true
	case reflect.Array:
		leads = c.leadsOn(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			leads = leads || isOurs(t) && c.leadsOn(f.Type)
		}
	default:
	}
	c.leads[t] = leads
	return leads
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
