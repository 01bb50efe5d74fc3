package shoal

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/store"
)

// This file and part_use.go are the extension point: all that the engine and the
// kit know of each other. What only the root's kit needs is not exported.

// A Definition holds the settings of a [Part], and creates, validates and trims the part's state.
// The state's type S must be data that [World.Save] can store.
//
// A Definition must be immutable, since a world shares it with its clones. Its methods are called
// while other calls on the world wait, so they must not call the world.
type Definition[S any] interface {
	// NewState returns the state that the part starts with.
	NewState() *S
	// Validate returns an error if a state that is being loaded is broken, or does not suit the
	// settings. The error completes a sentence that starts with the part's name. A file with a
	// valid checksum need not have come from Save, so Validate must refuse whatever could index out
	// of range or loop for ever. No world uses the state yet, so Validate may rebuild derived state
	// to suit the settings.
	Validate(state *S, alive func(Entity) bool) error
	// Trim releases the memory that a state does not use.
	Trim(state *S)
}

// A Forgetter is a [Definition] whose state refers to entities. A world without a Forgetter spends
// nothing on listing its deaths.
type Forgetter[S any] interface {
	Definition[S]
	// Forget removes dead entities from the state, however they died. It is called on one
	// goroutine, while no system runs, and before observers are called for the deaths. The order is
	// the same on any number of workers. Do not change the slice, or keep it.
	Forget(state *S, dead []Entity)
}

// keeping says where a part's state goes. A definition with a method of this name
// chooses, and any other's is digested.
type keeping uint8

const (
	digested  keeping = iota // into snapshots and the digest
	usersOwn                 // likewise, and it is a value of the user's, who has a bare pointer to it
	savedOnly                // into snapshots; Verify compares it, but the digest leaves it out
	temporary                // nowhere, since nothing in it outlasts a tick
)

// A partID is a part's kind with its name or, for a resource or a relation, its type.
type partID struct {
	kind, name string
	typ        reflect.Type
}

func (id partID) String() string {
	if id.typ != nil {
		return fmt.Sprintf("%s %v", id.kind, id.typ)
	}
	return fmt.Sprintf("%s %q", id.kind, id.name)
}

// partKind is what a part has in common with its twins in clones. It is immutable.
type partKind struct {
	partID
	keeping
	definition Definition[reflect.Value]                // for pointers to the state; see untyped
	walker     func() *codec.Codec                      // of the state
	forget     func(state reflect.Value, dead []Entity) // nil unless the definition is a Forgetter
}

// A Part is named state that a world keeps beside its entities, such as a grid. The engine saves,
// loads, clones, digests and measures the state, working from its Go type.
//
// A Part is safe to share. During a tick, the access that each [Use] declares guards the state.
// Outside a tick, the caller must guard it.
type Part struct {
	partKind
	world *World
	key   int           // in access sets
	state reflect.Value // a pointer

	arena codec.Arena // of the slices that Restore gave the state
	start *uint64     // the sum of its first state, once Checksum has needed it
	lost  int64       // see Use.lose; written between ticks
	fills fills
}

// NewPart returns w's part of this kind and name, and the part's state. It creates the part if
// necessary. The state keeps its address, though Load and Restore replace its contents. The kind is
// a noun for error messages and snapshots, such as "grid".
func NewPart[S any](w *World, kind, name string, d Definition[S]) (*Part, *S) {
	if kind == "" {
		panic(fmt.Sprintf(`shoal: the part %q has no kind; give a noun, such as "grid"`, name))
	}
	k := digested
	if other, ok := d.(interface{ keeping() keeping }); ok {
		k = other.keeping()
	}
	return register(w, partID{kind: kind, name: name}, k, d)
}

// register also serves resources and relations, which are known by their types.
func register[S any](w *World, id partID, k keeping, d Definition[S]) (*Part, *S) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.parts.byID[id]
	if p == nil {
		kind := partKind{partID: id, keeping: k, definition: &untyped[S]{d}}
		kind.walker = sync.OnceValue(func() *codec.Codec { return codec.Compile(reflect.TypeFor[S]()) })
		if f, ok := d.(Forgetter[S]); ok {
			kind.forget = func(state reflect.Value, dead []Entity) { f.Forget(store.As[S](store.ValueAt(state)), dead) }
		}
		p = w.parts.add(w, kind, reflect.ValueOf(d.NewState()))
	}
	state, ok := reflect.TypeAssert[*S](p.state)
	if !ok {
		panic(fmt.Sprintf("shoal: the world has a %v of another type; give this one its own name", id))
	}
	return p, state
}

// mustBeOf panics unless the part is one of w.
func (p *Part) mustBeOf(w *World) { w.mustOwn(p.world, p.kind) }

// MustBeOutsideTick panics during a tick, except in an exclusive system or an observer. Call it in
// each method of a part that is meant for use outside a tick.
func (p *Part) MustBeOutsideTick() { p.world.mustBeOutsideTick() }

func (p *Part) codec() *codec.Codec { return p.walker() }

// untyped hides the type of a definition's state from the engine.
type untyped[S any] struct{ typed Definition[S] }

func (u untyped[S]) NewState() *reflect.Value { return new(reflect.ValueOf(u.typed.NewState())) }

func (u untyped[S]) Validate(state *reflect.Value, alive func(Entity) bool) error {
	return u.typed.Validate(store.As[S](store.ValueAt(*state)), alive)
}

func (u untyped[S]) Trim(state *reflect.Value) { u.typed.Trim(store.As[S](store.ValueAt(*state))) }

// anyValue defines a part for which the zero state is the first, and every state is valid.
type anyValue[S any] struct{}

func (anyValue[S]) NewState() *S                         { return new(S) }
func (anyValue[S]) Validate(*S, func(Entity) bool) error { return nil }
func (anyValue[S]) Trim(*S)                              {}

var errMalformed = errors.New("has malformed data")

// wellFormed and sameSetting are for Validate.
func wellFormed(ok bool) error {
	if !ok {
		return errMalformed
	}
	return nil
}

func sameSetting[T comparable](saved, defined T) error {
	if saved != defined {
		return fmt.Errorf("was %+v and is now %+v; define it as it was", saved, defined)
	}
	return nil
}

// parts lists a world's parts. It is guarded by World.mu.
type parts struct {
	all  []*Part
	byID map[partID]*Part
}

// Components have the even keys in access sets, and parts the odd ones.
func componentKey(t *store.Type) int { return 2 * t.ID }

func (all *parts) add(w *World, kind partKind, state reflect.Value) *Part {
	if all.byID == nil {
		all.byID = map[partID]*Part{}
	}
	p := &Part{partKind: kind, world: w, key: 2*len(all.all) + 1, state: state}
	all.all, all.byID[kind.partID] = append(all.all, p), p
	if p.forget != nil {
		w.deaths.listen(func(dead []Entity) { p.forget(p.state, dead) })
	}
	w.findRemovalLog(p)
	return p
}

func (w *World) allParts() []*Part {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.parts.all
}
