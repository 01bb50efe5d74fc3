package scheduler_test

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/atomic"
	"go.uber.org/goleak"

	"github.com/shoal-ecs/shoal/scheduler"
)

var errBoom = errors.New("boom")

func newJob(tasks int, run func(w *scheduler.Worker, task int) error, writes ...int) scheduler.Job {
	return scheduler.Job{Writes: writes, Start: func() (int, int) { return tasks, tasks }, Run: run}
}

func do(p *scheduler.Pool, jobs ...scheduler.Job) error {
	return p.Run(func() error { return p.Do(scheduler.NewPlan(jobs)) })
}

func onPools(t *testing.T, test func(t *testing.T, p *scheduler.Pool)) {
	for _, workers := range []int{1, 2, 64} {
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.T) {
			defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
			test(t, scheduler.NewPool(workers))
		})
	}
}

func TestJobWaitsForThoseItConflictsWith(t *testing.T) {
	onPools(t, func(t *testing.T, p *scheduler.Pool) {
		const jobs, tasks, rounds = 70, 10, 5 // more jobs than one word of the ready set
		var done atomic.Int32
		var chain []scheduler.Job
		for job := range jobs {
			chain = append(chain, newJob(tasks, func(*scheduler.Worker, int) error {
				assert.EqualValues(t, job, (done.Inc()-1)/tasks%jobs)
				return nil
			}, 0), newJob(0, nil, 0))
		}
		plan := scheduler.NewPlan(chain)
		require.NoError(t, p.Run(func() error {
			for round := range rounds {
				if err := p.Do(plan); err != nil {
					return err
				}
				assert.EqualValues(t, (round+1)*jobs*tasks, done.Load())
			}
			return nil
		}))
	})
}

func TestTasksOfOneJobRunInParallel(t *testing.T) {
	var met sync.WaitGroup // hangs the test unless all run at once
	met.Add(4)
	var indices [4]int
	require.NoError(t, do(scheduler.NewPool(4), newJob(4, func(w *scheduler.Worker, task int) error {
		indices[task] = w.Index()
		met.Done()
		met.Wait()
		return nil
	})))
	assert.ElementsMatch(t, []int{0, 1, 2, 3}, indices)
}

func TestWaitPutsTasksInTheFixedOrder(t *testing.T) {
	onPools(t, func(t *testing.T, p *scheduler.Pool) {
		next, order := 0, uint64(0) // guarded by Wait alone
		job := func(first int, writes ...int) scheduler.Job {
			return newJob(50, func(w *scheduler.Worker, task int) error {
				assert.True(t, w.Wait())
				assert.Equal(t, first+task, next)
				assert.GreaterOrEqual(t, w.Order(), order)
				next, order = next+1, w.Order()
				return nil
			}, writes...)
		}
		// The last job's waiters must not starve the second, which is blocked at first.
		require.NoError(t, do(p, job(0, 1), job(50, 1), job(100)))
		assert.Equal(t, 150, next)
	})
}

func TestDrawDealsTicketsInTheFixedOrder(t *testing.T) {
	onPools(t, func(t *testing.T, p *scheduler.Pool) {
		job := newJob(200, func(w *scheduler.Worker, task int) error {
			if task%7 == 0 {
				runtime.Gosched()
			}
			if k := int64(task / 3); task%3 == 0 {
				first, ok := w.Draw(k)
				assert.True(t, ok)
				assert.Equal(t, k*(k-1)/2, first)
			}
			if task%30 == 0 {
				assert.True(t, w.Wait())
			}
			return nil
		})
		plan := scheduler.NewPlan([]scheduler.Job{job, job})
		for range 5 {
			require.NoError(t, p.Run(func() error { return p.Do(plan) }))
		}
	})
}

