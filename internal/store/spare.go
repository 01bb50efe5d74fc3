package store

import (
	"math/bits"
	"sync"
	"unsafe"
)

// As one kind of entity gives way to another, some tables grow and others shrink.
// If each left its old arrays to the collector, the heap would peak at twice
// what is in use. So tables hand their large arrays on to each other.

// fewestSpared is the least capacity that is worth handing on, or giving up.
const fewestSpared = 1024

// spares holds the idle arrays of one type, by capacity, until the collector
// takes them. It is safe for concurrent use.
type spares [5]sync.Pool // from fewestSpared to shard.Size

// of returns the pool for a capacity, or nil if there is none.
func (s *spares) of(capacity int) *sync.Pool {
	if capacity < fewestSpared || capacity&(capacity-1) != 0 {
		return nil
	}
	return &s[bits.Len(uint(capacity/fewestSpared))-1]
}

// take returns an array of the type, with any numbers in it but no pointers.
func (t *Type) take(capacity, number int) unsafe.Pointer {
	if pool := t.spares.of(capacity); pool != nil {
		if base, ok := pool.Get().(unsafe.Pointer); ok {
			return base
		}
	}
	return t.allocColumn(capacity, number)
}

// give takes an array that nothing uses, and whose pointers are cleared.
func (t *Type) give(base unsafe.Pointer, capacity int) {
	if pool := t.spares.of(capacity); pool != nil {
		pool.Put(base)
	}
}

// steadyBarriers is how many in a row must leave a table's length about the same
// for it to count as steady.
const steadyBarriers = 8

// history lets a table that fills and empties in every tick keep its arrays.
type history uint8

const (
	settled    history = iota
	justHalved         // by the latest relax
	swinging           // it had to grow again at once, so only Shrink will cut it
)

// relax cuts the capacity of a large table: by half if it has lost most of its
// rows, and to little more than its length if that has become steady.
func (t *Table) relax() {
	rows, capacity := len(t.Entities), cap(t.Entities)
	if t.steady++; max(rows-int(t.steadyRows), int(t.steadyRows)-rows) > rows/64 {
		t.steady, t.steadyRows = 0, uint16(rows)
	}
	if t.history == justHalved {
		t.history = settled
	}
	switch fit := rows + rows/32; {
	case capacity <= fewestSpared || t.history == swinging:
	case rows < capacity/16*7:
		t.resize(capacityFor(capacity)/2, false)
		t.history = justHalved
	case t.steady == steadyBarriers && rows >= 4*fewestSpared && capacity > fit+rows/32:
		t.resize(fit, false)
	}
}
