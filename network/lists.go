package network

import (
	"slices"

	"github.com/shoal-ecs/shoal"
)

// blockSize is a part of the snapshot format.
const blockSize = 1024

// lists has a list of neighbours for each entity, by its index. Any number of goroutines may
// read it, or else one may write to each block. What is saved of it follows from the
// lists' contents alone, so that equal graphs have equal digests.
type lists[V any] struct{ Blocks []block[V] }

type block[V any] struct {
	Nodes []node[V] // nil without any edge
	// Halves counts the neighbours in the lists, and Rising those whose index is at least their list's.
	Halves, Rising int

	pool    pool[V]   `shoal:"-"`
	indexes []index   `shoal:"-"` // by node; nil until one has an index
	unused  []node[V] `shoal:"-"` // for Nodes, while that is nil
}

// A node is zero unless it has neighbours.
type node[V any] struct {
	Self       shoal.Entity
	Neighbours []Neighbour[V]
}

func rising(self, other shoal.Entity) int {
	if other.Index() >= self.Index() {
		return 1
	}
	return 0
}

func (l *lists[V]) blockOf(e shoal.Entity) *block[V] { return &l.Blocks[e.Index()/blockSize] }
func (b *block[V]) nodeOf(e shoal.Entity) *node[V]   { return &b.Nodes[e.Index()%blockSize] }

// of returns e's list. It takes any handle.
func (l *lists[V]) of(e shoal.Entity) []Neighbour[V] {
	if i := uint(e.Index()); i/blockSize < uint(len(l.Blocks)) {
		if nodes := l.Blocks[i/blockSize].Nodes; i%blockSize < uint(len(nodes)) && nodes[i%blockSize].Self == e {
			return slices.Clip(nodes[i%blockSize].Neighbours)
		}
	}
	return nil
}

// reach adds the blocks up to that of an index. Those that were dropped come back with their memory.
func (l *lists[V]) reach(index uint32) {
	if n := int(index/blockSize) + 1; n > len(l.Blocks) {
		l.Blocks = slices.Grow(l.Blocks, n-len(l.Blocks))[:n]
	}
}

func (l *lists[V]) dropEmptyBlocks() {
	for n := len(l.Blocks); n > 0 && l.Blocks[n-1].Nodes == nil; n-- {
		l.Blocks = l.Blocks[:n-1]
	}
}

// claim returns the node of a live entity, for a neighbour to be added. Its block must have been reached.
func (b *block[V]) claim(e shoal.Entity) *node[V] {
	if b.Nodes == nil {
		if b.Nodes, b.unused = b.unused, nil; b.Nodes == nil {
			b.Nodes = make([]node[V], blockSize)
		}
	}
	n := b.nodeOf(e)
	n.Self = e
	return n
}

// put adds other to the list of self, or replaces its value there.
func (l *lists[V]) put(self, other shoal.Entity, v V) {
	b := l.blockOf(self)
	n := b.claim(self)
	if at := b.seek(self, other); at >= 0 {
		n.Neighbours[at].Value = v
		return
	}
	if len(n.Neighbours) == cap(n.Neighbours) {
		b.move(n, len(n.Neighbours)+1)
	}
	n.Neighbours = append(n.Neighbours, Neighbour[V]{v, other})
	b.Halves, b.Rising = b.Halves+1, b.Rising+rising(self, other)
	if x := b.indexOf(self); x != nil {
		addTo(x, n.Neighbours, len(n.Neighbours)-1)
	}
}

// remove takes other out of the list of self, and reports whether it was there. It takes any handles.
func (l *lists[V]) remove(self, other shoal.Entity) bool {
	if len(l.of(self)) == 0 {
		return false
	}
	b := l.blockOf(self)
	n, at := b.nodeOf(self), b.seek(self, other)
	if at < 0 {
		return false
	}
	if x := b.indexOf(self); x != nil {
		removeFrom(x, n.Neighbours, at)
	}
	last := len(n.Neighbours) - 1
	n.Neighbours[at] = n.Neighbours[last]
	n.Neighbours[last], n.Neighbours = Neighbour[V]{}, n.Neighbours[:last]
	b.Halves, b.Rising = b.Halves-1, b.Rising-rising(self, other)
	if last == 0 {
		b.release(n)
	} else if room := cap(n.Neighbours); room > 2*leastRoom && last <= room/4 {
		b.move(n, 2*last)
	}
	return true
}

// cut removes e's list, and the other halves of its edges.
func (l *lists[V]) cut(e shoal.Entity, others *lists[V]) {
	list := l.of(e)
	if len(list) == 0 {
		return
	}
	b := l.blockOf(e)
	for _, other := range list {
		if other.Entity != e { // a loop's other half is this one, or is in a list that is cut next
			others.remove(other.Entity, e)
		}
		b.Rising -= rising(e, other.Entity)
	}
	b.Halves -= len(list)
	b.release(b.nodeOf(e))
}

// move gives a list new memory, with room for at least so many.
func (b *block[V]) move(n *node[V], room int) {
	moved := append(b.pool.take(room), n.Neighbours...)
	b.dropMemory(n)
	n.Neighbours = moved
}

func (b *block[V]) release(n *node[V]) {
	b.dropMemory(n)
	if *n = (node[V]{}); b.Halves == 0 {
		b.Nodes, b.unused = nil, b.Nodes
	}
}

// dropMemory drops the index too, whose size suits the list's capacity.
func (b *block[V]) dropMemory(n *node[V]) {
	b.pool.give(n.Neighbours)
	if x := b.indexOf(n.Self); x != nil {
		b.pool.giveIndex(x)
		b.indexes[n.Self.Index()%blockSize] = nil
	}
}

// trim packs each block's lists, and drops all else.
func (l *lists[V]) trim() {
	packed := make([]block[V], len(l.Blocks))
	for i := range packed {
		b := &l.Blocks[i]
		room := make([]Neighbour[V], b.Halves)
		for k := range b.Nodes {
			if n := copy(room, b.Nodes[k].Neighbours); n > 0 {
				b.Nodes[k].Neighbours, room = room[:n:n], room[n:]
			}
		}
		packed[i] = block[V]{Nodes: b.Nodes, Halves: b.Halves, Rising: b.Rising}
	}
	l.Blocks = packed
}
