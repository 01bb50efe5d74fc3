package shoal

import (
	"fmt"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/internal/store"
)

// A chain of observers that set each other off counts as endless when it is
// longer than longestChain. One that branches would use up the memory first, so
// from bushyChain on it may owe no more than widestChain calls beyond its first.
const (
	longestChain = 10_000
	bushyChain   = 3
	widestChain  = 1 << 20
)

// notices are calls that the world owes to the user's code. They are queued
// under World.mu and made without it, in order, by one goroutine at a time.
type notices struct {
	owed       atomic.Bool
	queue      []notice
	delivering bool
	depth      int       // of the notices that the current call causes
	room       int       // the longest queue allowed to a bushy chain
	culprit    *observer // whose call is under way, or did not return
}

// A notice is one call of an observer, or without one a report for Strict.
type notice struct {
	observer *observer
	entity   Entity
	value    store.Value
	depth    int // how many observers' calls led to it
}

// owe queues a notice. It needs w.mu.
func (w *World) owe(next notice) {
	n := &w.notices
	if n.delivering {
		next.depth = n.depth
		// Another goroutine's change is no link of the chain. Telling the two
		// apart is slow, so it is only done where the depth could matter.
		if (next.depth%256 == 0 || n.bushy(next)) && !calledBy((*notice).call) {
			next.depth = 0
		}
	}
	n.queue = append(n.queue, next)
	n.owed.Store(true)
}

func (n *notices) bushy(next notice) bool { return next.depth >= bushyChain && len(n.queue) > n.room }

// reportSkip queues a report for Strict. It needs w.mu.
func (w *World) reportSkip(err error) { w.owe(notice{value: store.ValueOf(&err)}) }

// deliver makes the calls that are owed, unless another goroutine is at it. If
// one panics, the rest are dropped.
func (w *World) deliver() {
	n := &w.notices
	if !n.owed.Load() {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if n.delivering {
		return
	}
	n.delivering, n.room = true, widestChain+4*len(n.queue)
	defer func() {
		n.queue, n.delivering = nil, false
		n.owed.Store(false)
	}()
	for len(n.queue) > 0 {
		next := n.queue[0]
		n.queue, n.depth, n.culprit = n.queue[1:], next.depth+1, next.observer
		if next.depth > longestChain || next.depth >= bushyChain && len(n.queue) > 2*n.room {
			panic(fmt.Errorf("shoal: %v keeps being set off by what observers change; give the chain an end", next.observer))
		}
		next.call(w)
	}
	n.culprit = nil
}

// call releases w.mu for the user's code.
//
//go:noinline
func (n *notice) call(w *World) {
	w.mu.Unlock()
	defer w.mu.Lock()
	switch {
	case n.observer == nil:
		w.report(*store.As[error](n.value))
	case !n.observer.cancelled.Load():
		n.observer.call(n.entity, n.value)
	}
}
