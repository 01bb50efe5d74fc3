package codec

import (
	"errors"
	"reflect"
	"slices"
	"unsafe"
)

// Rules say how values that were saved with other layouts are read. The zero
// value allows no difference. The caller guards it.
type Rules struct {
	defaults    map[reflect.Type]reflect.Value // pointers, for the types whose fields match by name
	conversions []conversion
}

// A conversion is immutable.
type conversion struct {
	from, to reflect.Type
	apply    func(dst, src unsafe.Pointer) error // unsafe, since a plan knows types only by their nodes
}

// Match lets T's fields match by name and its numbers widen. It keeps a copy of the defaults.
func Match[T any](r *Rules, defaults T) error {
	own := reflect.New(reflect.TypeFor[T]())
	if err := Compile(own.Type().Elem()).Copy(own.UnsafePointer(), unsafe.Pointer(&defaults), 1); err != nil {
		return err
	}
	if r.defaults == nil {
		r.defaults = map[reflect.Type]reflect.Value{}
	}
	r.defaults[own.Type().Elem()] = own
	return nil
}

// MatchedHolders returns the names, sorted, of the structs that were given to Match and have a field of type t.
func (r *Rules) MatchedHolders(t reflect.Type) (names []string) {
	for holder := range r.defaults {
		if holder.Kind() == reflect.Struct && slices.ContainsFunc(slices.Collect(holder.Fields()), func(f reflect.StructField) bool { return f.Type == t }) {
			names = append(names, holder.String())
		}
	}
	slices.Sort(names)
	return names
}

// Convert lets what was saved as an Old be read as a New. It reports false if that would close a loop.
func Convert[Old, New any](r *Rules, f func(Old) (New, error)) bool {
	from, to := reflect.TypeFor[Old](), reflect.TypeFor[New]()
	if from == to || slices.Contains(r.Forerunners(from), to) {
		return false
	}
	r.conversions = slices.DeleteFunc(r.conversions, func(c conversion) bool { return c.from == from && c.to == to })
	r.conversions = append(r.conversions, conversion{from, to, func(dst, src unsafe.Pointer) (err error) {
		*(*New)(dst), err = f(*(*Old)(src))
		return err
	}})
	return true
}

// Forerunners returns the types that can be converted to t, in any number of steps.
func (r *Rules) Forerunners(t reflect.Type) (all []reflect.Type) {
	for _, c := range r.chains(t) {
		all = append(all, c[0].from)
	}
	return all
}

// chains returns, for each forerunner of t, the shortest run of conversions that leads from it to t.
func (r *Rules) chains(t reflect.Type) [][]conversion {
	all, seen := [][]conversion{nil}, map[reflect.Type]bool{}
	for i := 0; i < len(all); i++ {
		if i > 0 {
			t = all[i][0].from
		}
		for _, c := range r.conversions {
			if c.to == t && !seen[c.from] {
				all, seen[c.from] = append(all, append([]conversion{c}, all[i]...)), true
			}
		}
	}
	return all[1:]
}

// A Migration reads values of one saved layout, into some type or to skip them. It is immutable.
type Migration struct {
	saved *shape
	read  reader
	to    reflect.Type
}

// Skip returns the Migration that keeps nothing.
func Skip(layout string) (*Migration, error) {
	s, err := parseLayout(layout)
	if err != nil {
		return nil, err
	}
	return &Migration{saved: s, read: skipping(s), to: reflect.TypeFor[struct{}]()}, nil
}

// Plan returns the Migration from a layout to the type to. The values are known to
// have been saved as the type from, which is to or one of its forerunners.
func (r *Rules) Plan(layout string, from, to reflect.Type) (*Migration, error) {
	s, err := parseLayout(layout)
	if err != nil {
		return nil, err
	}
	p := planner{r, map[reflect.Type]*Codec{}, map[task]*plan{}}
	if err := p.codec(to).unstorable; err != nil {
		return nil, err
	}
	var chain []conversion
	for _, c := range r.chains(to) {
		if c[0].from == from {
			chain = c
		}
	}
	read, err := p.through(chain, func(n *node) (reader, error) { return p.plan(task{pairing{s, n}, false}, "") }, from)
	if err != nil && len(r.defaults)+len(r.conversions) == 0 {
		err = errors.New(LayoutDiff(layout, p.codec(to).Layout())) // all differences are in the way, not only the first
	}
	return &Migration{s, read, to}, err
}

// Column reads n values into the zeroed ones at p, which is nil to skip them. An empty layout takes no bytes.
func (m *Migration) Column(d *Decoder, p unsafe.Pointer, n int) {
	if p == nil {
		p = unsafe.Pointer(new(byte)) // for values of size zero
	}
	d.words.reading = m.to
	for i := 0; i < n && d.in.err == nil; i++ {
		m.read(d, unsafe.Add(p, uintptr(i)*m.to.Size()), nil)
	}
}

// Value is [Migration.Column] for one value that [Encoder.Values] wrote, whatever its layout.
func (m *Migration) Value(d *Decoder, p unsafe.Pointer) {
	if m.saved.empty {
		d.readFiller(1)
	}
	m.Column(d, p, 1)
}
