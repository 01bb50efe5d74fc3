package commands

import (
	"slices"
	"sync"
)

// Queue is a set of buffers, one per worker, each with numbered lists of
// commands of type C. The zero Queue is ready for use.
//
// Its use has three stages that the caller keeps apart: workers push to their
// own buffers, in parallel; workers merge lists, in parallel; one goroutine
// resets it. The methods of Queue itself are for one goroutine between stages.
type Queue[C any] struct {
	buffers []*Buffer[C]
	lists   []int
	listed  []bool // scratch space for Lists

	mu    sync.Mutex // guards the pool
	pool  *slab[C]
	slabs int // allocated so far
}

// Buffer returns a worker's buffer. It is safe for concurrent use once it has
// been called for the highest worker.
func (q *Queue[C]) Buffer(worker int) *Buffer[C] {
	for worker >= len(q.buffers) {
		q.buffers = append(q.buffers, &Buffer[C]{queue: q})
	}
	return q.buffers[worker]
}

// Lists returns the numbers of the lists that hold commands, in rising order,
// and the number of those commands. The slice is good until the next call.
func (q *Queue[C]) Lists() (numbers []int, commands int) {
	q.lists = q.lists[:0]
	for _, b := range q.buffers {
		if b.stale != nil {
			continue
		}
		q.listed = append(q.listed, make([]bool, max(len(b.lists)-len(q.listed), 0))...)
		for _, number := range b.touched {
			// Many workers touch the same lists, so most need not be sorted.
			if commands += b.count(number); number >= len(b.lists) {
				q.lists = append(q.lists, number)
			} else if !q.listed[number] {
				q.lists, q.listed[number] = append(q.lists, number), true
			}
		}
	}
	clear(q.listed)
	slices.Sort(q.lists)
	q.lists = slices.Compact(q.lists)
	return q.lists, commands
}

// Len returns the number of commands in one list, over all buffers. It is also
// safe while lists are being merged.
func (q *Queue[C]) Len(number int) int {
	total := 0
	for _, b := range q.buffers {
		total += b.count(number)
	}
	return total
}

func (b *Buffer[C]) count(number int) int {
	if l := b.find(number); l != nil {
		return l.sealed + l.used
	}
	return 0
}

// Reset empties every list, and keeps the memory for the next use.
func (q *Queue[C]) Reset() {
	for _, b := range q.buffers {
		if b.slabs == nil {
			continue
		}
		// Each worker empties its own lists when it next pushes, so that this takes no time.
		if b.lists, b.stale = nil, b.lists; b.stale == nil {
			b.touched = b.touched[:0]
		}
		for _, l := range b.far {
			*l = list[C]{}
		}
		b.oldest.next, q.pool = q.pool, b.slabs
		b.slabs, b.oldest, b.spare = nil, nil, 0
	}
}

// Trim is [Queue.Reset] that gives the memory back.
func (q *Queue[C]) Trim() {
	for _, b := range q.buffers {
		*b = Buffer[C]{queue: q}
	}
	q.lists, q.listed, q.pool, q.slabs = nil, nil, nil, 0
}

func (q *Queue[C]) takeSlab() *slab[C] {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.pool == nil {
		// Growing by a share lets a load that wavers stop allocating.
		for range 1 + q.slabs/8 {
			q.pool = &slab[C]{next: q.pool}
			q.slabs++
		}
	}
	s := q.pool
	q.pool = s.next
	return s
}
