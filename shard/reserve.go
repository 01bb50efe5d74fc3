package shard

import (
	"math/bits"
	"slices"

	"github.com/shoal-ecs/shoal/entity"
)

const allWords = 1 << 32 / 64

// FreeSet ranks the free slots of some shards by index, followed by those of
// the shards that do not exist yet. While the shards stay unchanged, goroutines
// that draw from separate ranges of ranks get distinct handles without
// sharing anything, and which handles they get does not depend on timing.
//
// Between calls of [FreeSet.Freeze] it is safe for concurrent use.
type FreeSet struct {
	shards []*Shard
	upTo   []int64 // free slots in shards[:i+1]
}

// Freeze ranks the free slots of shards, which must be numbered from 0. There
// must be at least one.
func (f *FreeSet) Freeze(shards []*Shard) {
	f.shards, f.upTo = shards, f.upTo[:0]
	var total int64
	for _, s := range shards {
		total += int64(s.free)
		f.upTo = append(f.upTo, total)
	}
}

// At returns a cursor whose first handle is that of the free slot of this rank.
func (f *FreeSet) At(rank int64) Cursor {
	n, _ := slices.BinarySearch(f.upTo, rank+1)
	if n > 0 {
		rank -= f.upTo[n-1]
	}
	c := Cursor{shards: f.shards, word: n * words}
	if n == len(f.shards) {
		c.word = int(min(int64(c.word)+rank/64, allWords))
		rank %= 64
	}
	for ; c.word < allWords; c.word++ {
		c.load()
		count := int64(bits.OnesCount64(c.free))
		if rank < count {
			for range rank {
				c.free &= c.free - 1
			}
			return c
		}
		rank -= count
	}
	return Cursor{word: allWords}
}

// Cursor draws handles from a [FreeSet] in the order of their indices. It
// changes no slot: a handle comes to life by [Shard.Occupy].
//
// A Cursor belongs to one goroutine at a time.
type Cursor struct {
	shards []*Shard
	shard  *Shard // of the word; nil if it does not exist yet
	word   int    // counted across all shards
	free   uint64 // the slots of that word not yet drawn
}

// Next returns the next handle, or false when the indices have run out.
func (c *Cursor) Next() (e entity.ID, ok bool) {
	ok = inline(func() bool {
		if c.free == 0 && !c.advance() {
			return false
		}
		index := uint32(c.word)*64 + uint32(bits.TrailingZeros64(c.free))
		c.free &= c.free - 1
		if e = entity.New(index, 1); c.shard != nil {
			e = c.shard.successor(index)
		}
		return true
	})
	return e, ok
}

// advance moves to the next word that has a free slot, and reports whether there is one.
func (c *Cursor) advance() bool {
	for c.free == 0 {
		c.word++
		for n := c.word / words; n < len(c.shards) && c.shards[n].Free() == 0; n++ {
			c.word = (n + 1) * words
		}
		if c.word >= allWords {
			c.word = allWords
			return false
		}
		c.load()
	}
	return true
}

func (c *Cursor) load() {
	c.shard, c.free = nil, ^uint64(0)
	if n := c.word / words; n < len(c.shards) {
		c.shard = c.shards[n]
		c.free = ^c.shard.used[c.word%words]
	}
}
