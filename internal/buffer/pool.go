package buffer

import "sync"

const growthStep = 8

// A Pool lends slabs of one length to workers. Slices that each worker kept for
// itself would all grow, in time, to the whole load. Its zero value is ready for use.
//
// Take is safe for concurrent use; Reclaim is for one goroutine between uses.
type Pool[T any] struct {
	mu    sync.Mutex // guards the rest
	slabs [][]T
	lent  int
	owed  int // slabs that it has yet to grow by
}

// Take lends a slab, with any contents.
func (p *Pool[T]) Take(length int) []T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lent == len(p.slabs) {
		// Growing by a share lets a load that wavers stop allocating.
		p.owed = 1 + p.lent/4
	}
	// A few at a time, since all other workers may be waiting for the mutex.
	for range min(p.owed, growthStep) {
		p.slabs, p.owed = append(p.slabs, make([]T, length)), p.owed-1
	}
	p.lent++
	return p.slabs[p.lent-1]
}

// Reclaim takes every slab back.
func (p *Pool[T]) Reclaim() { p.lent = 0 }
