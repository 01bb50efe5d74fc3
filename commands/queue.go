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
		for _, number := range b.touched {
			q.lists = append(q.lists, number)
			commands += b.count(number)
		}
	}
	if len(q.lists) > 1 {
		slices.Sort(q.lists)
		q.lists = slices.Compact(q.lists)
	}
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
		for _, number := range b.touched {
			*b.find(number) = list[C]{}
		}
		b.touched, b.spare = b.touched[:0], 0
		for b.slabs != nil {
			s := b.slabs
			b.slabs, s.next, q.pool = s.next, q.pool, s
		}
	}
}

// Trim is [Queue.Reset] that gives the memory back.
func (q *Queue[C]) Trim() {
	for _, b := range q.buffers {
		*b = Buffer[C]{queue: q}
	}
	q.lists, q.pool, q.slabs = nil, nil, 0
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
