package shoal

import (
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/store"
)

// Digest returns a hash of the live entities' handles, names, values and links,
// and of the world's resources, grids, occupants and messages. Equal worlds have
// equal digests, whatever their padding, addresses and order of registration.
//
// Pointers and interfaces are followed, and fields tagged `shoal:"-"` are left
// out. A func, a channel or a cycle is an error that names the type and field.
//
// Digest works between ticks, in an exclusive system and in any observer.
// Elsewhere in a tick it returns [ErrRunning], and on a locked world [ErrLocked].
func (w *World) Digest() (uint64, error) {
	var sum uint64
	err := w.alone(func() error {
		// A sum does not depend on the order of its parts.
		return w.hashParts(func(_ part, hash uint64) { sum += hash })
	})
	if err != nil {
		return 0, fmt.Errorf("shoal: Digest: %w", err)
	}
	return codec.Mix(sum), nil
}

// A part is one piece of a world's state: an entity's value of a type, its
// name, its mere being, or a holding.
type part struct {
	entity Entity
	what   string
}

const existence = "the existence"

// hashParts needs a world that is left alone.
func (w *World) hashParts(visit func(part, uint64)) error {
	hashers := map[reflect.Type]hasher{}
	for _, sh := range w.store.Shards() {
		for _, t := range sh.Tables() {
			if err := w.hashTable(t, hashers, visit); err != nil {
				return err
			}
		}
	}
	for e, name := range w.names.of {
		visit(part{e, "the name"}, codec.HashString(^e.Bits(), name))
	}
	for _, r := range w.relations {
		seed, what := codec.HashString(0, w.stableName(r.holding)), r.holding.String()
		for _, n := range r.links.Nodes {
			if n.Target != (Entity{}) {
				visit(part{n.Self, what}, codec.Mix(codec.Mix(codec.Mix(seed^n.Self.Bits())^n.Target.Bits())^uint64(n.Next)))
			}
		}
	}
	for _, h := range w.holdings.all {
		// An untouched resource is left out, so that merely declaring one changes nothing.
		if h.nature != primary || h.kind == resourceKind && isUntouched(h.state.Elem()) {
			continue
		}
		hash, err := h.codec().Hash(codec.HashString(0, w.stableName(h)), h.state.UnsafePointer())
		if err != nil {
			return fmt.Errorf("%v: %w", h, err)
		}
		visit(part{what: h.String()}, hash)
	}
	return nil
}

// isUntouched reports whether v hashes as its type's zero value does.
func isUntouched(v reflect.Value) bool {
	c := codec.Compile(v.Type())
	zero, zeroErr := c.Hash(0, reflect.New(v.Type()).UnsafePointer())
	hash, err := c.Hash(0, v.Addr().UnsafePointer())
	return zeroErr == nil && err == nil && hash == zero
}

type hasher struct {
	*codec.Codec
	name string
	seed uint64
}

func (w *World) hashTable(t *store.Table, hashers map[reflect.Type]hasher, visit func(part, uint64)) error {
	for _, e := range t.Entities {
		visit(part{e, existence}, codec.Mix(e.Bits()))
	}
	for _, typ := range t.Archetype.Types {
		h, ok := hashers[typ.Go]
		if !ok {
			h = hasher{typ.Codec(), typ.Go.String(), codec.HashString(0, w.typeName(typ.Go))}
			hashers[typ.Go] = h
		}
		for _, e := range t.Entities {
			hash, err := h.Hash(codec.Mix(h.seed^e.Bits()), typ.At(e).Pointer())
			if err != nil {
				return err
			}
			visit(part{e, h.name}, hash)
		}
	}
	return nil
}
