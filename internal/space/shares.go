package space

import (
	"github.com/shoal-ecs/shoal/commands"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Shares carries what tasks have summed for points that are not their own, and
// adds it to those points' results in the order of the tasks.
//
// One goroutine calls Begin, workers call Put, and then the step runs. The caller
// keeps these stages apart.
type Shares[R any] struct {
	queue commands.Queue[share[R]]
	lists []int
}

type share[R any] struct {
	value R
	point uint32
}

// Begin empties s, and readies it for so many workers.
func (s *Shares[R]) Begin(workers int) {
	s.queue.Reset()
	s.queue.Buffer(workers - 1)
}

// Put adds a task's share of a point's result.
func (s *Shares[R]) Put(worker, task int, point uint32, value R) {
	s.queue.Buffer(worker).Push(int(point/stretch), uint64(task), share[R]{value, point})
}

// Step returns the step that adds the shares to r.
func (s *Shares[R]) Step(r *Results[R], add func(a, b R) R) step.Step {
	return step.Step{
		Start: func() (tasks, size int) {
			s.lists, size = s.queue.Lists()
			return len(s.lists), size
		},
		Run: func(worker, task int) error {
			s.addList(worker, s.lists[task], r.Items, add)
			return nil
		},
	}
}

func (s *Shares[R]) addList(worker, list int, results []Result[R], add func(a, b R) R) {
	for _, shares := range s.queue.Buffer(worker).Merge(list) {
		for i := range shares {
			sum := &results[shares[i].point].Value
			*sum = add(*sum, shares[i].value)
		}
	}
}
