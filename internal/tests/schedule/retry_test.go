package schedule_test

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// seatsAfterRetries has n entities ask for seat i/4, and returns what each won in the second tick, or -1.
func seatsAfterRetries(t *testing.T, workers, n, tries int, again func(shoal.Entity, int, shoal.Rand) (int, bool)) []int {
	f := NewFixture(t)
	f.Populate(n)
	claims, s, seats := shoal.NewClaims[int](f.World, "seats"), f.Schedule(workers), make([]int, n)
	s.Add("ask", func(sys *shoal.System) {
		health, out := shoal.Read[Health](sys), claims.Write(sys)
		out.Retry(tries, again)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) { out.Ask(task, e, int(health.In(task)[row])/4) })
	})
	s.Add("sit", func(sys *shoal.System) {
		health, in := shoal.Read[Health](sys), claims.Read(sys)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			seat, won := in.Won(e)
			if !won {
				seat = -1
			}
			seats[health.In(task)[row]] = seat
		})
	})
	RunTicks(t, s, 2)
	return seats
}

func takenSeats(seats []int) []int {
	return slices.DeleteFunc(slices.Sorted(slices.Values(seats)), func(seat int) bool { return seat < 0 })
}

func TestEachRetrySeatsOneMore(t *testing.T) {
	next := func(_ shoal.Entity, lost int, _ shoal.Rand) (int, bool) { return lost + 1, true }
	for tries, want := range [][]int{{0}, {0, 1}, {0, 1, 2}, {0, 1, 2, 3}, {0, 1, 2, 3}} {
		assert.Equal(t, want, takenSeats(seatsAfterRetries(t, 2, 4, tries, next)), "%d tries", tries)
	}
	giveUp := func(_ shoal.Entity, lost int, _ shoal.Rand) (int, bool) { return lost + 1, lost < 1 }
	assert.Equal(t, []int{0, 1}, takenSeats(seatsAfterRetries(t, 2, 4, 5, giveUp)))
}

func TestRetriesKeepWinnersAndSeatNobodyTwice(t *testing.T) {
	const n = 5000
	anywhere := func(_ shoal.Entity, _ int, rng shoal.Rand) (int, bool) { return rng.IntN(n), true }
	first := seatsAfterRetries(t, 1, n, 0, anywhere)
	last := SameOnAnyWorkers(t, func(workers int) []int { return seatsAfterRetries(t, workers, n, 3, anywhere) })
	for i, seat := range first {
		require.True(t, seat < 0 || last[i] == seat, "entity %d lost its seat", i)
	}
	taken := takenSeats(last)
	assert.Len(t, slices.Compact(slices.Clone(taken)), len(taken))
	// With a share s of losers, and so of free seats, a round seats s(1−exp(−s)): ¾ falls to 0.354, 0.249 and 0.194.
	assert.InDelta(t, 0.194, 1-float64(len(taken))/n, 0.015)
}

func TestRetriesReadWhatTheirSystemWrote(t *testing.T) {
	f := NewFixture(t)
	entities, s := f.Populate(2), f.Schedule(4)
	claims, level := shoal.NewClaims[int](f.World, "seats"), shoal.NewResource[Health](f.World)
	var overwritten atomic.Int64
	s.Add("ask", func(sys *shoal.System) {
		own, out := level.Write(sys), claims.Write(sys)
		Once(func(task *shoal.Task) {
			*own = 1
			out.Ask(task, entities[0], 0)
			out.Ask(task, entities[1], 0)
		})(sys)
		out.Retry(4, func(shoal.Entity, int, shoal.Rand) (int, bool) {
			runtime.Gosched()
			if *own != 1 {
				overwritten.Add(1)
			}
			return 0, true
		})
	})
	s.Add("overwrite", func(sys *shoal.System) {
		own := level.Write(sys)
		Once(func(*shoal.Task) { *own = 2 })(sys)
	})
	s.Add("wake the workers", func(sys *shoal.System) {
		EachIndex(sys, 5000, func(*shoal.Task, int) error { return nil })
	})
	RunTicks(t, s, 30)
	assert.Zero(t, overwritten.Load())
}

func TestRetryRefusesMisuse(t *testing.T) {
	f := NewFixture(t)
	claims, s := shoal.NewClaims[int](f.World, "seats"), f.Schedule(1)
	add := func(name string, tries ...int) error {
		return PanicOf(func() {
			s.Add(name, func(sys *shoal.System) {
				out := claims.Write(sys)
				for _, n := range tries {
					out.Retry(n, func(shoal.Entity, int, shoal.Rand) (int, bool) { return 0, false })
				}
				sys.Once(IdleBody)
			})
		})
	}
	assert.ErrorContains(t, add("negative", -1), "0 or more")
	assert.ErrorContains(t, add("twice", 1, 1), "call Retry once")
	require.NoError(t, add("right", 1))
	assert.ErrorContains(t, add("late"), "after Retry")
}
