package network

import (
	"math/bits"

	"github.com/shoal-ecs/shoal"
)

// longList is the length above which a list that changes gets an index. So a change
// costs about the same at a hub as anywhere else.
const longList = 64

// An index finds a neighbour's place in one list. It is a hash table with linear probing,
// at most half full, of places plus 1. The keys stay in the list, so it takes a fraction of
// a map's memory, and it never allocates. It belongs to its block's writer, and shows in no result.
type index []uint32

func (x index) home(e shoal.Entity) int {
	const golden = 0x9e3779b97f4a7c15
	slot, _ := bits.Mul64(e.Bits()*golden, uint64(len(x)))
	return int(slot)
}

func (x index) next(slot int) int { return (slot + 1) & (len(x) - 1) }

// slotOf returns the slot that has e's place, or else the free one that would.
func slotOf[V any](x index, list []Neighbour[V], e shoal.Entity) int {
	slot := x.home(e)
	for x[slot] != 0 && list[x[slot]-1].Entity != e {
		slot = x.next(slot)
	}
	return slot
}

func addTo[V any](x index, list []Neighbour[V], at int) {
	x[slotOf(x, list, list[at].Entity)] = uint32(at + 1)
}

// removeFrom comes before the list's last neighbour replaces the one at this place.
func removeFrom[V any](x index, list []Neighbour[V], at int) {
	hole, mask := slotOf(x, list, list[at].Entity), len(x)-1
	for slot := x.next(hole); x[slot] != 0; slot = x.next(slot) {
		// A search for this one would stop at the hole, if that lies on the way from its home.
		if home := x.home(list[x[slot]-1].Entity); (slot-home)&mask >= (slot-hole)&mask {
			x[hole], hole = x[slot], slot
		}
	}
	x[hole] = 0
	if last := len(list) - 1; at != last {
		x[slotOf(x, list, list[last].Entity)] = uint32(at + 1)
	}
}

func (b *block[V]) indexOf(e shoal.Entity) index {
	if b.indexes == nil {
		return nil
	}
	return b.indexes[e.Index()%blockSize]
}

// find returns the place of other in the list of self, or -1. It writes nothing.
func (b *block[V]) find(self, other shoal.Entity) int {
	list := b.nodeOf(self).Neighbours
	if x := b.indexOf(self); x != nil {
		return int(x[slotOf(x, list, other)]) - 1
	}
	for at := range list {
		if list[at].Entity == other {
			return at
		}
	}
	return -1
}

// seek is find for the block's writer, who indexes a long list first.
func (b *block[V]) seek(self, other shoal.Entity) int {
	if list := b.nodeOf(self).Neighbours; len(list) > longList && b.indexOf(self) == nil {
		if b.indexes == nil {
			b.indexes = make([]index, blockSize)
		}
		x := b.pool.takeIndex(cap(list))
		for at := range list {
			addTo(x, list, at)
		}
		b.indexes[self.Index()%blockSize] = x
	}
	return b.find(self, other)
}
