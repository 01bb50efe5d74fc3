package store

import (
	"cmp"
	"slices"
	"sync"
)

// Archetype is a set of component types. Its exported fields are immutable.
type Archetype struct {
	// Types are in the order of their IDs.
	Types []*Type
	// Mask has bit i%8 of byte i/8 set for the type with ID i.
	Mask string

	holds int // by tables; guarded by Store.mu
	slabs slabs
	once  sync.Once // guards kind
	kind  *Kind
}

// Has reports whether the archetype holds t.
func (a *Archetype) Has(t *Type) bool {
	return t.ID/8 < len(a.Mask) && a.Mask[t.ID/8]>>(t.ID%8)&1 != 0
}

// archetype returns the one archetype of these types, which may repeat, with a hold on it.
func (s *Store) archetype(types []*Type) *Archetype {
	types = slices.Compact(slices.SortedFunc(slices.Values(types), func(a, b *Type) int {
		return cmp.Compare(a.ID, b.ID)
	}))
	var mask []byte
	for _, t := range types {
		mask = reach(mask, t.ID/8)
		mask[t.ID/8] |= 1 << (t.ID % 8)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.archetypes[string(mask)]
	if a == nil {
		a = &Archetype{Types: types, Mask: string(mask)}
		s.archetypes[a.Mask] = a
	}
	a.holds++
	return a
}

// release gives up a hold on an archetype, and forgets one that nobody holds.
func (s *Store) release(a *Archetype) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a.holds--; a.holds == 0 {
		delete(s.archetypes, a.Mask)
	}
}
