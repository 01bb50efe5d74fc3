package codec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A reader reads one saved value into the zeroed one at dst. What the saved value
// lacks comes from defaults, which is nil or of dst's type. Casts and offsets in
// readers come from the node that they were planned for, which matches the memory.
type reader func(d *Decoder, dst, defaults unsafe.Pointer)

// A task is a pairing to plan for. It is lenient within a type whose fields match by name.
type task struct {
	pairing
	lenient bool
}

// A plan is the outcome of a task. A recursive type refers to it before it is filled in.
type plan struct {
	read reader
	err  error
}

// A planner is one call of [Rules.Plan], on one goroutine.
type planner struct {
	*Rules
	codecs map[reflect.Type]*Codec
	plans  map[task]*plan
}

func (p *planner) codec(t reflect.Type) *Codec {
	if p.codecs[t] == nil {
		p.codecs[t] = Compile(t)
	}
	return p.codecs[t]
}

func (p *planner) plan(t task, path string) (reader, error) {
	known := p.plans[t]
	if known == nil {
		known = new(plan)
		p.plans[t] = known
		known.read, known.err = p.choose(t, path)
	}
	return func(d *Decoder, dst, defaults unsafe.Pointer) {
		if d.Fail(known.err); d.in.err == nil {
			known.read(d, dst, defaults)
		}
	}, known.err
}

// choose prefers the type itself, then a forerunner with the very layout, and then
// whichever can be made to fit. It never guesses between two.
func (p *planner) choose(t task, path string) (reader, error) {
	if t.saved.is(t.now, map[pairing]bool{}) {
		return func(d *Decoder, dst, _ unsafe.Pointer) { d.fillSpan(span{t.now, dst, 1}) }, nil
	}
	chains := p.chains(t.now.typ)
	exact := slices.DeleteFunc(slices.Clone(chains), func(c []conversion) bool {
		return !t.saved.is(p.codec(c[0].from).root, map[pairing]bool{})
	})
	var read reader
	var fits []reflect.Type
	var problem error
	if len(exact) > 0 {
		chains = exact
	} else if read, problem = p.fit(t, path); problem == nil {
		fits = append(fits, t.now.typ)
	}
	for _, chain := range chains {
		r, err := p.through(chain, func(old *node) (reader, error) { return p.fit(task{pairing{t.saved, old}, false}, path) }, chain[0].from)
		if err == nil {
			read, fits = r, append(fits, chain[0].from)
		} else if problem == nil {
			problem = err
		}
	}
	switch len(fits) {
	case 0:
		return nil, problem
	case 1:
		return read, nil
	}
	return nil, fmt.Errorf("%s could be read as %v or as %v, so only one of them may fit it", partName(path), fits[0], fits[1])
}

// through reads a value of the type from, as first plans it, and passes it along the chain.
func (p *planner) through(chain []conversion, first func(*node) (reader, error), from reflect.Type) (reader, error) {
	if err := p.codec(from).unstorable; err != nil {
		return nil, err
	}
	read, err := first(p.codec(from).root)
	for _, c := range chain {
		readOld := read
		read = func(d *Decoder, dst, _ unsafe.Pointer) {
			old := reflect.New(c.from).UnsafePointer()
			if readOld(d, old, nil); d.in.err != nil {
				return
			}
			if err := c.apply(dst, old); err != nil {
				d.Fail(fmt.Errorf("converting %v to %v: %w", c.from, c.to, err))
			}
		}
	}
	return read, err
}

// fit plans to read the saved value part by part.
func (p *planner) fit(t task, path string) (reader, error) {
	own, declared := p.defaults[t.now.typ]
	t.lenient = t.lenient || declared
	read, err := p.byKind(t, path)
	if !declared || err != nil {
		return read, err
	}
	return func(d *Decoder, dst, defaults unsafe.Pointer) {
		if defaults == nil || (ref{t.now, defaults}).value().IsZero() {
			defaults = own.UnsafePointer()
		}
		read(d, dst, defaults)
	}, nil
}

func (p *planner) byKind(t task, path string) (reader, error) {
	s, n := t.saved, t.now
	switch {
	case s.is(n, map[pairing]bool{}):
		return p.choose(t, path)
	case n.marshals || n.words != notWords:
	case t.lenient && widens(s.kind, n.typ.Kind()):
		return widening(leaves[s.kind], n), nil
	case s.kind != n.typ.Kind():
	case s.kind == reflect.Struct && (s.hasFieldsOf(n) || t.lenient && related(s, n)):
		return p.structure(t, path)
	case s.kind == reflect.Array && (s.len == n.len || t.lenient && s.len < n.len):
		return p.array(t, path)
	case s.kind == reflect.Slice:
		return p.slice(t, path)
	case s.kind == reflect.Map:
		return p.entries(t, path)
	}
	return nil, errors.New(diffAt(path, s.text, (&Codec{root: n}).Layout()))
}

// related reports whether matching by name makes sense: it would not lose every
// value, or take apart a number of package big.
func related(s *shape, n *node) bool {
	shared := slices.ContainsFunc(n.fields, func(f field) bool { return slices.Contains(s.names, f.step[1:]) })
	big := slices.ContainsFunc(n.fields, func(f field) bool { return f.words != notWords })
	return !big && (shared || s.empty || n.wire == 0)
}

