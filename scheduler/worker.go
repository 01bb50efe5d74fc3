package scheduler

import (
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"time"

	"github.com/shoal-ecs/shoal/internal/goroutine"
)

// starting stands for a job's Start where a task number is expected.
const starting = -1

// A batch is consecutive tasks of one job, or its Start.
type batch struct {
	node     *node
	job      int
	from, to int
	drawing  bool // a task waits in Draw
	drawn    bool // the last task has been through Draw
}

// Worker is the one who runs a task. Its methods are for that task alone.
type Worker struct {
	pool  *Pool
	index int

	// Written by the worker itself; under the pool's mutex if a plan is shared.
	batch
	holding bool

	runner goroutine.Holder

	// Guarded by the pool's mutex.
	asleep bool
	wake   sync.Cond

	// Private to the worker.
	task   int
	failed bool
	began  time.Duration

	_ [64]byte // keeps workers off each other's cache lines
}

// Index returns the worker's number, from 0. Which worker runs a task depends
// on timing, so it may choose a buffer but must not reach a result.
func (w *Worker) Index() int { return w.index }

// Order returns a number by which the work of all workers sorts into the fixed
// order. Tasks that share one run on the same worker, in the fixed order.
func (w *Worker) Order() uint64 { return uint64(w.job)<<32 | uint64(w.from) }

func (w *Worker) help() error {
	defer unlabel()
	w.runner.Take()
	defer w.runner.Leave()
	w.pool.mu.Lock()
	w.pool.waking--
	w.pool.mu.Unlock()
	w.work()
	return nil
}

// work runs batches: on the driver until the plan ends, on a helper until the pool stops.
func (w *Worker) work() {
	for w.next() {
		w.began = w.pool.now()
		w.attempt()
	}
}

func (w *Worker) next() bool {
	p := w.pool
	took := p.now() - w.began
	p.lock()
	defer p.mu.Unlock()
	if w.holding {
		p.settle(w, took)
	}
	for !p.claim(w) {
		if p.stopping || w.index == 0 && p.plan == nil {
			return false
		}
		p.idle(w)
	}
	p.recruit()
	return true
}

// attempt runs the batch, and reports whether all of it succeeded.
func (w *Worker) attempt() bool {
	n := w.node
	pprof.SetGoroutineLabels(n.labels)
	if trace.IsEnabled() {
		defer trace.StartRegion(n.labels, n.Name).End()
	}
	returned := false
	defer func() {
		if !returned {
			w.rescue(recover())
		}
	}()
	w.task, w.failed = w.from, false
	if w.from == starting {
		n.tasks, n.size = n.Start()
		n.tickets = 0
	} else {
		for ; w.task < w.to; w.task++ {
			if err := n.Run(w, w.task); err != nil {
				w.fail(err)
				break
			}
		}
	}
	returned = true
	return !w.failed
}
