// Package step describes the stages of parallel work that the kit does round a system's body.
package step

// A Step is a stage of parallel work. One goroutine calls Start, and then workers
// call Run for each task. The caller ends each step before it starts the next.
type Step struct {
	// Start returns the number of tasks, and a size proportional to their cost.
	Start func() (tasks, size int)
	Run   func(worker, task int) error
}

// New returns a step whose tasks cannot fail.
func New(start func() (tasks, size int), run func(worker, task int)) Step {
	return Step{start, func(worker, task int) error {
		run(worker, task)
		return nil
	}}
}

// Serial returns a step that is not worth splitting.
func Serial(run func()) Step {
	return Step{Start: func() (tasks, size int) {
		run()
		return 0, 0
	}}
}

// If returns s for the times when holds returns true, and otherwise a step that does nothing.
func (s Step) If(holds func() bool) Step {
	return Step{func() (tasks, size int) {
		if !holds() {
			return 0, 0
		}
		return s.Start()
	}, s.Run}
}
