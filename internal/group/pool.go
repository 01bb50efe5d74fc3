package group

import "sync"

// A pool lends slabs of one length to workers. Slices that each worker kept for
// itself would all grow, in time, to the whole load.
//
// take is safe for concurrent use; reclaim is for one goroutine between uses.
type pool[T any] struct {
	mu    sync.Mutex // guards the rest
	slabs [][]T
	lent  int
}

func (p *pool[T]) take(length int) []T {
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

// reclaim takes every slab back.
func (p *pool[T]) reclaim() { p.lent = 0 }
