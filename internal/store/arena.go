package store

import (
	"sync"
	"unsafe"

	"github.com/shoal-ecs/shoal/internal/inline"
)

const pageBytes = 8 << 10

// A page is an array of one kind's bundles. It is typed because the collector
// would not see pointers that were parked in an array of bytes.
type page struct {
	next       *page
	kind       *Kind
	base       unsafe.Pointer
	used, size uintptr // in bytes
}

// pagePool holds a kind's idle pages. It is safe for concurrent use.
type pagePool struct {
	mu    sync.Mutex
	idle  *page
	total int
	bytes int64
}

func (k *Kind) takePage() *page {
	pool := &k.pages
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if pool.idle == nil {
		// The first are small, since copying makes a kind of every archetype.
		values := max(pageBytes>>max(6-2*pool.total, 0)/k.size, 1)
		// Growing by a share lets a load that wavers stop allocating.
		for range 1 + pool.total/8 {
			pool.idle = &page{next: pool.idle, kind: k, base: k.alloc(int(values)), size: values * k.size}
			pool.total, pool.bytes = pool.total+1, pool.bytes+int64(values*k.size)
		}
	}
	p := pool.idle
	pool.idle = p.next
	return p
}

// Arena keeps the values of deferred commands until they apply. The zero Arena
// is ready for use. It belongs to one goroutine at a time.
type Arena struct {
	current []*page // by kind
	pages   *page
}

// Keep returns room for one of the kind's bundles, good until [Arena.Reset].
func (a *Arena) Keep(k *Kind) Value {
	return inline.Call(func() Value {
		if int(k.ID) < len(a.current) {
			if p := a.current[k.ID]; p != nil && p.used < p.size {
				v := Value{unsafe.Add(p.base, p.used)} // inside the page, as just checked
				p.used += k.size
				return v
			}
		}
		return a.turnPage(k)
	})
}

func (a *Arena) turnPage(k *Kind) Value {
	if k.size == 0 {
		return ValueOf(&tag)
	}
	p := k.takePage()
	p.next, p.used, a.pages = a.pages, k.size, p
	a.current = reach(a.current, int(k.ID))
	a.current[k.ID] = p
	return Value{p.base}
}

// Reset gives the arena's pages back.
func (a *Arena) Reset() {
	for a.pages != nil {
		p, k := a.pages, a.pages.kind
		a.pages, a.current[k.ID] = p.next, nil
		k.forget(p.base, int(p.used/k.size))
		k.pages.mu.Lock()
		p.next, k.pages.idle = k.pages.idle, p
		k.pages.mu.Unlock()
	}
}
