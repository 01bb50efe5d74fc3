package schedule_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestScratchIsZeroAndApart(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		s := f.Schedule(workers)
		s.Add("scribble", func(sys *shoal.System) {
			EachIndex(sys, 50, func(task *shoal.Task, i int) error {
				var all [][]float64
				for call := range 3 {
					own := shoal.Scratch[float64](task, i)
					assert.True(t, slices.Equal(own, make([]float64, i)))
					all = append(all, append(own[:0], slices.Repeat([]float64{float64(call + 1)}, i)...))
				}
				_ = append(all[1], -1) // must not reach the next
				for call, own := range all {
					assert.False(t, slices.ContainsFunc(own, func(v float64) bool { return v != float64(call+1) }))
				}
				return nil
			})
		})
		RunTicks(t, s, 2)
	})
}

func TestScratchIsUsedAgainByEachCall(t *testing.T) {
	const size = 100_000
	f := newForest(t, 50, func(i int) int { return i - 1 })
	s := f.Schedule(1)
	s.Add("scribble", func(sys *shoal.System) { // one task, with a call for each entity
		shoal.EachLevel(sys, f.childOf, shoal.Write[lineage](sys), func(task *shoal.Task, _ []*lineage) error {
			shoal.Scratch[byte](task, size)[0]++
			return nil
		})
	})
	before, ctx := f.Stats().Bytes, t.Context()
	assert.Zero(t, testing.AllocsPerRun(5, func() { _ = s.Run(ctx, 1) }))
	assert.InDelta(t, 2*size, f.Stats().Bytes-before, size)
	require.NoError(t, f.Shrink())
	assert.Less(t, f.Stats().Bytes-before, int64(size))

	s.Add("negative", Once(func(task *shoal.Task) { shoal.Scratch[byte](task, -1) }))
	require.ErrorContains(t, s.Run(ctx, 1), "asks Scratch for -1 values")
}
