package store

import (
	"sync"
	"unsafe"

	"github.com/shoal-ecs/shoal/shard"
)

// A loop over a large world runs at the speed of the hardware prefetcher, which
// takes about a microsecond to find its stride again after a gap of even a few
// cache lines. So an archetype's tables in successive shards, which loops visit
// in turn, get their columns end to end from shared slabs. That needs their
// final size, which can be foreseen where set-up code fills shards alike.

const (
	fewestCarved = 64      // rows; smaller tables are not worth a guess
	wobble       = 4       // rows by which tables may differ and be alike
	largestSlab  = 1 << 20 // bytes; its unused end is wasted
)

// slabs is an archetype's supply of columns. It is safe for concurrent use.
type slabs struct {
	mu     sync.Mutex
	latest *Table // the last of its tables to get its first rows
	rows   int    // that the one before it had then
	byType map[*Type]*slab
}

type slab struct {
	base         unsafe.Pointer
	used, length int // in values
	carved       int // from all the column's slabs so far
}

// guess returns the capacity for a table that is getting its first rows, or 0.
func (s *slabs) guess(t *Table) int {
	if t.shard.store.Ticking.Load() {
		return 0 // a barrier takes shards in any order, and Bytes would show it
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	before, earlier := s.latest, s.rows
	s.latest, s.rows = t, 0
	// Waiting for another shard's lock while holding one could deadlock.
	if before == nil || before.shard == t.shard || !before.shard.TryLock() {
		return 0
	}
	s.rows = len(before.Entities)
	before.shard.Unlock()
	if s.rows < fewestCarved || max(s.rows-earlier, earlier-s.rows) > wobble {
		return 0
	}
	return min(s.rows+wobble, shard.Size)
}

// carve returns room for n values of the column with this number.
func (s *slabs) carve(typ *Type, n, number int) unsafe.Pointer {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.byType[typ]
	if b == nil {
		if b = new(slab); s.byType == nil {
			s.byType = map[*Type]*slab{}
		}
		s.byType[typ] = b
	}
	if b.length-b.used < n {
		b.used, b.length = 0, n*max(min(2*b.carved, largestSlab/int(typ.size))/n, 1)
		b.base = typ.allocColumn(b.length, number)
		if typ.pointers == nil {
			// Touching the pages in one go gets physical ones that lie in sequence too.
			clear(unsafe.Slice((*byte)(b.base), uintptr(b.length)*typ.size))
		}
	}
	at := unsafe.Add(b.base, uintptr(b.used)*typ.size) // inside the slab, as n > 0
	b.used, b.carved = b.used+n, b.carved+n
	return at
}

// dropSlabs lets go of the slabs, which live on only in the tables that use them.
func (s *Store) dropSlabs() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.archetypes {
		a.slabs.mu.Lock()
		a.slabs.latest, a.slabs.rows, a.slabs.byType = nil, 0, nil
		a.slabs.mu.Unlock()
	}
}
