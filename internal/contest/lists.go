package contest

import (
	"math"
	"sync"

	"github.com/shoal-ecs/shoal/internal/buffer"
)

const pageKeys = 2048

// lists keeps the keys that entities have ranked, each list at consecutive positions.
// The positions depend on timing.
//
// One goroutine calls empty; workers call put; and anyone calls key. The caller keeps these stages apart.
type lists[K any] struct {
	quills []quill[K] // by worker

	mu    sync.Mutex // guards the next two while workers put
	pages []*[pageKeys]K
	taken int
}

// A quill is the rest of a worker's page.
type quill[K any] struct {
	free []K
	at   uint32
	_    [96]byte // keeps workers off each other's cache lines
}

// empty drops all lists. With wipe it also lets go of what their keys point at.
func (l *lists[K]) empty(workers int, wipe bool) {
	if wipe {
		for _, page := range l.pages[:l.taken] {
			clear(page[:])
		}
	}
	l.quills, l.taken = buffer.Resize(l.quills, workers), 0
	clear(l.quills)
}

// put copies a list, and returns its first position.
func (l *lists[K]) put(worker int, keys []K) (at uint32) {
	q := &l.quills[worker]
	if len(keys) > len(q.free) {
		var pages []*[pageKeys]K
		pages, at = l.take((len(keys)-1)/pageKeys + 1)
		q.at = at + uint32(len(keys))
		for _, page := range pages {
			n := copy(page[:], keys)
			keys, q.free = keys[n:], page[n:]
		}
		return at
	}
	copy(q.free, keys)
	at, q.at, q.free = q.at, q.at+uint32(len(keys)), q.free[len(keys):]
	return at
}

// take returns n consecutive pages, and their first position.
func (l *lists[K]) take(n int) ([]*[pageKeys]K, uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := l.taken
	if first+n > math.MaxUint32/pageKeys {
		panic("shoal: the ranked claims of one tick list too many things; keep them under 2³¹ in all")
	}
	for l.taken += n; len(l.pages) < l.taken; {
		l.pages = append(l.pages, new([pageKeys]K))
	}
	return l.pages[first:l.taken], uint32(first * pageKeys)
}

func (l *lists[K]) key(at uint32) K { return l.pages[at/pageKeys][at%pageKeys] }
