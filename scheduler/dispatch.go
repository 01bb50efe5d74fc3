package scheduler

import (
	"math/bits"
	"time"
)

// Batches shrink as a job drains, so that workers end together, but stay
// between these bounds: long enough to pay for the mutex, and short enough not
// to hold up a task that waits for earlier ones.
const (
	shortestBatch = 3 * time.Microsecond
	longestBatch  = 200 * time.Microsecond
)

// The methods in this file need p.mu.

// publish makes the jobs from first on available to workers.
func (p *Pool) publish(plan *Plan, first int, firstStarted bool) {
	p.plan, p.frontier = plan, first
	p.ready = append(p.ready[:0], make([]uint64, len(plan.nodes)/64+1)...)
	for i := first; i < len(plan.nodes); i++ {
		n := &plan.nodes[i]
		n.progress = progress{tasks: n.tasks, size: n.size, left: n.tasks, started: i == first && firstStarted}
		for _, c := range n.conflicts {
			if c.Job >= first {
				n.blockers++
			}
		}
		if n.blockers == 0 {
			p.offer(i)
		}
	}
}

func (p *Pool) offer(job int) {
	p.ready[job/64] |= 1 << (job % 64)
	p.news.Inc()
}

// firstReady returns the earliest job with something to claim, or -1.
func (p *Pool) firstReady() int {
	if p.plan == nil {
		return -1
	}
	for i := p.frontier / 64; i < len(p.ready); i++ {
		if p.ready[i] != 0 {
			job := i*64 + bits.TrailingZeros64(p.ready[i])
			if p.failure != nil && job >= p.failure.Job {
				return -1
			}
			return job
		}
	}
	return -1
}

// claim gives w the earliest tasks that can run, if there are any.
//
// Always taking the earliest is what rules out deadlock among tasks that wait.
// The first unfinished task is never blocked, and the worker that finished the
// last task before it comes here next, so it is never left without a worker.
func (p *Pool) claim(w *Worker) bool {
	job := p.firstReady()
	if job < 0 {
		return false
	}
	n := &p.plan.nodes[job]
	w.batch = batch{node: n, job: job, from: starting}
	if n.started {
		w.from, w.to = n.next, n.next+p.batchSize(n)
		n.next = w.to
	}
	if !n.started || n.next == n.tasks || n.opensStage(n.next) {
		p.ready[job/64] &^= 1 << (job % 64)
	}
	w.holding = true
	p.holders++
	return true
}

func (p *Pool) batchSize(n *node) int {
	if n.stalls {
		return 1
	}
	unclaimed := int64(n.claimable() - n.next)
	each := max(n.cost()/time.Duration(n.tasks), 1)
	size := min(max(unclaimed/int64(2*p.cores), int64(shortestBatch/each)), int64(longestBatch/each))
	return int(min(max(size, 1), unclaimed))
}

// settle takes back the batch that w has run.
func (p *Pool) settle(w *Worker, took time.Duration) {
	n := w.node
	w.holding = false
	p.holders--
	p.plan.busy += took
	switch {
	case w.failed:
	case w.from == starting:
		n.measure(0, took, p.grain)
		if n.started, n.left = true, n.tasks; n.left > 0 {
			p.offer(w.job)
		}
	default:
		n.measure(w.to-w.from, took, p.grain)
		if n.left -= w.to - w.from; n.left == n.tasks-n.next && n.opensStage(n.next) {
			p.offer(w.job)
		}
	}
	if n.done() {
		p.release(n)
	}
	p.wakeStalled()
	if p.holders == 0 && p.firstReady() < 0 {
		p.plan = nil
		p.news.Inc()
		p.unpark(p.workers[0])
	}
}

func (n *node) done() bool { return n.started && n.left == 0 }

// release offers the jobs that waited only for n.
func (p *Pool) release(n *node) {
	nodes := p.plan.nodes
	for _, job := range n.dependents {
		if nodes[job].blockers--; nodes[job].blockers == 0 {
			p.offer(job)
		}
	}
	for p.frontier < len(nodes) && nodes[p.frontier].done() {
		p.frontier++
	}
}
