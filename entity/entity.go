// Package entity defines the handle by which a world's entities are known.
package entity

import (
	"fmt"
	"strconv"
	"strings"
)

// ID is a handle to an entity: the index of a slot, and the generation that
// tells the slot's successive entities apart. The zero ID is never alive.
//
// An ID is an immutable, comparable value, safe to share between goroutines.
type ID struct {
	index, generation uint32
}

// New returns the handle with the given index and generation.
func New(index, generation uint32) ID { return ID{index, generation} }

// FromBits reverses [ID.Bits].
func FromBits(bits uint64) ID { return ID{uint32(bits), uint32(bits >> 32)} }

// Index returns the number of the entity's slot.
func (id ID) Index() uint32 { return id.index }

// Generation returns 1 for a slot's first entity, 2 for its next, and so on.
func (id ID) Generation() uint32 { return id.generation }

// Bits returns the generation in the high 32 bits and the index in the low.
func (id ID) Bits() uint64 { return uint64(id.generation)<<32 | uint64(id.index) }

// String returns the index in hexadecimal and the generation in decimal, as in
// E-00000001:00001.
func (id ID) String() string { return fmt.Sprintf("E-%08x:%05d", id.index, id.generation) }

// MarshalText returns the form that [ID.String] gives. JSON uses it too.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reverses [ID.MarshalText]. On an error the handle is unchanged.
func (id *ID) UnmarshalText(text []byte) error {
	rest, prefixed := strings.CutPrefix(string(text), "E-")
	hex, decimal, _ := strings.Cut(rest, ":")
	index, indexErr := strconv.ParseUint(hex, 16, 32)
	generation, generationErr := strconv.ParseUint(decimal, 10, 32)
	if !prefixed || indexErr != nil || generationErr != nil {
		return fmt.Errorf("shoal: %q is not an entity handle; write one like E-0000002a:00001", text)
	}
	*id = ID{uint32(index), uint32(generation)}
	return nil
}
