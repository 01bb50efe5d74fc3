package scheduler

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Failure is the first failure of a plan in the fixed order. It is immutable.
type Failure struct {
	// Job and Task say where it happened. Task is -1 for the job's Start.
	Job, Task int
	// Err is the task's error. For a panic it holds the stack, and wraps the
	// panic's value if that is an error.
	Err error
}

// Error returns the text of the cause.
func (f *Failure) Error() string { return f.Err.Error() }

// Unwrap returns the cause.
func (f *Failure) Unwrap() error { return f.Err }

func (f *Failure) precedes(job, task int) bool {
	return f != nil && (f.Job < job || f.Job == job && f.Task < task)
}

func (w *Worker) fail(err error) {
	p := w.pool
	w.failed = true
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.failure.precedes(w.job, w.task) {
		p.failure = &Failure{w.job, w.task, err}
	}
}

// rescue handles a batch that ended in a panic or, if cause is nil, in Goexit.
func (w *Worker) rescue(cause any) {
	if cause == nil {
		w.fail(fmt.Errorf("called runtime.Goexit\n\n%s", debug.Stack()))
		// Nothing stops a Goexit, but earlier tasks may still need this
		// worker. So it carries on from here, inside the deferred call.
		if w.holding {
			w.work()
		}
		return
	}
	err, ok := cause.(error)
	if !ok {
		err = errors.New(fmt.Sprint(cause))
	}
	w.fail(fmt.Errorf("panic: %w\n\n%s", err, debug.Stack()))
}
