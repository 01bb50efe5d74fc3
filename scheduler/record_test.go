package scheduler

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/internal/timeline"
)

func TestARecordingHasEveryTaskWaitAndSerialStep(t *testing.T) {
	var (
		now     time.Duration
		workers []int
		log     timeline.Log
	)
	start := func() (tasks, size int) {
		now += 5
		return 2, 2
	}
	p := newPool(3, newClock(func() time.Duration { return now }))
	plan := NewPlan([]Job{{Name: "a", Writes: []int{0}, Start: start, Run: func(w *Worker, task int) error {
		now, workers = now+time.Duration(10+task), append(workers, w.Index())
		return nil
	}}, {Name: "b", Reads: []int{0}, Start: start, Run: func(w *Worker, task int) error {
		now, workers = now+1, append(workers, w.Index())
		first, _ := w.Draw(4)
		assert.EqualValues(t, 4*task, first)
		now += 2
		w.Wait()
		now += 4
		return nil
	}}})
	drive := func() error {
		now += 100
		defer func() { now += 200 }()
		return p.Do(plan)
	}
	require.NoError(t, p.RunContext(timeline.Into(t.Context(), &log), drive))
	stalling := timeline.Task{Took: 7, Draw: 1, Wait: 3}
	assert.Equal(t, []timeline.Plan{{Serial: 100, Jobs: []timeline.Job{
		{Name: "a", Start: 5, Tasks: []timeline.Task{{Took: 10}, {Took: 11}}},
		{Name: "b", After: []int{0}, Start: 5, Tasks: []timeline.Task{stalling, stalling}},
	}}, {Serial: 200}}, log.Plans)
	assert.Equal(t, []int{0, 1, 2, 0}, workers, "the workers take turns")

	require.NoError(t, p.Run(func() error { return p.Do(NewPlan(nil)) }))
	assert.Len(t, log.Plans, 2, "the next Run is not recorded")
}

func TestARecordingReportsAFailure(t *testing.T) {
	p, broken := NewPool(2), errors.New("broken")
	job := Job{Start: func() (int, int) { return 3, 3 }, Run: func(*Worker, int) error { return broken }}
	err := p.RunContext(timeline.Into(t.Context(), new(timeline.Log)), func() error { return p.Do(NewPlan([]Job{job, job})) })
	assert.Equal(t, &Failure{Err: broken}, err)
}
