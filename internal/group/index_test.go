package group_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/scheduler"
)

// inStages has workers call put for each item, and then take each of seal's buckets.
func inStages(t *testing.T, workers, items int, put func(*scheduler.Worker, int), seal func() (int, int), take func(*scheduler.Worker, int)) {
	t.Helper()
	stage := func(start func() (int, int), run func(*scheduler.Worker, int)) scheduler.Job {
		return scheduler.Job{Writes: []int{0}, Start: start, Run: func(w *scheduler.Worker, task int) error {
			run(w, task)
			return nil
		}}
	}
	const perTask = 50
	putting := stage(func() (int, int) { return items/perTask + 1, items }, func(w *scheduler.Worker, task int) {
		for i := task * perTask; i < min((task+1)*perTask, items); i++ {
			put(w, i)
		}
	})
	p := scheduler.NewPool(workers)
	require.NoError(t, p.Run(func() error { return p.Do(scheduler.NewPlan([]scheduler.Job{putting, stage(seal, take)})) }))
}

// The sizes shrink and grow, so that what a use leaves behind would show in the next.
var sizes = []struct{ workers, keys, items int }{{4, 1000, 13000}, {1, 1, 5}, {2, 7, 0}, {8, 3, 9000}, {3, 4097, 5000}}

func randomKeys(keys, items int) []int {
	r, drawn := rand.New(rand.NewPCG(1, 2)), make([]int, items)
	for i := range drawn {
		drawn[i] = r.IntN(keys)
	}
	return drawn
}

func TestSorterKeepsTheFixedOrderWithinAKey(t *testing.T) {
	var s group.Sorter[int]
	var index group.Index[int]
	assert.Empty(t, index.Range(0, 1))
	for _, size := range sizes {
		keys := randomKeys(size.keys, size.items)
		last, wantLast, want := make([]int, size.keys), make([]int, size.keys), make([][]int, size.keys)
		for i, key := range keys {
			want[key], wantLast[key] = append(want[key], i), i
		}
		s.Begin(size.workers, size.keys, size.items)
		inStages(t, size.workers, size.items,
			func(w *scheduler.Worker, i int) { s.Put(w, keys[i], i) },
			func() (int, int) { return s.SealFor(&index, nil) },
			func(w *scheduler.Worker, bucket int) {
				s.Fill(w.Index(), bucket, &index, nil)
				s.Scatter(w.Index(), bucket, last)
			})
		assert.Equal(t, wantLast, last)
		for key := range want {
			require.True(t, slices.Equal(want[key], index.Range(key, key+1)), "key %d of %+v", key, size)
		}
		assert.Len(t, index.Range(0, size.keys), size.items)
	}
}
