package shoal

import (
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/internal/store"
)

// access is what a system has asked for. It is immutable after the set-up.
type access struct {
	reads, writes []int         // the access set
	columns       []*store.Type // read or written by chunk
	written       []*store.Type
	marksAll      []*store.Type // those of the written that it marks wherever it visits
	lookups       []*store.Type
	resources     []*Part // written in place
	queries       []*numbering
	removals      []*removalReader
}

// declare registers a type that the system asks for. A bundle's would be a new
// component that no entity has, and the system would silently do nothing.
func declare[T any](sys *System) *store.Type {
	sys.mustSetUp()
	if t := reflect.TypeFor[T](); sys.world.store.IsBundle(t) {
		panic(fmt.Sprintf("shoal: system %q asks for %v, which is a bundle; ask for each component that it needs, such as %v",
			sys.name, t, t.Field(0).Type))
	}
	return NewComponent[T](sys.world).typ
}

// Reader gives a system's tasks their column of T, to read. It is an immutable value, and as a
// [Term] matches the entities that have T.
type Reader[T any] struct {
	sys    *System
	typ    *store.Type
	column int
}

// Read declares that the system reads T on its entities, which must have it.
// Like [Write] and [Lookup], it panics if the world knows T as a [Bundle].
func Read[T any](sys *System) Reader[T] {
	typ := declare[T](sys)
	sys.columns, sys.reads = append(sys.columns, typ), append(sys.reads, componentKey(typ))
	return Reader[T]{sys, typ, len(sys.columns) - 1}
}

// In returns the task's values, one for each of its entities, or nil if they
// lack an [Optional] component. Do not write to them.
func (r Reader[T]) In(t *Task) []T {
	return store.Slice[T](t.column(r.sys, r.column), t.from, t.to)
}

func (r Reader[T]) term() term { return r.sys.termFor(r.typ) }

// Writer gives a system's tasks their column of T, to read and write. It is an immutable value, and
// as a [Term] matches the entities that have T.
type Writer[T any] struct {
	sys    *System
	typ    *store.Type
	column int
}

// Write declares that the system writes T on its entities, which must have it.
func Write[T any](sys *System) Writer[T] {
	w := WriteSome[T](sys)
	sys.marksAll = append(sys.marksAll, w.typ)
	return w
}

// WriteSome declares that the system writes T, like [Write], but marks only the values that the
// body passes to [Writer.Mark] as [Changed]. Use it in a system that changes few of the values that
// it visits. If any system asks for changes of T, [Check] reports a value that was changed and not
// marked.
func WriteSome[T any](sys *System) Writer[T] {
	r := Read[T](sys)
	sys.written, sys.writes = append(sys.written, r.typ), append(sys.writes, componentKey(r.typ))
	return Writer[T](r)
}

// In returns the task's values, one for each of its entities, or nil if they
// lack an [Optional] component.
func (w Writer[T]) In(t *Task) []T {
	return store.Slice[T](t.column(w.sys, w.column), t.from, t.to)
}

// Set adds the component to e or replaces its value, as [Component.Set] does.
func (w Writer[T]) Set(c Commands, e Entity, v T) { set(w.sys.world, c, w.typ.Kind, e, &v) }

// Remove takes the component from e, if it has it, as [Component.Remove] does.
func (w Writer[T]) Remove(c Commands, e Entity) { w.sys.world.remove(c, w.typ.Kind, e) }

func (w Writer[T]) term() term { return w.sys.termFor(w.typ) }

func (sys *System) termFor(typ *store.Type) term {
	if sys == nil {
		return term{}
	}
	return plainTerm(sys.world, typ)
}

// LookupReader lets a system's tasks read T on any entity. It is an immutable value, for use only
// in the body of the system that obtained it.
type LookupReader[T any] struct {
	typ   *store.Type
	lease *lease
}

// Lookup declares that the system reads T on any entity. A parallel system cannot also [Write] T,
// since its tasks would race with each other. A system that runs as one task can.
func Lookup[T any](sys *System) LookupReader[T] {
	typ := declare[T](sys)
	sys.lookups, sys.reads = append(sys.lookups, typ), append(sys.reads, componentKey(typ))
	l := &lease{owner: sys, key: componentKey(typ), what: typ.Go.String()}
	sys.leases = append(sys.leases, l)
	return LookupReader[T]{typ, l}
}

// Get returns a copy of e's value, and whether it has one.
func (r LookupReader[T]) Get(e Entity) (T, bool) { return load(r.Ref(e)) }

// Ref returns a pointer to e's value, or nil if it has none. Do not keep it
// past the task. Only a system that also has a [Write] of T may write through it,
// and that marks nothing as [Changed].
func (r LookupReader[T]) Ref(e Entity) *T {
	r.lease.MustHold()
	return store.Ref[T](r.typ, e)
}
