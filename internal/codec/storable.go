package codec

import (
	"encoding"
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

// maxDepth is how many non-empty slices and maps may lie one inside another.
// Copying, encoding and decoding recurse, and all count alike.
const maxDepth = 1000

var (
	errTooDeep = fmt.Errorf("slices and maps nest more than %d deep; flatten them, or link by index", maxDepth)
	errCycle   = errors.New("a slice or map contains itself; break the cycle, or link by index")
	errFickle  = errors.New("failed to marshal, and then did not")
	errSameKey = errors.New("two keys of a map differ only in what is not stored; use keys without transient parts")
)

// Storable returns nil if values of the type can be copied, encoded and decoded:
// apart from transient fields, it holds only bools, numbers, strings, arrays,
// slices, maps, structs and types that marshal themselves (see [Codec.Hash]).
// Otherwise the error names the type, the field and the remedy.
func (c *Codec) Storable() error { return c.unstorable }

func (c *Codec) checkStorable() error {
	bad, path := c.root.find(map[*node]bool{}, kindPointer, kindInterface, kindOpaque)
	if bad == nil {
		return nil
	}
	return c.errorAt(path, fmt.Errorf(
		"is a %v, which cannot be saved or cloned unless the type that holds it has MarshalBinary and UnmarshalBinary",
		bad.typ))
}

// A trail is the slices and maps that a walk is inside. It belongs to one walk.
//
// The depth limit alone would stop a cycle, but only after a thousand copies of
// whatever is on it.
type trail []identity

// enter adds the slice or map r, which has count > 0 elements.
func (t *trail) enter(r ref, count int) error {
	id := identity{*(*unsafe.Pointer)(r.at), r.node, count} // both kinds start with a pointer
	switch {
	case slices.Contains(*t, id):
		return errCycle
	case len(*t) == maxDepth:
		return errTooDeep
	}
	*t = append(*t, id)
	return nil
}

func (t *trail) leave() { *t = (*t)[:len(*t)-1] }

func (r ref) marshal() ([]byte, error) {
	b, err := r.value().Addr().Interface().(encoding.BinaryMarshaler).MarshalBinary()
	if err != nil {
		return nil, fmt.Errorf("%v failed to marshal: %w", r.typ, err)
	}
	return b, nil
}

// unmarshal must be given bytes that nothing else uses, in case the method keeps them.
func (r ref) unmarshal(b []byte) error {
	if err := r.value().Addr().Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(b); err != nil {
		return fmt.Errorf("%v failed to unmarshal: %w", r.typ, err)
	}
	return nil
}
