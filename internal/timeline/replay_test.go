package timeline

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func tasks(n int, t Task) []Task { return slices.Repeat([]Task{t}, n) }

func TestReplayKeepsTheSchedulersRules(t *testing.T) {
	plain := Task{Took: 10}
	for name, c := range map[string]struct {
		jobs []Job
		want time.Duration // on 4 workers
	}{
		"a start comes before the tasks":   {[]Job{{Start: 3, Tasks: tasks(8, plain)}}, 23},
		"a last task is left over":         {[]Job{{Tasks: tasks(9, plain)}}, 30},
		"jobs run side by side":            {[]Job{{Tasks: tasks(2, plain)}, {Tasks: tasks(2, plain)}}, 10},
		"unless they conflict":             {[]Job{{Tasks: tasks(2, plain)}, {After: []int{0}, Start: 1, Tasks: tasks(2, plain)}}, 21},
		"tasks that wait go one by one":    {[]Job{{Tasks: tasks(4, Task{Took: 10, Wait: 2})}}, 2 + 4*8},
		"a wait is for earlier jobs too":   {[]Job{{Start: 50}, {Tasks: tasks(1, Task{Took: 10, Wait: 2})}}, 58},
		"a task that waits keeps a worker": {[]Job{{Tasks: slices.Concat(tasks(1, Task{Took: 50}), tasks(3, Task{Took: 2, Wait: 1}), tasks(1, Task{Took: 40}))}}, 90},
		"tasks that draw go on together":   {[]Job{{Tasks: []Task{{Took: 10, Draw: 6}, {Took: 10, Draw: 1}, {Took: 10, Draw: 2}}}}, 15},
		"a draw waits for who never draws": {[]Job{{Tasks: []Task{plain, {Took: 10, Draw: 1}}}}, 19},
		"but not for earlier jobs":         {[]Job{{Start: 12}, {Tasks: tasks(1, Task{Took: 10, Draw: 2})}}, 12},
		"a stage waits for the one before": {[]Job{{Tasks: []Task{plain, {Took: 5, OpensStage: true}, plain}}}, 20},
		"a draw and then a wait":           {[]Job{{Tasks: []Task{{Took: 10, Draw: 4}, {Took: 20, Draw: 1, Wait: 15}}}}, 23},
	} {
		log := Log{[]Plan{{Serial: 100, Jobs: c.jobs}, {Serial: 1000}}}
		assert.Equal(t, 1100+c.want, log.Replay(4), name)
		assert.Equal(t, log.Work(), log.Replay(1), name)
	}
}

func TestMedianDropsAnInterruptButNotALongTask(t *testing.T) {
	log := func(serial, start, a, b time.Duration) Log {
		return Log{[]Plan{{serial, []Job{{Start: start, Tasks: []Task{{Took: a}, {Took: b}}}}}}}
	}
	got, err := Median([]Log{log(1, 90, 10, 500), log(70, 3, 900, 510), log(2, 4, 11, 505)})
	require.NoError(t, err)
	assert.Equal(t, log(2, 4, 11, 505), got)
	_, err = Median([]Log{got, {}})
	assert.ErrorContains(t, err, "different tasks")
}
