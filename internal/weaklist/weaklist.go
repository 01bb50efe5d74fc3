// Package weaklist keeps track of values without keeping them alive.
package weaklist

import (
	"slices"
	"sync"
	"weak"
)

// List is some values that others own. The zero List is ready for use, and it is
// safe for concurrent use.
type List[T any] struct {
	mu  sync.Mutex
	all []weak.Pointer[T]
}

// Add appends a value.
func (l *List[T]) Add(v *T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.all) == cap(l.all) {
		l.all = slices.DeleteFunc(l.all, func(p weak.Pointer[T]) bool { return p.Value() == nil })
		l.all = slices.Grow(l.all, len(l.all)) // so that the next search is as many additions away
	}
	l.all = append(l.all, weak.Make(v))
}

// Live returns the values that anyone else can still reach, in the order added.
func (l *List[T]) Live() (live []*T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.all {
		if v := p.Value(); v != nil {
			live = append(live, v)
		}
	}
	return live
}
