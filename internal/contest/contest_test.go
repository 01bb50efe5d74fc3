package contest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/contest"
	"github.com/shoal-ecs/shoal/scheduler"
	"github.com/shoal-ecs/shoal/shard"
)

func handle(i int) entity.ID { return entity.New(uint32(i+1), uint32(1+i%3)) }

// play has workers enter an entity for each key, and settle so many rounds.
func play[K comparable](t *testing.T, c *contest.Contest[K], workers int, keys []K, role func(int) contest.Role,
	rounds int, settle func(w *scheduler.Worker, bucket, round int)) {
	t.Helper()
	const perTask = 300
	c.Begin(workers, len(keys)/shard.Size+1, 4*len(keys), 7)
	jobs := []scheduler.Job{{
		Writes: []int{0},
		Start:  func() (tasks, size int) { return len(keys)/perTask + 1, len(keys) },
		Run: func(w *scheduler.Worker, task int) error {
			for i := task * perTask; i < min((task+1)*perTask, len(keys)); i++ {
				assert.True(t, c.Enter(handle(i)))
				c.Trays[w.Index()][role(i)].Add(handle(i), keys[i])
			}
			return nil
		},
	}}
	for round := range rounds {
		jobs = append(jobs, scheduler.Job{Writes: []int{0}, Start: c.Seal, Run: func(w *scheduler.Worker, bucket int) error {
			settle(w, bucket, round)
			return nil
		}})
	}
	p := scheduler.NewPool(workers)
	require.NoError(t, p.Run(func() error { return p.Do(scheduler.NewPlan(jobs)) }))
}

// outcomes returns the number of the key that each entity wins in two rounds of
// claims, or -1, and then the index of each one's partner, or 0.
func outcomes[K comparable](t *testing.T, workers int, numbers []int, keyOf func(int) K) (all []int) {
	keys, numberOf := make([]K, len(numbers)), map[K]int{}
	for i, n := range numbers {
		keys[i], numberOf[keyOf(n)], numberOf[keyOf(n+1)] = keyOf(n), n, n+1
	}
	var c contest.Contest[K]
	play(t, &c, workers, keys, func(int) contest.Role { return contest.Claiming }, 2, func(w *scheduler.Worker, bucket, round int) {
		again := []contest.Again[K]{func(_ entity.ID, lost K, _ uint64) (K, bool) { return keyOf(numberOf[lost] + 1), true }, nil}
		c.SettleClaims(w.Index(), bucket, again[round])
	})
	for i := range keys {
		all = append(all, -1)
		if key, won := c.Key(handle(i)); won {
			all[i] = numberOf[key]
		}
	}
	play(t, &c, workers, keys, func(i int) contest.Role { return contest.Offering + contest.Role(i%2) }, 1,
		func(w *scheduler.Worker, bucket, _ int) { c.SettlePairs(w.Index(), bucket) })
	for i := range keys {
		all = append(all, int(uint32(c.Prize(handle(i)).Bits)))
	}
	return all
}

func TestOutcomesDependOnNeitherWorkersNorTheTypeOfKey(t *testing.T) {
	type padded struct {
		A uint8
		B int32
	}
	for _, size := range []struct{ entities, keys int }{{6000, 4000}, {700, 9}, {300, 200}} {
		r, numbers := rand.New(rand.NewPCG(1, 2)), make([]int, size.entities)
		sides := make([][2]int, size.keys)
		for i := range numbers {
			numbers[i] = r.IntN(size.keys)
			sides[numbers[i]][i%2]++
		}
		want := outcomes(t, 1, numbers, func(n int) int { return n })
		requireRules(t, numbers, sides, want[:len(numbers)], want[len(numbers):])
		for name, got := range map[string][]int{
			"int16":    outcomes(t, 3, numbers, func(n int) int16 { return int16(-n) }),
			"int32":    outcomes(t, 2, numbers, func(n int) int32 { return int32(n << 18) }),
			"handle":   outcomes(t, 8, numbers, func(n int) entity.ID { return entity.New(uint32(n), ^uint32(n)) }),
			"cell":     outcomes(t, 2, numbers, func(n int) [2]int64 { return [2]int64{int64(n%50 - 25), int64(-n / 50)} }),
			"far cell": outcomes(t, 3, numbers, func(n int) [2]int64 { return [2]int64{int64(n%7-3) << 29, int64(n / 7)} }),
			"3D cell":  outcomes(t, 2, numbers, func(n int) [3]int { return [3]int{1, 2, n} }),
			"padded":   outcomes(t, 2, numbers, func(n int) padded { return padded{uint8(n), int32(n >> 8)} }),
			"string":   outcomes(t, 3, numbers, func(n int) string { return fmt.Sprint(n) }),
			"float":    outcomes(t, 2, numbers, func(n int) float64 { return float64(n) / 3 }),
		} {
			assert.True(t, slices.Equal(want, got), "%s keys, %+v", name, size)
		}
		if size.keys < math.MaxUint8 {
			assert.Equal(t, want, outcomes(t, 2, numbers, func(n int) uint8 { return uint8(n) }))
		}
	}
}

func requireRules(t *testing.T, numbers []int, sides [][2]int, won, partners []int) {
	t.Helper()
	winners, paired := make([]int, len(sides)+1), make([]int, len(sides))
	for i, n := range numbers {
		if won[i] >= 0 {
			winners[won[i]]++
			require.True(t, won[i] == n || won[i] == n+1)
		}
		if j := partners[i] - 1; j >= 0 {
			paired[n]++
			require.True(t, partners[j]-1 == i && numbers[j] == n && i%2 != j%2, "%d and %d", i, j)
		}
	}
	for n, s := range sides {
		wanted := s[0]+s[1] > 0 || n > 0 && sides[n-1][0]+sides[n-1][1] > 1
		require.Equal(t, wanted, winners[n] > 0, "key %d", n)
		require.LessOrEqual(t, winners[n], 1, "key %d", n)
		require.Equal(t, 2*min(s[0], s[1]), paired[n], "key %d", n)
	}
}

func TestNoStandingOutlastsItsContest(t *testing.T) {
	var c contest.Contest[int]
	for round := range 600 { // the standings' numbers come round again
		c.Begin(1, 1, 1, 0)
		for i := range round {
			require.False(t, c.MayHaveWon(handle(i)), "entity %d in round %d", i, round)
		}
		require.True(t, c.Enter(handle(round)))
		require.False(t, c.Enter(handle(round)))
		c.Post(0, contest.Claiming, []entity.ID{handle(round)}, []int{1})
		require.True(t, c.MayHaveWon(handle(round)))
	}
}
