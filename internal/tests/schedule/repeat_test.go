package schedule_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestRepeatHasABarrierInEachSubstep(t *testing.T) {
	f := NewFixture(t)
	s := f.Schedule(2)
	var seen, added []int
	s.Add("first", Once(func(task *shoal.Task) { f.Health.Spawn(task, 0) }))
	s.Repeat(4, func() {})
	s.Repeat(3, func() {
		s.Add("breed", func(sys *shoal.System) {
			sys.Where(f.Health)
			EachEntity(sys, func(task *shoal.Task, _ int, _ shoal.Entity) { f.Health.Spawn(task, 0) })
		})
		s.Add("news", func(sys *shoal.System) {
			sys.Where(shoal.Added(f.Health))
			sys.Once(func(task *shoal.Task) error {
				n := 0
				for chunk := range task.Chunks() {
					n += len(chunk.Entities())
				}
				added = append(added, n)
				return nil
			})
		})
	})
	s.Add("last", Once(func(*shoal.Task) { seen = append(seen, f.Len()) }))
	RunTicks(t, s, 2)
	assert.Equal(t, []int{8, 72}, seen)
	assert.Equal(t, []int{1, 1, 2, 5, 9, 18}, added)
	assert.EqualValues(t, 2, f.Tick())
	assert.Equal(t, `"first" (one task)
-- barrier --
-- repeat 3 times --
"breed" (parallel over entities)
"news" (one task)
-- barrier --
-- end of the repeat --
"last" (one task)
-- barrier --
`, s.Plan())
	assert.Contains(t, s.Graphviz(), `b1 -> s1_0 [label=" 3 times in all"`)
}

func TestSubstepsHaveFreshStreams(t *testing.T) {
	draws := func(times int) (all []uint64) {
		f := NewFixture(t)
		s := f.Schedule(2)
		draw := func(rng shoal.Rand) { all = append(all, rng.Uint64()) }
		s.Repeat(times, func() {
			s.Add("task", Once(func(task *shoal.Task) { draw(task.RandAt(0, 0)) }))
			s.Add("world", func(sys *shoal.System) {
				sys.Exclusive(func(w *shoal.World) error {
					draw(w.Rand("world"))
					return nil
				})
			})
		})
		s.Add("after", Once(func(task *shoal.Task) { draw(task.RandAt(0, 0)) }))
		RunTicks(t, s, 2)
		return all
	}
	once, thrice := draws(1), draws(3)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(thrice))), 14)
	assert.Equal(t, once, slices.Concat(thrice[:2], thrice[6:9], thrice[13:]))
}

func TestSubstepsWithMessagesAndReductions(t *testing.T) {
	f := NewFixture(t)
	e, s := f.Spawn(), shoal.NewSchedule(f.World, shoal.Check())
	read, unread := shoal.NewMessages[int](f.World, "read"), shoal.NewMessages[int](f.World, "mostly unread")
	sum := shoal.NewReduction(f.World, "sum", 0, func(a, b int) int { return a + b })
	sent, failAt := 0, -1
	var inside, after []int
	receive := func(from shoal.Messages[int], into *[]int) func(*shoal.System) {
		return func(sys *shoal.System) {
			in := from.Read(sys)
			Once(func(*shoal.Task) { *into = slices.AppendSeq(*into, in.For(e)) })(sys)
		}
	}
	s.Repeat(3, func() {
		s.Add("receive", receive(read, &inside))
		s.Add("send", func(sys *shoal.System) {
			a, b, total := read.Write(sys), unread.Write(sys), sum.Write(sys)
			sys.Once(func(task *shoal.Task) error {
				if sent++; sent == failAt {
					return ErrBoom
				}
				a.Send(task, e, sent)
				b.Send(task, e, sent)
				*total.In(task) += sent
				return nil
			})
		})
	})
	s.Add("after", receive(unread, &after))
	RunTicks(t, s, 3)
	assert.Equal(t, []int{1, 2, 3, 4, 5, 6, 7, 8}, inside)
	assert.Equal(t, []int{3, 6, 9}, after)
	assert.Equal(t, 7+8+9, sum.Value())
	assert.Equal(t, map[string]int64{`messages "mostly unread"`: 6}, maps.Collect(f.Stats().Lost.ByPart()))

	before, rng := DigestOf(t, f.World), f.Rand("x")
	failAt = sent + 3
	require.ErrorContains(t, s.Run(t.Context(), 1), `system "send" failed in sub-step 2 of tick 3`)
	assert.Equal(t, before, DigestOf(t, f.World))
	assert.Equal(t, 7+8+9, sum.Value())
	assert.Equal(t, rng, f.Rand("x"))
}

func TestSubstepsWithContests(t *testing.T) {
	for _, enteredInside := range []bool{false, true} {
		f := NewFixture(t)
		f.Populate(100)
		s, claims := f.Schedule(1), shoal.NewClaims[int](f.World, "prize")
		enter := func() {
			s.Add("ask", func(sys *shoal.System) {
				out := claims.Write(sys)
				sys.Where(f.Health)
				EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { out.Ask(task, e, 0) })
			})
		}
		if !enteredInside {
			enter()
		}
		var winners []shoal.Entity
		s.Repeat(4, func() {
			if enteredInside {
				enter()
			}
			s.Add("win", func(sys *shoal.System) {
				in := claims.Read(sys)
				sys.Where(f.Health)
				EachEntity(sys, func(_ *shoal.Task, _ int, e shoal.Entity) {
					if _, won := in.Won(e); won {
						winners = append(winners, e)
					}
				})
			})
		})
		RunTicks(t, s, 1)
		require.Len(t, winners, 4)
		assert.Equal(t, enteredInside, len(slices.Compact(winners)) > 1)
	}
}

func TestRepeatRefusesMisuse(t *testing.T) {
	f := NewFixture(t)
	f.Populate(3)
	s := shoal.NewSchedule(f.World, shoal.Check())
	require.ErrorContains(t, PanicOf(func() { s.Repeat(0, func() {}) }), "give at least 1")
	require.ErrorContains(t, PanicOf(func() { s.Repeat(2, func() { s.Repeat(2, func() {}) }) }), "Repeat inside a Repeat")

	rooms := shoal.NewOccupants(f.World, "rooms", shoal.Lattice{Width: 1, Height: 1})
	fill := func(ask func(*shoal.System) shoal.OccupantsWriter) func(*shoal.System) {
		return func(sys *shoal.System) {
			out := ask(sys)
			sys.Where(f.Health)
			EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { out.Put(task, e, shoal.Cell{}) })
		}
	}
	s.Repeat(3, func() {
		require.ErrorContains(t, PanicOf(func() { s.Add("add", fill(rooms.Add)) }), "again in each sub-step")
		s.Add("write", fill(rooms.Write))
		s.Add("add", fill(rooms.Add))
	})
	RunTicks(t, s, 2)
	assert.Len(t, rooms.At(shoal.Cell{}), 6)
}

func TestSubstepsDoNotAllocate(t *testing.T) {
	f := NewFixture(t)
	e, s, mail := f.Spawn(), f.Schedule(1), shoal.NewMessages[int](f.World, "mail")
	s.Repeat(4, func() {
		s.Add("talk", func(sys *shoal.System) {
			mail.Read(sys)
			out := mail.Write(sys)
			Once(func(task *shoal.Task) { out.Send(task, e, 1) })(sys)
		})
	})
	RunTicks(t, s, 5)
	ctx := t.Context()
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = s.Run(ctx, 1) }))
}
