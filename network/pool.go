package network

import "math/bits"

const (
	leastRoom = 4
	slabSize  = 512 // short lists are cut from slabs of so many neighbours
)

// A pool keeps the memory that a block's lists and indexes have given up, so that
// a graph that changes at a steady size stops allocating. It belongs to its block's writer.
type pool[V any] struct {
	slab    []Neighbour[V]
	lists   shelves[Neighbour[V]]
	indexes shelves[uint32]
}

// take returns an empty list with room for at least n.
func (p *pool[V]) take(n int) []Neighbour[V] {
	n = roundUp(max(n, leastRoom))
	if list := p.lists.take(n); list != nil {
		return list[:0]
	}
	if n > slabSize/8 {
		return make([]Neighbour[V], 0, n)
	}
	if len(p.slab) < n {
		p.slab = make([]Neighbour[V], slabSize)
	}
	list := p.slab[:0:n]
	p.slab = p.slab[n:]
	return list
}

func (p *pool[V]) give(list []Neighbour[V]) {
	if clear(list); cap(list) >= leastRoom {
		p.lists.give(list)
	}
}

// takeIndex returns an empty index for a list of this capacity.
func (p *pool[V]) takeIndex(capacity int) index {
	n := roundUp(2 * capacity)
	if x := p.indexes.take(n); x != nil {
		return x
	}
	return make(index, n)
}

func (p *pool[V]) giveIndex(x index) {
	clear(x)
	p.indexes.give(x)
}

func roundUp(n int) int { return 1 << bits.Len(uint(n-1)) }

// shelves has, at k, slices with room for at least 2^k.
type shelves[T any] [][][]T

// take returns a slice whose length and capacity are n, a power of two, or nil if there is none.
func (s shelves[T]) take(n int) []T {
	k := bits.TrailingZeros(uint(n))
	if k >= len(s) || len(s[k]) == 0 {
		return nil
	}
	last := len(s[k]) - 1
	taken := s[k][last]
	s[k] = s[k][:last]
	return taken[:n:n]
}

func (s *shelves[T]) give(slice []T) {
	k := bits.Len(uint(cap(slice))) - 1
	for len(*s) <= k {
		*s = append(*s, nil)
	}
	(*s)[k] = append((*s)[k], slice)
}
