package group

import (
	"iter"
	"slices"

	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/step"
	"github.com/shoal-ecs/shoal/scheduler"
)

// A queue collects keyed items from the tasks of one job, in buckets of
// neighbouring keys, and gives each bucket back in the fixed order. Its memory
// follows the items, whatever their size and their keys.
//
// One goroutine calls begin; workers call Put; one calls seal; and workers read
// the buckets. The caller keeps these stages apart.
type queue[V any] struct {
	desks  []*desk[V] // by worker
	used   []*desk[V] // those with items, from seal on
	shift  uint       // takes a key to its bucket
	single bool       // all keys are in bucket 0

	keys  buffer.Pool[uint32]
	items buffer.Pool[V]
	runs  buffer.Pool[run[V]]
}

// begin empties the queue, and readies it for keys up to last.
func (q *queue[V]) begin(workers int, last uint32, shift uint) {
	for _, d := range q.desks {
		d.abandon()
	}
	for len(q.desks) < workers {
		q.desks = append(q.desks, &desk[V]{queue: q})
	}
	q.keys.Reclaim()
	q.items.Reclaim()
	q.runs.Reclaim()
	q.shift, q.single = shift, last>>shift == 0
}

// Put adds an item.
func (q *queue[V]) Put(w *scheduler.Worker, key int, item V) {
	inline.DoWithin(func() {
		d, order := q.desks[w.Index()], w.Order()
		if n := uint(d.staged); n < uint(len(d.items)) && d.order == order {
			d.staged++
			d.keys[n%stageItems] = uint32(key)
			d.items[n] = item
		} else {
			d.putSlowly(order, uint32(key), item)
		}
	})
}

// PutAll adds an item for each key. A worker's calls must not fall in order, which places them in the fixed order.
func (q *queue[V]) PutAll(worker int, order uint64, keys []uint32, items []V) {
	for d := q.desks[worker]; len(keys) > 0; {
		d.putSlowly(order, keys[0], items[0])
		n := copy(d.items[1:], items[1:len(keys)])
		d.staged += copy(d.keys[1:], keys[1:1+n])
		keys, items = keys[1+n:], items[1+n:]
	}
}

// Flush returns a step for the end of the putting, which does most of the sealing in parallel.
func (q *queue[V]) Flush() step.Step {
	return step.Flush(func() int { return len(q.desks) }, func(i int) { q.desks[i].close() })
}

// seal ends the putting.
func (q *queue[V]) seal() {
	q.used = slices.Grow(q.used[:0], len(q.desks))
	for _, d := range q.desks {
		if d.close(); d.state == closed {
			q.used = append(q.used, d)
		}
	}
}

// buckets returns, in the memory of into, the buckets that have items, in rising order.
func (q *queue[V]) buckets(into []uint32) []uint32 {
	into = into[:0]
	for _, d := range q.used {
		// Merging desk by desk keeps the slice short on many workers.
		if into = append(into, d.touched...); len(d.touched) > 0 {
			slices.Sort(into)
			into = slices.Compact(into)
		}
	}
	return into
}

// count returns the number of a bucket's items.
func (q *queue[V]) count(bucket uint32) (n int) {
	for _, d := range q.used {
		if found := d.find(bucket); found != nil {
			n += found.count
		}
	}
	return n
}

// read yields a bucket's keys and items, a run at a time, in the fixed order.
func (q *queue[V]) read(worker int, bucket uint32) iter.Seq2[[]uint32, []V] {
	return func(yield func([]uint32, []V) bool) { q.merge(worker, bucket, yield) }
}

// A cursor is a desk's next run. It has the order too, to spare comparisons a cache miss.
type cursor[V any] struct {
	order uint64
	run   *run[V]
}

func (q *queue[V]) merge(worker int, bucket uint32, yield func([]uint32, []V) bool) {
	own := q.desks[worker]
	own.cursors = slices.Grow(own.cursors[:0], len(q.desks))
	heap := own.cursors
	for _, d := range q.used {
		if found := d.find(bucket); found != nil && found.head != nil {
			heap = append(heap, cursor[V]{run: found.head})
		}
	}
	for i := range heap { // in a loop of their own, the cache misses overlap
		heap[i].order = heap[i].run.order
	}
	for i := len(heap)/2 - 1; i >= 0; i-- {
		sink(heap, i)
	}
	for len(heap) > 0 {
		r := heap[0].run
		if r.next != nil {
			heap[0] = cursor[V]{r.next.order, r.next}
		} else {
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		sink(heap, 0)
		if !yield(r.keys, r.items) {
			return
		}
	}
}

// sink moves a cursor down a binary heap, which has the lowest order on top.
func sink[V any](heap []cursor[V], at int) {
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].order < heap[child].order {
			child++
		}
		if heap[at].order <= heap[child].order {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}

// A bucket is sorted by counting, in three stages. Each stretch of 1<<coarse of its
// keys has one of ends, which goes from a count, to a start, to the place after its
// last item. Within a stretch, the items keep the fixed order.

func (q *queue[V]) countKeys(worker int, bucket uint32, coarse uint, ends []uint32) {
	clear(ends)
	for keys := range q.read(worker, bucket) {
		countKeys(keys, bucket<<q.shift, coarse, ends)
	}
}

func countsToStarts(ends []uint32, at uint32) {
	for k, count := range ends {
		ends[k], at = at, at+count
	}
}

func (q *queue[V]) place(worker int, bucket uint32, coarse uint, ends []uint32, items []V) {
	for keys, from := range q.read(worker, bucket) {
		place(keys, from, bucket<<q.shift, coarse, ends, items)
	}
}

// The loops over a run have functions of their own, since a closure would load what it has captured for each item.

//go:noinline
func countKeys(keys []uint32, first uint32, coarse uint, counts []uint32) {
	for _, key := range keys {
		counts[(key-first)>>(coarse&31)]++
	}
}

//go:noinline
func place[V any](keys []uint32, from []V, first uint32, coarse uint, ends []uint32, into []V) {
	from = from[:len(keys)]
	for i, key := range keys {
		end := &ends[(key-first)>>(coarse&31)]
		at := *end
		*end = at + 1
		into[at] = from[i]
	}
}

//go:noinline
func scatter[V any](keys []uint32, from, into []V) {
	from = from[:len(keys)]
	for i, key := range keys {
		into[key] = from[i]
	}
}
