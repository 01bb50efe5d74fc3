package buffer

import "sync"

// A Pool lends slabs of one length to workers. Slices that each worker kept for
// itself would all grow, in time, to the whole load. Its zero value is ready for use.
//
// Take is safe for concurrent use; Reclaim is for one goroutine between uses.
type Pool[T any] struct {
	mu    sync.Mutex // guards the rest
	slabs [][]T
	lent  int
}

// Take lends a slab, with any contents.
func (p *Pool[T]) Take(length int) []T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lent == len(p.slabs) {
		// Growing by a share lets a load that wavers stop allocating.
		for range 1 + p.lent/4 {
			p.slabs = append(p.slabs, make([]T, length))
		}
	}
	p.lent++
	return p.slabs[p.lent-1]
}

// Reclaim takes every slab back.
func (p *Pool[T]) Reclaim() { p.lent = 0 }
