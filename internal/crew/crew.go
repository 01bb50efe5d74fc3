// Package crew lets one goroutine share loops with others that were lent to it.
// It serves work whose steps are only found out on the way, such as the rounds
// of a cascade, which the scheduler's fixed plans cannot express.
package crew

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// spins is how often a helper looks for the next loop before it sleeps: for some
// tens of microseconds, which covers the leader's work between two loops.
const spins = 1 << 16

// Crew is a leader, who is member 0, and any helpers that turn up. The leader
// never waits for one to come, so all is done even if none does. The zero Crew
// is closed, and runs loops on the leader alone.
//
// Help is for the helpers, and the other methods are for the leader.
type Crew struct {
	mu   sync.Mutex // guards the next four; only the leader writes them
	wake sync.Cond
	open bool
	body func(member, task int) // nil between loops
	n    int

	news atomic.Uint32 // changes, under mu, with each loop and on closing
	busy atomic.Int32  // helpers inside the loop
	next atomic.Int64  // the first task that nobody has taken
}

// Open has helpers stay until Close. It must come before their calls of Help.
func (c *Crew) Open() { c.wake.L, c.open = &c.mu, true }

// Close sends the helpers away.
func (c *Crew) Close() { c.announce(false, 0, nil) }

func (c *Crew) announce(open bool, n int, body func(member, task int)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open, c.n, c.body = open, n, body
	c.news.Add(1)
	c.wake.Broadcast()
}

// Each calls body for the tasks below n, and returns when all calls have. A member
// gets its tasks in rising order. Unless share is set, the leader takes them all.
func (c *Crew) Each(n int, share bool, body func(member, task int)) {
	if !share || !c.open || n < 2 {
		for task := range n {
			body(0, task)
		}
		return
	}
	c.next.Store(0)
	c.announce(true, n, body)
	c.work(0, n, body)
	c.mu.Lock()
	c.body = nil
	c.mu.Unlock()
	for c.busy.Load() > 0 { // for one task at most
		runtime.Gosched()
	}
}

func (c *Crew) work(member, n int, body func(member, task int)) {
	for task := c.next.Add(1) - 1; task < int64(n); task = c.next.Add(1) - 1 {
		body(member, int(task))
	}
}

// Help takes part in the leader's loops until the crew is closed. Each helper
// needs a number of its own, from 1.
func (c *Crew) Help(member int) {
	c.mu.Lock()
	for c.open {
		seen := c.news.Load()
		c.join(member)
		for i := 0; i < spins && c.news.Load() == seen; {
			i++
		}
		c.mu.Lock()
		for c.news.Load() == seen {
			c.wake.Wait()
		}
	}
	c.mu.Unlock()
}

// join releases c.mu, and works on the current loop if there is one.
func (c *Crew) join(member int) {
	n, body := c.n, c.body
	if body == nil {
		c.mu.Unlock()
		return
	}
	c.busy.Add(1)
	defer c.busy.Add(-1) // a panic must not leave the leader waiting
	c.mu.Unlock()
	c.work(member, n, body)
}