func TestTasksThatHaveDrawnRunInParallel(t *testing.T) {
	var met sync.WaitGroup // hangs the test unless all are past Draw at once
	met.Add(5)
	meet := func() error {
		met.Done()
		met.Wait()
		return nil
	}
	var firsts [4]int64
	require.NoError(t, do(scheduler.NewPool(5),
		newJob(1, func(*scheduler.Worker, int) error { return meet() }),
		newJob(4, func(w *scheduler.Worker, task int) error {
			firsts[task], _ = w.Draw(10)
			return meet()
		})))
	assert.Equal(t, [4]int64{0, 10, 20, 30}, firsts)
}

func TestWaitAfterDrawStillWaitsForTheEnd(t *testing.T) {
	var drawn sync.WaitGroup
	drawn.Add(8)
	var next atomic.Int32
	require.NoError(t, do(scheduler.NewPool(8), newJob(8, func(w *scheduler.Worker, task int) error {
		w.Draw(1)
		drawn.Done()
		drawn.Wait()
		assert.True(t, w.Wait())
		runtime.Gosched()
		assert.EqualValues(t, task, next.Inc()-1)
		return nil
	})))
}

func TestDrawGivesUpBehindAFailure(t *testing.T) {
	started := make(chan struct{})
	assert.ErrorIs(t, do(scheduler.NewPool(2), newJob(2, func(w *scheduler.Worker, task int) error {
		if task == 0 {
			<-started
			return errBoom
		}
		close(started)
		_, ok := w.Draw(1)
		assert.False(t, ok)
		return nil
	})), errBoom)
}

func TestEarliestFailureWinsEvenIfItComesLast(t *testing.T) {
	later := make(chan struct{})
	err := do(scheduler.NewPool(3),
		newJob(1, func(*scheduler.Worker, int) error { <-later; return errBoom }),
		newJob(1, func(*scheduler.Worker, int) error { defer close(later); panic("later") }),
		newJob(1, func(w *scheduler.Worker, _ int) error { assert.False(t, w.Wait()); return nil }))
	assert.Equal(t, &scheduler.Failure{Job: 0, Task: 0, Err: errBoom}, err)
	assert.ErrorIs(t, err, errBoom)
}

func TestPoolOutlivesEveryKindOfFailure(t *testing.T) {
	onPools(t, func(t *testing.T, p *scheduler.Pool) {
		for text, fail := range map[string]func(){"panic: boom": func() { panic("boom") }, "Goexit": runtime.Goexit} {
			for task, bad := range map[int]scheduler.Job{
				-1: {Start: func() (int, int) { fail(); return 0, 0 }},
				0:  newJob(20, func(*scheduler.Worker, int) error { fail(); return nil }),
			} {
				var done atomic.Int32
				count := newJob(30, func(*scheduler.Worker, int) error { done.Inc(); return nil })
				var failure *scheduler.Failure
				require.ErrorAs(t, do(p, count, bad), &failure)
				assert.Equal(t, []int{1, task}, []int{failure.Job, failure.Task})
				assert.ErrorContains(t, failure, text)
				require.NoError(t, do(p, count))
				assert.EqualValues(t, 60, done.Load())
			}
		}
	})
}

func TestStageStartsWhenTheOneBeforeHasEnded(t *testing.T) {
	onPools(t, func(t *testing.T, p *scheduler.Pool) {
		const tasks, width, failing = 200, 8, 100
		for _, want := range []error{nil, errBoom} {
			var done atomic.Int32
			job := newJob(tasks, func(w *scheduler.Worker, task int) error {
				assert.GreaterOrEqual(t, int(done.Load()), task/width*width)
				if runtime.Gosched(); task%50 == 49 {
					w.Wait()
				}
				if task == failing && want != nil {
					return want
				}
				done.Inc()
				return nil
			})
			job.StageEnd = func(task int) int { return (task/width + 1) * width }
			// The tasks of the later job wait, and so must not take the last free worker for good.
			require.ErrorIs(t, do(p, job, newJob(70, func(w *scheduler.Worker, _ int) error {
				w.Wait()
				return nil
			})), want)
			if want == nil {
				assert.EqualValues(t, tasks, done.Load())
			}
		}
	})
}
