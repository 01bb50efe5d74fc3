package shoal

import "go.uber.org/atomic"

// notices are calls that the world owes to the user's code. They are queued
// under World.mu and made without it, by one goroutine at a time.
type notices struct {
	owed       atomic.Bool
	queue      []error
	delivering bool
}

// reportSkip queues a report for Strict. It needs w.mu.
func (w *World) reportSkip(err error) {
	w.notices.queue = append(w.notices.queue, err)
	w.notices.owed.Store(true)
}

// deliver makes the calls that are owed, unless another goroutine is at it.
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
	n.delivering = true
	defer func() {
		n.queue, n.delivering = nil, false
		n.owed.Store(false)
	}()
	for i := 0; i < len(n.queue); i++ {
		err := n.queue[i]
		w.unlocked(func() { w.report(err) })
	}
}

// unlocked calls f with w.mu released.
func (w *World) unlocked(f func()) {
	w.mu.Unlock()
	defer w.mu.Lock()
	f()
}
