package group

import (
	"iter"
	"slices"

	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/scheduler"
)

// A queue collects keyed items from the tasks of one job, in buckets of
// neighbouring keys, and gives each bucket back in the fixed order. Its memory
// follows the items, whatever their size and their keys.
//
// One goroutine calls begin; workers call Put; one calls seal; and workers read
// the buckets. The caller keeps these stages apart.
type queue[V any] struct {
	lanes  []*lane[V] // by worker
	shift  uint       // takes a key to its bucket
	single bool       // all keys are in bucket 0

	keys  pool[uint32]
	items pool[V]
	runs  pool[run[V]]
}

// begin empties the queue, and readies it for keys up to last.
func (q *queue[V]) begin(workers int, last uint32, shift uint) {
	for _, l := range q.lanes {
		l.reset()
	}
	for len(q.lanes) < workers {
		q.lanes = append(q.lanes, &lane[V]{queue: q})
	}
	q.keys.reclaim()
	q.items.reclaim()
	q.runs.reclaim()
	q.shift, q.single = shift, last>>shift == 0
}

// Put adds an item.
func (q *queue[V]) Put(w *scheduler.Worker, key int, item V) {
	inline.DoWithin(func() {
		l, order := q.lanes[w.Index()], w.Order()
		if n := uint(l.staged); n < uint(len(l.items)) && l.order == order {
			l.staged++
			l.keys[n%stageItems] = uint32(key)
			l.items[n] = item
		} else {
			l.putSlowly(order, uint32(key), item)
		}
	})
}

// seal ends the putting.
func (q *queue[V]) seal() {
	for _, l := range q.lanes {
		l.finish()
	}
}

// buckets returns, in the memory of into, the buckets that have items, in rising order.
func (q *queue[V]) buckets(into []uint32) []uint32 {
	into = into[:0]
	for _, l := range q.lanes {
		// Merging lane by lane keeps the slice short on many workers.
		if into = append(into, l.touched...); len(l.touched) > 0 {
			slices.Sort(into)
			into = slices.Compact(into)
		}
	}
	return into
}

// count returns the number of a bucket's items.
func (q *queue[V]) count(bucket uint32) (n int) {
	for _, l := range q.lanes {
		if found := l.find(bucket); found != nil {
			n += found.count
		}
	}
	return n
}

// read yields a bucket's keys and items, a run at a time, in the fixed order.
func (q *queue[V]) read(w *scheduler.Worker, bucket uint32) iter.Seq2[[]uint32, []V] {
	return func(yield func([]uint32, []V) bool) { q.merge(w, bucket, yield) }
}

func (q *queue[V]) merge(w *scheduler.Worker, bucket uint32, yield func([]uint32, []V) bool) {
	own := q.lanes[w.Index()]
	own.cursors = slices.Grow(own.cursors[:0], len(q.lanes))
	cursors := own.cursors
	for _, l := range q.lanes {
		if found := l.find(bucket); found != nil && found.head != nil {
			cursors = append(cursors, found.head)
		}
	}
	for len(cursors) > 0 {
		first := 0
		for i, r := range cursors {
			if r.order < cursors[first].order {
				first = i
			}
		}
		r := cursors[first]
		if cursors[first] = r.next; r.next == nil {
			cursors = slices.Delete(cursors, first, first+1)
		}
		if !yield(r.keys, r.items) {
			return
		}
	}
}

// sort puts a bucket's items into items, from the place at on, by counting.
// Each stretch of 1<<coarse of the bucket's keys has one of ends, which gets the
// place after its last item. Within a stretch, the items keep the fixed order.
func (q *queue[V]) sort(w *scheduler.Worker, bucket uint32, coarse uint, ends []uint32, items []V, at uint32) {
	first := bucket << q.shift
	clear(ends)
	for keys := range q.read(w, bucket) {
		countKeys(keys, first, coarse, ends)
	}
	// Each of ends goes from a count, to a start, to an end.
	for k, count := range ends {
		ends[k], at = at, at+count
	}
	for keys, from := range q.read(w, bucket) {
		place(keys, from, first, coarse, ends, items)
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
