package store

import (
	"math/bits"
	"unsafe"
)

// Shrink frees the room that tables and arenas do not use. Tables keep their
// order, even when empty. Nothing else may use the store meanwhile.
func (s *Store) Shrink() {
	for _, sh := range s.Shards() {
		sh.arena.Release()
		for _, t := range sh.Tables() {
			if fit := capacityFor(len(t.Entities)); fit < cap(t.Entities) || t.carved {
				t.resize(min(fit, cap(t.Entities)), false)
			}
		}
	}
	s.dropSlabs()
	s.era.Inc()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, k := range s.kinds {
		k.pages.mu.Lock()
		k.pages.idle, k.pages.total, k.pages.bytes = nil, 0, 0
		k.pages.mu.Unlock()
	}
}

// capacityFor returns a power of two, so that a table that fills its shard wastes nothing.
func capacityFor(rows int) int {
	if rows == 0 {
		return 0
	}
	return max(8, 1<<bits.Len(uint(rows-1)))
}

// mapEntry is about what a small entry takes in a map.
const mapEntry = 32

// A kind takes about this much with its type, if that was made for copying.
const kindBytes, fieldBytes = 600, 100

// Bytes returns about how much memory the shard holds, without what values point at.
func (sh *Shard) Bytes() int64 {
	total := int64(unsafe.Sizeof(*sh))
	for _, lost := range sh.Lost {
		total += int64(cap(lost)) * int64(unsafe.Sizeof(lost[0]))
	}
	for _, t := range sh.Tables() {
		row := unsafe.Sizeof(t.Entities[0])
		for i := range t.columns {
			row += t.columns[i].size
		}
		// Beside its rows it has its entries in the shard's lists, and in the view of each type.
		own := unsafe.Sizeof(*t) + uintptr(cap(t.columns))*unsafe.Sizeof(column{}) + uintptr(2+len(t.Archetype.Types))*wordSize + mapEntry
		if t.edges != nil {
			own += 6 * mapEntry // a map starts with room for several
		}
		for _, g := range t.edges {
			own += unsafe.Sizeof(*g) + uintptr(cap(g.kept)+cap(g.fields)+cap(g.stamps))*unsafe.Sizeof(field{})
		}
		total += int64(row)*int64(cap(t.Entities)) + int64(own)
	}
	return total
}

// Bytes returns about how much memory the store holds beside its shards.
func (s *Store) Bytes() (total int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.archetypes {
		total += int64(unsafe.Sizeof(*a) + uintptr(cap(a.Types))*wordSize + mapEntry)
	}
	for _, k := range s.kinds {
		k.pages.mu.Lock()
		total += k.pages.bytes + kindBytes + fieldBytes*int64(len(k.Types))
		k.pages.mu.Unlock()
	}
	return total
}
