package shoal

import (
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/hash"
	"github.com/shoal-ecs/shoal/internal/links"
	"github.com/shoal-ecs/shoal/internal/store"
)

// Digest returns a hash of the live entities' handles, names, values and links,
// and of the world's resources, grids, occupants, messages and totals. Equal worlds
// have equal digests, whatever their padding, addresses and order of registration.
// All NaNs count as one, since processors differ in their signs and payloads.
// It uses all cores. Equal digests do not mean equal futures; see [World.Checksum].
//
// Pointers and interfaces are followed, and fields tagged `shoal:"-"` are left
// out. A func, a channel or a cycle is an error that names the type and field.
//
// Digest works between ticks, in an exclusive system and in any observer.
// Elsewhere in a tick it returns [ErrRunning], and on a locked world [ErrLocked].
func (w *World) Digest() (uint64, error) {
	var sum uint64
	err := w.alone(func() (err error) {
		sum, err = w.hashing.total(w, false)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("shoal: Digest: %w", err)
	}
	return hash.Mix(sum), nil
}

// A piece is a little of a world's state: an entity's value of a type, its
// name, its mere being, or a part.
type piece struct {
	entity Entity
	what   string
}

const existence = "the existence"

// hashPieces visits what the digest covers and, if all is set, the other parts
// that are saved. It needs a world that is left alone.
func (w *World) hashPieces(all bool, visit func(piece, uint64)) error {
	hashers := map[reflect.Type]hasher{}
	for _, sh := range w.store.Shards() {
		for _, t := range sh.Tables() {
			if err := w.hashTable(t, hashers, visit); err != nil {
				return err
			}
		}
	}
	for e, name := range w.names.of {
		visit(piece{e, "the name"}, hashName(e, name))
	}
	for _, r := range w.relations.all {
		seed, what := hash.String(0, w.typeNames.stable(r.part)), r.part.String()
		for _, n := range r.state.Nodes {
			if isLinked(n) {
				visit(piece{n.Self, what}, hashLink(seed, &n))
			}
		}
	}
	for _, p := range w.parts.all {
		// An untouched resource is left out, so that merely declaring one changes nothing.
		if p.keeping == temporary || p.keeping == savedOnly && !all || p.keeping == usersOwn && p.isUntouched() {
			continue
		}
		sum, err := p.codec().Hash(hash.String(0, w.typeNames.stable(p)), p.state.UnsafePointer())
		if err == nil {
			visit(piece{what: p.String()}, sum)
		} else if p.keeping != savedOnly { // such as a reduction to a func, which has never kept Verify from working
			return fmt.Errorf("%v: %w", p, err)
		}
	}
	return nil
}

func hashName(e Entity, name string) uint64 { return hash.String(^e.Bits(), name) }

func isLinked(n links.Node) bool { return n.Target != Entity{} }

func hashLink(seed uint64, n *links.Node) uint64 {
	return hash.Mix(hash.Mix(hash.Mix(seed^n.Self.Bits())^n.Target.Bits()) ^ uint64(n.Next))
}

// isUntouched reports whether the state hashes as its type's zero value does.
func (p *Part) isUntouched() bool {
	zero, zeroErr := p.codec().Hash(0, reflect.New(p.state.Type().Elem()).UnsafePointer())
	sum, err := p.codec().Hash(0, p.state.UnsafePointer())
	return zeroErr == nil && err == nil && sum == zero
}

type hasher struct {
	*codec.Codec
	name string
	seed uint64
}

func (w *World) hashTable(t *store.Table, hashers map[reflect.Type]hasher, visit func(piece, uint64)) error {
	for _, e := range t.Entities {
		visit(piece{e, existence}, hash.Mix(e.Bits()))
	}
	for _, typ := range t.Archetype.Types {
		h, ok := hashers[typ.Go]
		if !ok {
			h = hasher{typ.Codec(), typ.Go.String(), hash.String(0, w.typeNames.of(typ.Go))}
			hashers[typ.Go] = h
		}
		for _, e := range t.Entities {
			sum, err := h.Hash(hash.Mix(h.seed^e.Bits()), typ.At(e).Pointer())
			if err != nil {
				return err
			}
			visit(piece{e, h.name}, sum)
		}
	}
	return nil
}
