package shoal

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/store"
)

// This file and part_use.go are the extension point: all that the engine and the
// kit know of each other. A part is named state that a world keeps beside its
// entities, such as a grid, a resource or a relation. The engine saves, clones
// and digests it by its type, and asks its definition for the rest.

// A definition is a part's settings, with what the engine cannot work out from
// its state of type S. That is plain data, but for transient fields. A definition
// is immutable, and a world shares it with its clones.
type definition[S any] interface {
	// NewState returns the state that the part starts with.
	NewState() *S
	// Validate completes "the grid so-and-so…" if a state is broken, or does not suit
	// the settings. A checksum shows that a file is as it was written, not that Save
	// wrote it, so this must refuse whatever could index out of range or loop for ever.
	// The state is not yet any world's, so a derived one may be rebuilt to suit the settings.
	Validate(state *S, alive func(Entity) bool) error
	// Trim gives back the memory that a state does not use.
	Trim(state *S)
}

// keeping says where a part's state goes.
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
	definition definition[reflect.Value] // for pointers to the state; see untyped
}

// A part is a world's state of one kind. What state points at is guarded by the
// access sets during a tick, and by the user outside one.
type part struct {
	partKind
	world *World
	key   int           // in access sets
	state reflect.Value // a pointer

	lost  int64 // see use.lose; written between ticks
	fills fills
}

// register returns the part with this ID and its state, which it makes if there is none.
func register[S any](w *World, id partID, k keeping, d definition[S]) (*part, *S) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.parts.byID[id]
	if p == nil {
		p = w.parts.add(w, partKind{id, k, untyped[S]{d}}, reflect.ValueOf(d.NewState()))
	}
	state, ok := reflect.TypeAssert[*S](p.state)
	if !ok {
		panic(fmt.Sprintf("shoal: the world has a %v of another type; give this one its own name", id))
	}
	return p, state
}

// mustBeOf panics unless the part is one of w.
func (p *part) mustBeOf(w *World) { w.mustOwn(p.world, p.kind) }

// mustBeOutsideTick guards a part's calls for set-up code.
func (p *part) mustBeOutsideTick() { p.world.mustBeOutsideTick() }

func (p *part) codec() *codec.Codec { return codec.Compile(p.state.Type().Elem()) }

// untyped hides the type of a definition's state from the engine.
type untyped[S any] struct{ typed definition[S] }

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
	all  []*part
	byID map[partID]*part
}

// Components have the even keys in access sets, and parts the odd ones.
func componentKey(t *store.Type) int { return 2 * t.ID }

func (all *parts) add(w *World, kind partKind, state reflect.Value) *part {
	if all.byID == nil {
		all.byID = map[partID]*part{}
	}
	p := &part{partKind: kind, world: w, key: 2*len(all.all) + 1, state: state}
	all.all, all.byID[kind.partID] = append(all.all, p), p
	return p
}

func (w *World) allParts() []*part {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.parts.all
}
