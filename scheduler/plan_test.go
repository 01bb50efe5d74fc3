package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/scheduler"
)

func TestConflictsAreWithTheLastWriterOrTheReadersSince(t *testing.T) {
	plan := scheduler.NewPlan([]scheduler.Job{
		{Writes: []int{1}},
		{Reads: []int{1, 1}},
		{Reads: []int{1, 2}},
		{Reads: []int{1}, Writes: []int{1}},
		{Writes: []int{1, 2}},
		{Reads: []int{3}},
	})
	for job, want := range [][]scheduler.Conflict{
		nil,
		{{Job: 0, Over: 1}},
		{{Job: 0, Over: 1}},
		{{Job: 1, Over: 1}, {Job: 2, Over: 1}},
		{{Job: 3, Over: 1}, {Job: 2, Over: 2}},
		nil,
	} {
		assert.Equal(t, want, plan.Conflicts(job), "job %d", job)
	}
}
