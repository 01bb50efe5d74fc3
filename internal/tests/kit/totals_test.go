package kit_test

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func newSums(w *shoal.World) shoal.Totals[float64] {
	return shoal.NewTotals(w, "sums", 0, func(a, b float64) float64 { return a + b })
}

// Joining text shows any change of order. The identity is not the zero value, which would show too.
func TestTotalsAreTheFoldOfTheSameMessages(t *testing.T) {
	const nothing = "nothing"
	join := func(a, b string) string {
		return cmp.Or(strings.TrimPrefix(a, nothing)+strings.TrimPrefix(b, nothing), nothing)
	}
	// These share slots: by their low bits, and as generations of one index.
	addressees := []shoal.Entity{{}, entity.New(0, 1), entity.New(1<<24, 1), shoal.EntityFromBits(math.MaxUint64)}
	for i := range 600 {
		addressees = append(addressees, Scattered(i/2, 3), entity.New(uint32(i/3*64), uint32(1+i%3)))
	}
	counts := []int{3000, 40, 0, 1, 500, 9000, 5} // by tick, so that what one leaves behind would show
	SameOnAnyWorkers(t, func(workers int) uint64 {
		f := NewFixture(t)
		totals, mail := shoal.NewTotals(f.World, "totals", nothing, join), shoal.NewMessages[string](f.World, "mail")
		s, filled := f.Schedule(workers), 0
		send := func(every int) func(*shoal.System) {
			return func(sys *shoal.System) {
				folded, listed := totals.Write(sys), mail.Write(sys)
				sys.Every(every)
				sys.ChunkSize(7)
				sys.Range(func() int { return counts[f.Tick()] }, func(task *shoal.Task, from, to int) error {
					for i := from; i < to; i++ {
						rng, text := task.RandAt(i, 0), fmt.Sprint(every, ":", i, " ")
						whom := addressees[rng.IntN(len(addressees))]
						for _, post := range []shoal.MessagesWriter[string]{folded, listed} {
							if post.Send(task, whom, text); i%200 == 199 {
								post.Broadcast(task, text)
							}
						}
					}
					return nil
				})
			}
		}
		compare := func(sys *shoal.System) {
			folded, listed := totals.Read(sys), mail.Read(sys)
			Once(func(*shoal.Task) {
				assert.Equal(t, cmp.Or(strings.Join(slices.Collect(listed.Broadcasts()), ""), nothing), folded.For(shoal.Entity{}))
				for _, e := range append([]shoal.Entity{entity.New(1<<30, 1)}, addressees[1:]...) {
					want := nothing
					for text := range listed.For(e) {
						want = join(want, text)
						filled++
					}
					if got := folded.For(e); got != want {
						t.Errorf("tick %d: %v has %q, want %q", f.Tick(), e, got, want)
					}
				}
			})(sys)
		}
		s.Add("earlier", compare)
		s.Add("always", send(1))
		s.Add("between", compare)
		RunTicks(t, s, 3)
		s.Add("sometimes", send(2))
		s.Add("later", compare)
		RunTicks(t, s, len(counts)-3)
		assert.Positive(t, filled)

		other := f.Schedule(workers) // without the senders
		other.Add("left", compare)
		RunTicks(t, other, 2)
		return DigestOf(t, f.World)
	})
}

// trade has each entity add what it was sent to its X, and then send a share of that to a random one.
func trade(w *shoal.World, options ...shoal.ScheduleOption) *shoal.Schedule {
	sums, s := newSums(w), shoal.NewSchedule(w, options...)
	s.Add("trade", func(sys *shoal.System) {
		pos, in, out := shoal.Write[Position](sys), sums.Read(sys), sums.Write(sys)
		sys.ChunkSize(50)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			p, rng := &pos.In(task)[row], task.Rand(e, 0)
			p.X += in.For(e)
			share := float64(p.X * rng.Float64())
			p.X -= share
			out.Send(task, entity.New(uint32(1+rng.IntN(traders)), 1), share)
		})
	})
	return s
}

const traders = 2000

func newMarket(t *testing.T) *shoal.World {
	f := NewFixture(t)
	for range traders {
		f.Pos.Spawn(f.World, Position{X: 1})
	}
	return f.World
}

func TestTotalsRoundAlikeOnAnyWorkersAndUnderCheck(t *testing.T) {
	build := func(workers int) (*shoal.Schedule, error) {
		if workers == 3 {
			return trade(newMarket(t), shoal.Workers(workers), shoal.Check()), nil
		}
		return trade(newMarket(t), shoal.Workers(workers)), nil
	}
	require.NoError(t, shoal.Verify(t.Context(), build, 5))
}

func TestTotalsAreCarriedAndSurviveShrink(t *testing.T) {
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		w := newMarket(t)
		s := trade(w)
		RunTicks(t, s, 2)
		var twinSchedule *shoal.Schedule
		twin := carry(w, func(w *shoal.World) { twinSchedule = trade(w) })
		require.NoError(t, w.Shrink())
		assert.Equal(t, DigestOf(t, w), DigestOf(t, twin))
		RunTicks(t, s, 2)
		RunTicks(t, twinSchedule, 2)
		assert.Equal(t, DigestOf(t, w), DigestOf(t, twin))
	})
}

func TestTotalsCountInTheDigestAndGiveMemoryBack(t *testing.T) {
	w, seen := shoal.NewWorld(), map[uint64]bool{}
	sums := newSums(w)
	s := shoal.NewSchedule(w, shoal.Workers(1))
	s.Add("send", func(sys *shoal.System) {
		post := sums.Write(sys)
		sys.Once(func(task *shoal.Task) error {
			for i := range []int{10_000, 1, 1}[task.Tick()] { // the third tick gets the memory of the first
				post.Send(task, Scattered(i, 1), 1)
			}
			return nil
		})
	})
	for range 3 {
		RunTicks(t, s, 1)
		seen[DigestOf(t, w)] = true
	}
	assert.Len(t, seen, 3)
	before := LiveHeap()
	require.NoError(t, w.Shrink())
	assert.Greater(t, before-LiveHeap(), int64(200_000), "a table for a whole shard")
	runtime.KeepAlive(w)
}

func TestTotalsDoNotAllocateInASteadyTick(t *testing.T) {
	RequireSteady(t, trade(newMarket(t), shoal.Workers(2)))
}

func TestCheckCatchesAWriteThroughATotal(t *testing.T) {
	w := shoal.NewWorld()
	lists := shoal.NewTotals(w, "lists", nil, func(a, b []int) []int { return slices.Concat(a, b) })
	e, s := w.Spawn(), shoal.NewSchedule(w, shoal.Check())
	s.Add("send", func(sys *shoal.System) {
		out := lists.Write(sys)
		Once(func(task *shoal.Task) { out.Send(task, e, []int{1}) })(sys)
	})
	s.Add("scribble", func(sys *shoal.System) {
		in := lists.Read(sys)
		Once(func(*shoal.Task) { in.For(e)[0]++ })(sys)
	})
	assert.ErrorContains(t, s.Run(t.Context(), 1), `totals "lists"`)
}

func TestTotalsRefuseMisuse(t *testing.T) {
	w := shoal.NewWorld()
	newSums(w)
	assert.ErrorContains(t, PanicOf(func() { shoal.NewTotals(w, "sums", 0, func(a, b int) int { return a + b }) }), "another type")
	assert.ErrorContains(t, PanicOf(func() { shoal.NewTotals[int](w, "none", 0, nil) }), "no function")
}
