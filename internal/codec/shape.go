package codec

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// maxNesting bounds the recursion over a layout, which comes from a file.
const maxNesting = 200

// A shape is a parsed layout: all that is known of a type that the program may
// no longer have. It is read-only once parsed.
type shape struct {
	text      string
	kind      reflect.Kind // Invalid for what is marshalled or cannot be stored
	len       int          // of an array
	key, elem *shape
	names     []string // of a struct's fields
	fields    []*shape
	empty     bool // values take no bytes
}

const marshalled = "marshalled"

// A shapeParser reads one layout, on one goroutine.
type shapeParser struct {
	rest  string
	outer []*shape
	bad   bool
}

func parseLayout(layout string) (*shape, error) {
	p := shapeParser{rest: layout}
	if s := p.shape(); !p.bad && p.rest == "" {
		return s, nil
	}
	return nil, fmt.Errorf("the layout %q is %w, or nests over %d deep", clip(layout), errMalformed, maxNesting)
}

func (p *shapeParser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *shapeParser) expect(prefix string) { p.bad = !p.take(prefix) || p.bad }

func (p *shapeParser) word() (word string) {
	end := strings.IndexAny(p.rest, " ;]}")
	if end < 0 {
		end = len(p.rest)
	}
	word, p.rest, p.bad = p.rest[:end], p.rest[end:], p.bad || end == 0
	return word
}

func (p *shapeParser) number() int {
	n, err := strconv.Atoi(p.word())
	p.bad = p.bad || err != nil || n < 0
	return n
}

func (p *shapeParser) shape() *shape {
	s, start := new(shape), p.rest
	if p.bad = p.bad || len(p.outer) == maxNesting; p.bad {
		return s
	}
	if p.take("^") {
		return p.enclosing(p.number())
	}
	p.outer = append(p.outer, s)
	switch {
	case p.take("[]"):
		s.kind = reflect.Slice
		s.elem = p.shape()
	case p.take("["):
		s.kind, s.len = reflect.Array, p.number()
		p.expect("]")
		s.elem = p.shape()
		s.empty = s.len == 0 || s.elem.empty
	case p.take("map["):
		s.kind = reflect.Map
		s.key = p.shape()
		p.expect("]")
		s.elem = p.shape()
	case p.take("struct{"):
		p.fields(s)
	default:
		s.kind = leafKind(p.word())
	}
	p.outer, s.text = p.outer[:len(p.outer)-1], start[:len(start)-len(p.rest)]
	return s
}

// enclosing returns the shape k levels out. Only a slice or a map can close a loop.
func (p *shapeParser) enclosing(k int) *shape {
	ends := func(s *shape) bool { return s.kind == reflect.Slice || s.kind == reflect.Map }
	if p.bad = p.bad || k > len(p.outer) || !slices.ContainsFunc(p.outer[len(p.outer)-k:], ends); p.bad {
		return new(shape)
	}
	return p.outer[len(p.outer)-k]
}

func (p *shapeParser) fields(s *shape) {
	s.kind = reflect.Struct
	seen := map[string]bool{}
	for !p.bad && !p.take("}") {
		if len(s.names) > 0 {
			p.expect("; ")
		}
		name := p.word()
		p.expect(" ")
		p.bad, seen[name] = p.bad || seen[name], true
		s.names, s.fields = append(s.names, name), append(s.fields, p.shape())
	}
	s.empty = !slices.ContainsFunc(s.fields, func(f *shape) bool { return !f.empty })
}

func leafKind(name string) reflect.Kind {
	for kind := range leaves {
		if kind.String() == name {
			return kind
		}
	}
	return reflect.Invalid
}

func leafOf[T any]() *node { return buildTree(reflect.TypeFor[T]()) }

// leaves has a type that can hold each kind of saved value without parts, on any architecture.
var leaves = map[reflect.Kind]*node{
	reflect.Bool: leafOf[bool](), reflect.String: leafOf[string](),
	reflect.Int8: leafOf[int8](), reflect.Int16: leafOf[int16](), reflect.Int32: leafOf[int32](),
	reflect.Int64: leafOf[int64](), reflect.Int: leafOf[int64](),
	reflect.Uint8: leafOf[uint8](), reflect.Uint16: leafOf[uint16](), reflect.Uint32: leafOf[uint32](),
	reflect.Uint64: leafOf[uint64](), reflect.Uint: leafOf[uint64](),
	reflect.Float32: leafOf[float32](), reflect.Float64: leafOf[float64](),
	reflect.Complex64: leafOf[complex64](), reflect.Complex128: leafOf[complex128](),
}

// A pairing is a saved shape and the type that is to read it.
type pairing struct {
	saved *shape
	now   *node
}

// is reports whether n has the layout s. A pairing in seen is taken to, which ends recursion.
func (s *shape) is(n *node, seen map[pairing]bool) bool {
	if seen[pairing{s, n}] {
		return true
	}
	seen[pairing{s, n}] = true
	switch {
	case n.marshals:
		return s.text == marshalled
	case s.kind != n.typ.Kind():
		return false
	case s.kind == reflect.Map:
		return s.key.is(n.elem.fields[0].node, seen) && s.elem.is(n.elem.fields[1].node, seen)
	case s.kind == reflect.Struct:
		return s.hasFieldsOf(n) && slices.EqualFunc(s.fields, n.fields, func(s *shape, f field) bool { return s.is(f.node, seen) })
	}
	return s.elem == nil || s.len == n.len && s.elem.is(n.elem, seen)
}

func (s *shape) hasFieldsOf(n *node) bool {
	return slices.EqualFunc(s.names, n.fields, func(name string, f field) bool { return name == f.step[1:] })
}

// skip reads a value and keeps nothing of it.
func (d *Decoder) skip(s *shape) {
	switch {
	case s.empty:
	case s.text == marshalled:
		d.readMarshalled()
	case s.kind == reflect.Invalid:
		d.in.malformed("there is a value of the kind %s", clip(s.text))
	case s.kind == reflect.String:
		d.readSized()
	case s.kind == reflect.Array:
		for i := 0; i < s.len && d.in.err == nil; i++ {
			d.skip(s.elem)
		}
	case s.kind == reflect.Struct:
		for _, f := range s.fields {
			d.skip(f)
		}
	case s.elem != nil:
		d.eachElement(s, func() {}, func() {
			if s.key != nil {
				d.skip(s.key)
			}
			d.skip(s.elem)
		})
	default:
		d.in.read(d.scratch[:leaves[s.kind].wire])
	}
}

// eachElement reads a slice or map. Unless that is nil it calls begin, and then read for each element.
func (d *Decoder) eachElement(s *shape, begin, read func()) {
	x := d.Uint()
	if x == 0 || !d.descend(x > 1) {
		return
	}
	begin()
	for ; x > 1 && d.in.err == nil; x-- {
		if s.elem.empty && (s.key == nil || s.key.empty) {
			d.readFiller(1)
		}
		read()
	}
	d.depth--
}
