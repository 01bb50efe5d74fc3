package crew_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/internal/crew"
)

func TestEachTaskRunsOnceWhoeverComes(t *testing.T) {
	var c crew.Crew
	for helpers := range 4 {
		var helping sync.WaitGroup
		c.Open()
		for member := range helpers {
			helping.Go(func() { c.Help(member + 1) })
		}
		for n := range 200 {
			taken, want := make([][]int, helpers+1), make([]int, n)
			c.Each(n, true, func(member, task int) { taken[member] = append(taken[member], task) })
			for task := range want {
				want[task] = task
			}
			for _, tasks := range taken {
				require.True(t, slices.IsSorted(tasks))
			}
			require.True(t, slices.Equal(want, slices.Sorted(slices.Values(slices.Concat(taken...)))))
		}
		c.Close()
		helping.Wait()
	}
}

func TestAHelperTakesPart(t *testing.T) {
	var c crew.Crew
	var helping, both sync.WaitGroup
	c.Open()
	helping.Go(func() { c.Help(1) })
	both.Add(2)
	var members [2]int
	c.Each(2, true, func(member, task int) {
		members[task] = member
		both.Done()
		both.Wait()
	})
	c.Close()
	helping.Wait()
	assert.ElementsMatch(t, []int{0, 1}, members)
}
