package contest

import (
	"github.com/shoal-ecs/shoal/internal/buffer"
)

const blockEntries, slabBlocks = 96, 8

// A bag collects entries by bucket from parallel workers, in no order. Its serial
// steps take a moment for each worker, however many buckets and entries there are.
//
// One goroutine calls empty; workers push to their own pockets; and anyone reads
// the buckets. The caller keeps these stages apart.
type bag[E any] struct {
	pockets []*pocket[E] // by worker
	buckets int
	blocks  buffer.Pool[block[E]]
}

type block[E any] struct {
	entries [blockEntries]E
	earlier *block[E] // which is full
}

// A chain is one worker's entries for one bucket.
type chain[E any] struct {
	last *block[E]
	free uint // in the last block, which fills from its end
}

// A pocket is one worker's part of a bag. It belongs to one goroutine at a time.
type pocket[E any] struct {
	_       [64]byte // keeps workers off each other's cache lines
	bag     *bag[E]
	chains  []chain[E] // by bucket; none until the first push
	entries int
	spare   []block[E]
	_       [64]byte
}

// empty drops all entries, and readies the bag for so many workers and buckets.
func (b *bag[E]) empty(workers, buckets int) {
	for _, p := range b.pockets {
		p.chains, p.entries, p.spare = p.chains[:0], 0, nil
	}
	for len(b.pockets) < workers {
		b.pockets = append(b.pockets, &pocket[E]{bag: b})
	}
	b.buckets = buckets
	b.blocks.Reclaim()
}

// push adds each entry to the bucket that to has for it.
func (p *pocket[E]) push(entries []E, to []uint8) {
	if len(p.chains) == 0 {
		p.chains = buffer.Resize(p.chains, p.bag.buckets)
		clear(p.chains)
	}
	p.entries += len(entries)
	chains, to := p.chains, to[:len(entries)]
	for i := range entries {
		c := &chains[to[i]]
		if c.free == 0 {
			p.extend(c)
		}
		c.free--
		c.last.entries[c.free] = entries[i]
	}
}

//go:noinline
func (p *pocket[E]) extend(c *chain[E]) {
	if len(p.spare) == 0 {
		p.spare = p.bag.blocks.Take(slabBlocks)
	}
	p.spare[0].earlier = c.last
	c.last, c.free, p.spare = &p.spare[0], blockEntries, p.spare[1:]
}

// len returns the number of entries.
func (b *bag[E]) len() (n int) {
	for _, p := range b.pockets {
		n += p.entries
	}
	return n
}

// appendRuns appends a bucket's entries to runs, some at a time.
func (b *bag[E]) appendRuns(runs [][]E, bucket int) [][]E {
	for _, p := range b.pockets {
		if bucket < len(p.chains) {
			for c := p.chains[bucket]; c.last != nil; c = (chain[E]{last: c.last.earlier}) {
				runs = append(runs, c.last.entries[c.free:])
			}
		}
	}
	return runs
}
