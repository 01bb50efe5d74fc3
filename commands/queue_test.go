package commands_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/commands"
)

func merged(q *commands.Queue[int], list int) (all []int) {
	for _, run := range q.Buffer(0).Merge(list) {
		all = append(all, run...)
	}
	return all
}

func TestMergeIsByOrderWhoeverPushed(t *testing.T) {
	const orders, lists = 200, 3
	r := rand.New(rand.NewPCG(1, 2))
	var q commands.Queue[int] // reused, so that recycled blocks are covered too
	for _, workers := range []int{1, 7, 2} {
		for _, longest := range []int{3, 400} {
			var byOrder [lists][orders][]int
			total := 0
			for _, order := range r.Perm(orders) {
				b := q.Buffer(r.IntN(workers))
				for range r.IntN(longest) {
					list := r.IntN(lists)
					b.Push(2*list, uint64(order), total)
					byOrder[list][order] = append(byOrder[list][order], total)
					total++
				}
			}
			numbers, count := q.Lists()
			assert.Equal(t, []int{0, 2, 4}, numbers)
			assert.Equal(t, total, count)
			for list := range lists {
				want := slices.Concat(byOrder[list][:]...)
				require.Equal(t, want, merged(&q, 2*list))
				assert.Equal(t, len(want), q.Len(2*list))
			}
			q.Reset()
			numbers, _ = q.Lists()
			assert.Empty(t, numbers)
			assert.Empty(t, merged(&q, 0))
		}
	}
}

func TestOneOrderStaysAsPushedAcrossARewind(t *testing.T) {
	var q commands.Queue[int]
	for i, order := range []uint64{5, 3, 5, 3} {
		q.Buffer(0).Push(0, order, i)
	}
	assert.Equal(t, []int{1, 3, 0, 2}, merged(&q, 0))
	for order := range q.Buffer(0).Merge(0) {
		assert.EqualValues(t, 3, order)
		break
	}
	assert.Empty(t, merged(&q, 99))
	assert.Zero(t, q.Len(99))
}

func TestMemoryIsReusedByAnyWorker(t *testing.T) {
	var q commands.Queue[int]
	worker := 0
	round := func() {
		worker = 1 - worker
		for i := range 5000 {
			q.Buffer(worker).Push(0, 0, i)
		}
		q.Reset()
	}
	round()
	assert.Zero(t, testing.AllocsPerRun(10, round))
}

func TestAFarListKeepsItsCommandsWhenTheTableReachesIt(t *testing.T) {
	const far, n = 3000, 5000
	var q commands.Queue[int]
	b := q.Buffer(0)
	for range 2 {
		want, got := make([]int, n), []int{}
		for i := range want {
			want[i] = i
		}
		b.Push(1<<30, 0, 7)
		b.Push(far, 0, 0)
		for _, command := range want[1:] {
			b.Push(far, 1, command)
		}
		for _, run := range b.Merge(far) {
			got = append(got, run...)
		}
		numbers, total := q.Lists()
		assert.Equal(t, []any{want, []int{far, 1 << 30}, n + 1}, []any{got, numbers, total})
		q.Reset()
	}
}
