package kit_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// kitSchedule returns a schedule that uses the kit, having checked its first ticks.
func kitSchedule(t *testing.T, workers int) *shoal.Schedule {
	f := NewFixture(t)
	w, entities, s := f.World, f.Populate(1000), f.Schedule(workers)
	space := shoal.NewNeighbours[int](w, "points", shoal.Box{Size: shoal.Vec{X: 40, Y: 25}, Wrap: true}, 2)
	mail, claims := shoal.NewMessages[int](w, "mail"), shoal.NewClaims[int](w, "seats")
	summary, histogram := shoal.NewSummary(w, "summary"), shoal.NewHistogram(w, "histogram", 0, 1000, 10)
	list, fold := shoal.NewCollection[int](w, "list"), shoal.NewReduction(w, "fold", 0, func(a, b int) int { return a + b })
	place := func(i int) shoal.Vec { return shoal.Vec{X: float64(i % 40), Y: float64(i / 40)} }
	s.Add("write", func(sys *shoal.System) {
		health, points, letters, seats := shoal.Read[Health](sys), space.Write(sys), mail.Write(sys), claims.Write(sys)
		numbers, bins, items, sum := summary.Write(sys), histogram.Write(sys), list.Write(sys), fold.Write(sys)
		sys.ChunkSize(100)
		seats.Retry(2, func(_ shoal.Entity, lost int, _ shoal.Rand) (int, bool) { return lost + 1000, true })
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			i := int(health.In(task)[row])
			points.Put(task, e, place(i), i)
			letters.Send(task, entities[i/2], i)
			if i == 0 {
				letters.Broadcast(task, i)
			}
			seats.Ask(task, e, i/4)
			numbers.In(task).Add(float64(i))
			bins.In(task).Add(float64(i))
			*items.In(task) = append(*items.In(task), i)
			*sum.In(task) += i
		})
	})
	var found, read, seated atomic.Int64
	s.Add("read", func(sys *shoal.System) {
		health, points, letters, seats := shoal.Read[Health](sys), space.Read(sys), mail.Read(sys), claims.Read(sys)
		sys.ChunkSize(100)
		sys.Every(2)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			found.Add(int64(len(points.Near(task, e, place(int(health.In(task)[row]))))))
			for range letters.For(e) {
				read.Add(1)
			}
			if _, won := seats.Won(e); won {
				seated.Add(1)
			}
		})
	})
	RunTicks(t, s, 2)
	assert.Equal(t, []int64{12_000, 2000, 750}, []int64{found.Load(), read.Load(), seated.Load()})
	return s
}

func TestKitDoesNotAllocateOnTwoWorkers(t *testing.T) { RequireSteady(t, kitSchedule(t, 2)) }

func TestKitDoesNotAllocateInASteadyTick(t *testing.T) {
	s := kitSchedule(t, 1)
	RunTicks(t, s, 4)
	ctx := t.Context()
	var err error
	assert.Zero(t, testing.AllocsPerRun(5, func() { err = s.Run(ctx, 2) }))
	require.NoError(t, err)
}
