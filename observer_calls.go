package shoal

import (
	"fmt"
	"runtime"
	"slices"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/internal/store"
)

// A chain of observers that set each other off counts as endless when it is
// longer than longestChain. One that branches would use up the memory first, so
// from bushyChain on no more than widestChain calls may be owed, and rootRoom
// more for each that no observer caused.
const (
	longestChain = 10_000
	bushyChain   = 3
	widestChain  = 1 << 20
	rootRoom     = 8
)

// callbacks are calls that the world owes to the user's code. They are queued
// under World.mu and made without it, in order, by one goroutine at a time.
type callbacks struct {
	owed       atomic.Bool
	queue      []callback
	delivering bool
	depth      int        // of the callbacks that the current call causes
	room       int64      // for a bushy chain, beyond widestChain
	site       [1]uintptr // where a call returns to in deliver
	culprit    *observer  // whose call is under way, or did not return
	lastLinks  lastLinks
}

// A callback is one call of an observer, or without one a report for Strict.
type callback struct {
	observer *observer
	entity   Entity
	value    store.Value
	depth    int // how many observers' calls led to it
}

// owe queues a callback. It needs w.mu.
func (w *World) owe(next callback) {
	n := &w.observers.callbacks
	if n.delivering && n.insideCall() {
		next.depth = n.depth
	} else {
		n.room += rootRoom // another goroutine's change is no link of the chain
	}
	n.queue = append(n.queue, next)
	n.owed.Store(true)
}

// insideCall reports whether the caller is the goroutine that delivers. It looks
// for deliver on the stack, since a goroutine's ID takes ten times as long, for every change.
func (n *callbacks) insideCall() bool {
	var near [24]uintptr
	for stack := near[:]; ; stack = make([]uintptr, 8*len(stack)) {
		depth := runtime.Callers(3, stack)
		if found := slices.Contains(stack[:depth], n.site[0]); found || depth < len(stack) {
			return found
		}
	}
}

// reportSkip queues a report for Strict. It needs w.mu.
func (w *World) reportSkip(err error) { w.owe(callback{value: store.ValueOf(&err)}) }

// deliver makes the calls that are owed, unless another goroutine is at it. If
// one panics, the rest are dropped.
func (w *World) deliver() {
	n := &w.observers.callbacks
	if !n.owed.Load() {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if n.delivering {
		return
	}
	n.delivering = true
	defer func() {
		n.queue, n.room, n.delivering, n.lastLinks = nil, 0, false, lastLinks{}
		n.owed.Store(false)
	}()
	for len(n.queue) > 0 {
		next := n.queue[0]
		n.queue, n.depth, n.culprit = n.queue[1:], next.depth+1, next.observer
		if next.depth > longestChain || next.depth >= bushyChain && int64(len(n.queue)) > widestChain+n.room {
			panic(fmt.Errorf("shoal: %v keeps being set off by what observers change; give the chain an end", next.observer))
		}
		next.call(w)
	}
	n.culprit = nil
}

// call releases w.mu for the user's code.
//
//go:noinline
func (n *callback) call(w *World) {
	if site := &w.observers.callbacks.site; site[0] == 0 {
		runtime.Callers(2, site[:])
	}
	w.mu.Unlock()
	defer w.mu.Lock()
	switch {
	case n.observer == nil:
		w.observers.strict(*store.As[error](n.value))
	case !n.observer.cancelled.Load():
		n.observer.call(n.entity, n.value)
	}
}
