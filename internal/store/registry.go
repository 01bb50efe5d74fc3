package store

import (
	"reflect"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/shard"
)

// Type is a registered component type. Its exported fields are immutable, or atomic.
type Type struct {
	views []view // by shard; written under Store.mu
	layout
	// ID numbers types as they were registered. That may depend on timing, so
	// it must never decide a result.
	ID int
	// Kind is the type as a bundle of one.
	Kind   *Kind
	spares spares
	// Queried is for the owner to set once a query has named the type.
	Queried atomic.Bool
	marks   *Type     // the column that Track adds
	tracked bool      // that column is in use
	once    sync.Once // guards codec
	codec   *codec.Codec
}

// A view is all that it takes to find one type's values in one shard.
type view struct {
	slots *shard.Shard
	bases []unsafe.Pointer // by table number; nil where the table lacks the type
}

// At returns e's value of this type, or the zero Value if it has none. No
// structural change may run beside it.
func (t *Type) At(e entity.ID) Value { return Value{t.at(e, t.size)} }

// Ref is [Type.At] for a caller that knows the type, whose size is then a constant.
func Ref[T any](t *Type, e entity.ID) *T { return (*T)(t.at(e, unsafe.Sizeof(*(*T)(nil)))) }

func (t *Type) at(e entity.ID, size uintptr) unsafe.Pointer {
	return inline.Call(func() unsafe.Pointer {
		if views, n := t.views, uint(e.Index()/shard.Size); n < uint(len(views)) {
			v := &views[n]
			bases, place := v.bases, uint(v.slots.Place(e))
			if table := place / shard.Size; table < uint(len(bases)) && bases[table] != nil {
				// The row is within the table, so this stays inside the column.
				return unsafe.Add(bases[table], uintptr(place%shard.Size)*size)
			}
		}
		return nil
	})
}

// publish tells At where a table's column is.
func (s *Store) publish(t *Type, table *Table, base unsafe.Pointer) {
	if t.Kind == nil {
		return // marks are not looked up by entity
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for n := len(t.views); n <= table.shard.Number; n++ {
		t.views = append(t.views, view{slots: &s.Shards()[n].Shard})
	}
	v := &t.views[table.shard.Number]
	if base != nil || table.number() < len(v.bases) {
		v.bases = reach(v.bases, table.number())
		v.bases[table.number()] = base
	}
}

// reach returns s, lengthened with zeros if need be so that it has index i.
func reach[T any](s []T, i int) []T {
	if i < len(s) {
		return s
	}
	return append(s, make([]T, i+1-len(s))...)
}

// Kind is a set of types that are spawned, set or removed together, with the Go
// type that holds a value of each: its bundle. Its exported fields are immutable.
type Kind struct {
	layout
	// ID is the kind's number, for [Store.Kind]. [Bare] has no types.
	ID KindID
	// Types are its component types.
	Types   []*Type
	offsets []uintptr // of each type's value in the bundle
	pages   pagePool
}

// Member returns the value of the kind's type number i in a bundle, which may be zero if it has no size.
func (k *Kind) Member(bundle Value, i int) reflect.Value {
	t := k.Types[i].Go
	if t.Size() == 0 {
		return reflect.New(t).Elem()
	}
	return reflect.NewAt(t, unsafe.Add(bundle.p, k.offsets[i])).Elem() // the offset lies within the bundle
}

// KindID is the number of a [Kind].
type KindID uint32

// Bare is the kind without components.
const Bare KindID = 0

// Component returns the registration of t, making it if need be.
func (s *Store) Component(t reflect.Type) *Type {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.component(t)
}

// Registered returns the registration of t, or nil.
func (s *Store) Registered(t reflect.Type) *Type {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.typeOf[t]
}

func (s *Store) component(t reflect.Type) *Type {
	c := s.typeOf[t]
	if c == nil {
		c = &Type{layout: newLayout(t), ID: len(s.types)}
		c.Kind = s.addKind(c.layout, []*Type{c}, []uintptr{0})
		s.types, s.typeOf[t] = append(s.types, c), c
	}
	return c
}

// Bundle returns the kind whose types are those of the struct t's fields.
func (s *Store) Bundle(t reflect.Type) *Kind {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.bundleOf[t]
	if k == nil {
		var types []*Type
		var offsets []uintptr
		for f := range t.Fields() {
			types, offsets = append(types, s.component(f.Type)), append(offsets, f.Offset)
		}
		k = s.addKind(newLayout(t), types, offsets)
		s.bundleOf[t] = k
	}
	return k
}

// IsBundle reports whether Bundle has been called for t.
func (s *Store) IsBundle(t reflect.Type) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bundleOf[t] != nil
}

func (s *Store) addKind(l layout, types []*Type, offsets []uintptr) *Kind {
	k := &Kind{layout: l, ID: KindID(len(s.kinds)), Types: types, offsets: offsets}
	s.kinds = append(s.kinds, k)
	s.kindList.Store(new(s.kinds))
	return k
}

// ValueKind returns a new kind without components, with which an [Arena] keeps values of t.
func (s *Store) ValueKind(t reflect.Type) *Kind {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addKind(newLayout(t), nil, nil)
}

// KindOf returns the kind that has all of an archetype's types.
func (s *Store) KindOf(a *Archetype) *Kind {
	a.once.Do(func() {
		fields := make([]reflect.StructField, len(a.Types))
		for i, t := range a.Types {
			fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: t.Go}
		}
		a.kind = s.Bundle(reflect.StructOf(fields))
	})
	return a.kind
}

// Kind returns the kind with the given number.
func (s *Store) Kind(id KindID) *Kind { return (*s.kindList.Load())[id] }

// Types returns the registered types, by ID.
func (s *Store) Types() []*Type {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.types)
}
