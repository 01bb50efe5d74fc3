// Package group gathers what parallel tasks emit by key. Tasks push into
// buckets of keys, and the buckets are then worked through in parallel.
package group

import (
	"math/bits"
	"slices"

	"github.com/shoal-ecs/shoal/commands"
	"github.com/shoal-ecs/shoal/scheduler"
)

// bucketsFor returns how many buckets suit this many items: few enough that
// pushing stays in the cache, and many enough to share between workers. The
// number never shows in a result.
func bucketsFor(items int) int { return min(1+items/4096, 256) }

// Resize returns s with length n and any contents. It grows with room to
// spare, so that a length that wavers stops allocating.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

// Index holds items by key, for keys from 0 up. It is plain data, safe for
// concurrent reading.
type Index[V any] struct {
	// Starts has, for each key and one more, where its items begin.
	Starts []uint32
	// Items are by key, and within a key in the fixed order.
	Items []V
}

// Range returns the items of the keys from from up to to.
func (x *Index[V]) Range(from, to int) []V {
	if to >= len(x.Starts) {
		return nil
	}
	return slices.Clip(x.Items[x.Starts[from]:x.Starts[to]])
}

// Keyed is an item with its key.
type Keyed[V any] struct {
	Key  uint32
	Item V
}

// Sorter brings items into buckets of neighbouring keys, in the fixed order.
//
// One goroutine calls Begin; workers call Put; one calls Seal; and workers take
// the buckets. The caller keeps these stages apart.
type Sorter[V any] struct {
	queue   commands.Queue[Keyed[V]]
	keys    int
	shift   uint
	offsets []int // of each bucket's items, and one more
}

// Begin empties the sorter and readies it for keys below keys, and about so many items.
func (s *Sorter[V]) Begin(workers, keys, items int) {
	s.queue.Reset()
	s.queue.Buffer(workers - 1)
	s.keys, s.shift = keys, uint(bits.Len(uint((keys-1)/bucketsFor(items))))
}

// Put adds an item.
func (s *Sorter[V]) Put(w *scheduler.Worker, key int, item V) {
	s.queue.Buffer(w.Index()).Push(key>>s.shift, w.Order(), Keyed[V]{uint32(key), item})
}

// Seal ends the putting, and returns the number of buckets and of items.
func (s *Sorter[V]) Seal() (buckets, items int) {
	buckets = (s.keys-1)>>s.shift + 1
	s.offsets = Resize(s.offsets, buckets+1)
	for b := range buckets {
		s.offsets[b] = items
		items += s.queue.Len(b)
	}
	s.offsets[buckets] = items
	return buckets, items
}

// Scatter stores each item of a bucket at its key; the last one put wins.
func (s *Sorter[V]) Scatter(w *scheduler.Worker, bucket int, into []V) {
	for _, run := range s.queue.Buffer(w.Index()).Merge(bucket) {
		for i := range run {
			into[run[i].Key] = run[i].Item
		}
	}
}

// SealFor is Seal for the buckets that [Sorter.Fill] will put into x. It
// returns their number and the size of that work.
func (s *Sorter[V]) SealFor(x *Index[V]) (buckets, size int) {
	buckets, items := s.Seal()
	x.Starts, x.Items = Resize(x.Starts, s.keys+1), Resize(x.Items, items)
	x.Starts[0] = 0
	return buckets, items + s.keys/8
}

// Fill sorts one bucket into x, by counting.
func (s *Sorter[V]) Fill(w *scheduler.Worker, bucket int, x *Index[V]) {
	// ends[k] goes from key k's count, to its start, to its end: the next key's start.
	ends, items := x.Starts[1:], x.Items
	first := bucket << s.shift
	own := ends[first : first+min(1<<s.shift, s.keys-first)]
	clear(own)
	buffer := s.queue.Buffer(w.Index())
	for _, run := range buffer.Merge(bucket) {
		for i := range run {
			ends[run[i].Key]++
		}
	}
	countsToStarts(own, uint32(s.offsets[bucket]))
	for _, run := range buffer.Merge(bucket) {
		for i := range run {
			end := &ends[run[i].Key]
			items[*end] = run[i].Item
			*end++
		}
	}
}

func countsToStarts(counts []uint32, at uint32) {
	for k, count := range counts {
		counts[k], at = at, at+count
	}
}
