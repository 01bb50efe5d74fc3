package scheduler

import "slices"

// Wait blocks until every task before this one in the fixed order has finished.
// It returns false instead if one of them has failed.
func (w *Worker) Wait() bool {
	if !w.holding {
		w.noteStall(&w.pool.recording.task.Wait)
		return true // inline, so in the fixed order
	}
	w.pool.lock()
	defer w.pool.mu.Unlock()
	return w.stall()
}

// Draw takes n numbered tickets, and returns the first: how many the job's
// earlier tasks take. It blocks at least until each of those has drawn or
// finished, so a task must draw at most once. It may return false if an earlier
// task has failed.
//
// Tasks that call [Worker.Wait] run one after another from there on. Tasks that
// draw go on side by side.
func (w *Worker) Draw(n int64) (first int64, ok bool) {
	if p := w.pool; w.holding {
		p.lock()
		defer p.mu.Unlock()
		w.drawing = true
		ok = w.stall()
		if w.drawing = false; !ok {
			return 0, false
		}
		w.drawn = w.task == w.to-1
		p.wakeStalled()
	} else {
		w.noteStall(&p.recording.task.Draw)
	}
	first = w.node.tickets
	w.node.tickets += n
	return first, true
}

// The methods below need the pool's mutex.

// stall waits until w is unblocked, and reports whether no earlier task has failed.
func (w *Worker) stall() bool {
	p := w.pool
	w.node.stalls = true
	p.stalled = append(p.stalled, w)
	for !p.unblocked(w) {
		if !p.spin() && !p.unblocked(w) {
			w.wake.Wait()
		}
	}
	i := slices.Index(p.stalled, w)
	p.stalled = slices.Delete(p.stalled, i, i+1)
	return !p.failure.precedes(w.job, w.from)
}

// unblocked reports whether the tasks that w waits for are far enough, or one has failed.
func (p *Pool) unblocked(w *Worker) bool {
	if p.failure.precedes(w.job, w.from) {
		return true
	}
	if p.frontier < w.job && !w.drawing {
		return false
	}
	for _, other := range p.workers[:p.started+1] {
		if other.holding && other.job == w.job && other.from < w.from && (!w.drawing || !other.drawn) {
			return false
		}
	}
	return true
}

func (p *Pool) wakeStalled() {
	if len(p.stalled) == 0 {
		return
	}
	p.news.Inc()
	for _, w := range p.stalled {
		if p.unblocked(w) {
			w.wake.Signal()
		}
	}
}
