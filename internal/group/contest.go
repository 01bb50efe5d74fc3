package group

import (
	"hash/maphash"
	"math/bits"

	"github.com/shoal-ecs/shoal/commands"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/scheduler"
)

// Entry is an entity's part in a contest for a key.
type Entry[K comparable] struct {
	Key    K
	Entity entity.ID
	hash   uint32
	// Mark is the caller's to use.
	Mark bool
}

// Contest brings entries with equal keys together, for any comparable key. The
// order of groups, and of the entries in one, is arbitrary: the caller must
// decide each group by something that does not depend on it.
//
// One goroutine calls Begin; workers call Put; one calls Seal; and workers take
// the buckets. The caller keeps these stages apart.
type Contest[K comparable] struct {
	queue   commands.Queue[Entry[K]]
	seed    maphash.Seed
	buckets uint64
	scratch []*scratch[K] // by worker
}

type scratch[K comparable] struct {
	table   []uint32 // open addressing: 1 + the index of the latest entry with a key
	entries []*Entry[K]
	earlier []uint32 // likewise, the entry before each with the same key
	group   []*Entry[K]
	_       [64]byte // keeps workers off each other's cache lines
}

// Begin empties the contest and readies it for about so many entries.
func (c *Contest[K]) Begin(workers, entries int) {
	if c.scratch == nil {
		c.seed = maphash.MakeSeed()
	}
	for len(c.scratch) < workers {
		c.scratch = append(c.scratch, new(scratch[K]))
	}
	c.queue.Reset()
	c.queue.Buffer(workers - 1)
	c.buckets = uint64(bucketsFor(entries))
}

// Put adds an entry.
func (c *Contest[K]) Put(w *scheduler.Worker, key K, e entity.ID, mark bool) {
	hash := maphash.Comparable(c.seed, key)
	c.queue.Buffer(w.Index()).Push(int(hash>>32*c.buckets>>32), 0, Entry[K]{key, e, uint32(hash), mark})
}

// Seal ends the putting, and returns the number of buckets and of entries.
func (c *Contest[K]) Seal() (buckets, entries int) {
	for b := range int(c.buckets) {
		entries += c.queue.Len(b)
	}
	return int(c.buckets), entries
}

// Groups calls visit for each key of a bucket with its entries, which it may reorder.
func (c *Contest[K]) Groups(w *scheduler.Worker, bucket int, visit func([]*Entry[K])) {
	s := c.scratch[w.Index()]
	n := c.queue.Len(bucket)
	table := Resize(s.table, 2<<bits.Len(uint(n)))
	entries, earlier := Resize(s.entries, n)[:0], Resize(s.earlier, n)
	s.table, s.entries, s.earlier = table, entries, earlier
	clear(table)
	mask := uint32(len(table) - 1)
	for _, run := range c.queue.Buffer(w.Index()).Merge(bucket) {
		for i := range run {
			entry := &run[i]
			at := entry.hash & mask
			for ; table[at] != 0; at = (at + 1) & mask {
				if other := entries[table[at]-1]; other.hash == entry.hash && other.Key == entry.Key {
					break
				}
			}
			earlier[len(entries)] = table[at]
			entries = append(entries, entry)
			table[at] = uint32(len(entries))
		}
	}
	// Going backwards, each group is met at its latest entry.
	const visited = ^uint32(0)
	group := s.group
	for i := n; i > 0; i-- {
		if earlier[i-1] == visited {
			continue
		}
		group = group[:0]
		for j := uint32(i); j != 0; {
			group = append(group, entries[j-1])
			j, earlier[j-1] = earlier[j-1], visited
		}
		visit(group)
	}
	s.group = group
}
