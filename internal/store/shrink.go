package store

import (
	"math/bits"
	"unsafe"
)

// Shrink frees the room that tables and arenas do not use. Tables keep their
// order, even when empty. Nothing else may use the store meanwhile.
func (s *Store) Shrink() {
	for _, sh := range s.Shards() {
		for _, t := range sh.Tables() {
			if fit := capacityFor(len(t.Entities)); fit < cap(t.Entities) || t.carved {
				t.resize(min(fit, cap(t.Entities)), false)
			}
		}
	}
	s.dropSlabs()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, k := range s.kinds {
		k.pages.mu.Lock()
		k.pages.idle, k.pages.total = nil, 0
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

// Bytes returns the size of the shard's slots and columns.
func (sh *Shard) Bytes() int64 {
	total := int64(unsafe.Sizeof(*sh))
	for _, t := range sh.Tables() {
		row := unsafe.Sizeof(t.Entities[0])
		for i := range t.columns {
			row += t.columns[i].size
		}
		total += int64(row) * int64(cap(t.Entities))
	}
	return total
}
