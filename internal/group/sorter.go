package group

import (
	"math/bits"

	"github.com/shoal-ecs/shoal/internal/buffer"
)

// Sorter brings items into buckets of neighbouring keys, in the fixed order.
//
// One goroutine calls Begin; workers call Put; one calls Seal; and workers take
// the buckets. The caller keeps these stages apart.
type Sorter[V any] struct {
	queue[V]
	span    int   // the number of keys
	offsets []int // of each bucket's items, and one more
}

// bucketsFor returns about how many buckets suit so many items: enough that each
// fits the cache and every worker gets several, and otherwise few, since that
// makes putting cheaper. The number never shows in a result.
func bucketsFor(workers, items int) int {
	const leastItems, cachedItems, cachedBuckets, perWorker = 2048, 16384, 128, 8
	forCache := min(items/cachedItems, cachedBuckets)
	return max(1, forCache, min(items/leastItems, perWorker*(workers-1)))
}

// Begin empties the sorter and readies it for keys below keys, and about so many items.
func (s *Sorter[V]) Begin(workers, keys, items int) {
	s.span = keys
	s.begin(workers, uint32(keys-1), uint(bits.Len(uint((keys-1)/bucketsFor(workers, items)))))
}

// BeginScatter is Begin for items that only [Sorter.Scatter] will take. Its
// cache misses overlap, so buckets pay only by sharing the work.
func (s *Sorter[V]) BeginScatter(workers, keys, items int) {
	if workers == 1 {
		items = 0
	}
	s.Begin(workers, keys, items)
}

// Seal ends the putting, and returns the number of buckets and of items.
func (s *Sorter[V]) Seal() (buckets, items int) {
	s.seal()
	buckets = (s.span-1)>>s.shift + 1
	s.offsets = buffer.Resize(s.offsets, buckets+1)
	clear(s.offsets)
	for _, d := range s.used {
		for i, bucket := range d.touched {
			s.offsets[bucket] += d.counts[i]
		}
	}
	for b, count := range s.offsets {
		s.offsets[b], items = items, items+count
	}
	return buckets, items
}

// Scatter stores each item of a bucket at its key; the last one put wins.
func (s *Sorter[V]) Scatter(worker, bucket int, into []V) {
	for keys, items := range s.read(worker, uint32(bucket)) {
		scatter(keys, items, into)
	}
}

// SealFor is Seal for the buckets that [Sorter.Fill] will put into x, after the
// items of an earlier index unless that is nil. It returns their number and the size of that work.
func (s *Sorter[V]) SealFor(x, earlier *Index[V]) (buckets, size int) {
	buckets, items := s.Seal()
	if earlier != nil {
		items, x.Items = items+len(earlier.Items), emptiedLike(x.Items, earlier.Items)
	}
	x.Starts, x.Items = buffer.Resize(x.Starts, s.span+1), buffer.Resize(x.Items, items)
	x.Starts[0] = 0
	return buckets, items + s.span/8
}

// Fill sorts one bucket into x, and returns where its items are.
func (s *Sorter[V]) Fill(worker, bucket int, x, earlier *Index[V]) (from, to int) {
	// A key's end is the next key's start.
	first := bucket << s.shift
	ends := x.Starts[1+first:]
	ends = ends[:min(uint(len(ends)), 1<<s.shift)]
	from = s.offsets[bucket]
	s.countKeys(worker, uint32(bucket), 0, ends)
	if earlier == nil {
		countsToStarts(ends, uint32(from))
	} else {
		from += int(earlier.Starts[first])
		at := uint32(from)
		for k, count := range ends {
			at += uint32(copy(x.Items[at:], earlier.Range(first+k, first+k+1)))
			ends[k], at = at, at+count
		}
	}
	s.place(worker, uint32(bucket), 0, ends, x.Items)
	return from, int(ends[len(ends)-1])
}
