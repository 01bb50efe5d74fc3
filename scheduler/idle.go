package scheduler

import (
	"slices"
	"time"
)

// spinTime covers the serial gap between two plans of a tick. Sleeping through
// it would add a wake-up, which takes longer than a small plan, to every plan.
const spinTime = 100 * time.Microsecond

// mostSpins ends the spinning, a little later, where the clock is too coarse to.
const mostSpins = 1 << 20

// The methods in this file need p.mu.

// spin watches for news with the mutex released, and reports whether any came.
// One core is always left to those who work, or more workers than cores would
// spend their time watching each other.
func (p *Pool) spin() bool {
	if p.spinning >= p.cores-1 {
		return false
	}
	seen := p.news.Load()
	p.spinning++
	p.mu.Unlock()
	deadline := p.now() + spinTime
	for i := 1; p.news.Load() == seen; i++ {
		if i%256 == 0 && (i >= mostSpins || p.now() > deadline) {
			break
		}
	}
	p.lock()
	p.spinning--
	return p.news.Load() != seen
}

// lock takes p.mu. Its holders leave within a microsecond, so it tries for a
// while before it lets the mutex put the goroutine to sleep.
func (p *Pool) lock() {
	for range 2000 {
		if p.mu.TryLock() {
			return
		}
	}
	p.mu.Lock()
}

// idle waits until there may be something for w to do.
func (p *Pool) idle(w *Worker) {
	if p.spin() {
		return
	}
	w.asleep = true
	p.parked = append(p.parked, w)
	for w.asleep {
		w.wake.Wait()
	}
	p.waking--
}

func (p *Pool) unpark(w *Worker) {
	if w.asleep {
		w.asleep = false
		p.waking++
		i := slices.Index(p.parked, w)
		p.parked = slices.Delete(p.parked, i, i+1)
		w.wake.Signal()
	}
}

// recruit brings in more workers if work is left over. Each newcomer recruits
// in turn, so their number doubles until work or cores run out.
func (p *Pool) recruit() {
	if p.firstReady() < 0 {
		return
	}
	for range 2 {
		switch {
		case p.waking >= max(p.cores-1, 1):
			return
		case len(p.parked) > 0:
			p.unpark(p.parked[len(p.parked)-1])
		case p.started+1 < len(p.workers):
			p.started++
			p.waking++
			p.helpers.Go(p.workers[p.started].help)
		}
	}
}