func (p *planner) structure(t task, path string) (reader, error) {
	type step struct {
		read   reader
		offset uintptr
	}
	var steps []step
	for i, saved := range t.saved.fields {
		j := slices.IndexFunc(t.now.fields, func(f field) bool { return f.step[1:] == t.saved.names[i] })
		if j < 0 {
			steps = append(steps, step{skipping(saved), 0})
			continue
		}
		f := t.now.fields[j]
		read, err := p.plan(task{pairing{saved, f.node}, t.lenient}, path+f.step)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{read, f.offset})
	}
	for _, f := range t.now.fields {
		if !slices.Contains(t.saved.names, f.step[1:]) {
			steps = append(steps, step{p.defaulting(f.node), f.offset})
		}
	}
	return func(d *Decoder, dst, defaults unsafe.Pointer) {
		for _, s := range steps {
			s.read(d, unsafe.Add(dst, s.offset), within(defaults, s.offset))
		}
	}, nil
}

func (p *planner) array(t task, path string) (reader, error) {
	n := t.now
	read, err := p.plan(task{pairing{t.saved.elem, n.elem}, t.lenient}, path+"[]")
	added := p.defaulting(n.elem)
	return func(d *Decoder, dst, defaults unsafe.Pointer) {
		for i := range n.len {
			if offset := uintptr(i) * n.elem.size; i < t.saved.len {
				read(d, unsafe.Add(dst, offset), within(defaults, offset))
			} else {
				added(d, unsafe.Add(dst, offset), within(defaults, offset))
			}
		}
	}, err
}

func (p *planner) slice(t task, path string) (reader, error) {
	read, err := p.plan(task{pairing{t.saved.elem, t.now.elem}, t.lenient}, path+"[]")
	return func(d *Decoder, dst, _ unsafe.Pointer) {
		all := ref{t.now, dst}.value()
		d.eachElement(t.saved, func() { all.Set(reflect.MakeSlice(t.now.typ, 0, 0)) }, func() {
			all.Grow(1)
			all.SetLen(all.Len() + 1)
			read(d, all.Index(all.Len()-1).Addr().UnsafePointer(), nil)
		})
	}, err
}

func (p *planner) entries(t task, path string) (reader, error) {
	key, value := t.now.elem.fields[0], t.now.elem.fields[1]
	readKey, err := p.plan(task{pairing{t.saved.key, key.node}, t.lenient}, path+key.step)
	if err != nil {
		return nil, err
	}
	readValue, err := p.plan(task{pairing{t.saved.elem, value.node}, t.lenient}, path+value.step)
	return func(d *Decoder, dst, _ unsafe.Pointer) {
		m, entry := ref{t.now, dst}.value(), reflect.New(t.now.elem.typ)
		d.eachElement(t.saved, func() { m.Set(reflect.MakeMap(t.now.typ)) }, func() {
			readKey(d, entry.UnsafePointer(), nil)
			readValue(d, unsafe.Add(entry.UnsafePointer(), value.offset), nil)
			if d.in.err == nil && !insert(m, entry.Elem()) {
				d.Fail(fmt.Errorf("two keys of a %v have become the same; convert the whole map with shoal.Convert", t.now.typ))
			}
		})
	}, err
}

func within(defaults unsafe.Pointer, offset uintptr) unsafe.Pointer {
	if defaults == nil {
		return nil
	}
	return unsafe.Add(defaults, offset)
}

func skipping(s *shape) reader { return func(d *Decoder, _, _ unsafe.Pointer) { d.skip(s) } }

// defaulting gives each value a copy of its own.
func (p *planner) defaulting(n *node) reader {
	c := p.codec(n.typ)
	return func(d *Decoder, dst, defaults unsafe.Pointer) {
		if defaults != nil {
			d.Fail(c.Copy(dst, defaults, 1))
		}
	}
}

// widens reports whether every saved number of one kind is also one of another.
func widens(from, to reflect.Kind) bool {
	if leaves[from] == nil || leaves[to] == nil {
		return false
	}
	a, b := reflect.Zero(leaves[from].typ), reflect.Zero(leaves[to].typ)
	larger, noSmaller := leaves[to].size > leaves[from].size, leaves[to].size >= leaves[from].size
	switch {
	case a.CanInt():
		return b.CanInt() && noSmaller || b.CanFloat() && larger
	case a.CanUint():
		return b.CanUint() && noSmaller || (b.CanInt() || b.CanFloat()) && larger
	}
	return (a.CanFloat() && b.CanFloat() || a.CanComplex() && b.CanComplex()) && larger
}

func widening(from, to *node) reader {
	return func(d *Decoder, dst, _ unsafe.Pointer) {
		old := reflect.New(from.typ)
		d.fillSpan(span{from, old.UnsafePointer(), 1})
		wide := old.Elem().Convert(to.typ)
		if to.size < from.size && !wide.Convert(from.typ).Equal(old.Elem()) {
			d.Fail(fmt.Errorf("%v is out of range for %v on this architecture", old.Elem(), to.typ))
		}
		ref{to, dst}.value().Set(wide)
	}
}
