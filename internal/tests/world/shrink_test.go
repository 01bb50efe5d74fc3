package world_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

// TestRaceRandomSchedules and TestRaceModel check that Shrink changes no result.

func TestShrinkFreesTheHeap(t *testing.T) {
	each := func(s *shoal.Schedule, do func(task *shoal.Task, e shoal.Entity)) {
		s.Add("each", func(sys *shoal.System) {
			EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { do(task, e) })
		})
	}
	for name, use := range map[string]func(f Fixture, s *shoal.Schedule){
		"columns and commands": func(f Fixture, s *shoal.Schedule) {
			AddWatcher(s, "marks", shoal.Changed(f.Pos))
			each(s, func(task *shoal.Task, e shoal.Entity) {
				f.Movers.Set(task, e, Mover{})
			})
		},
		"links": func(f Fixture, s *shoal.Schedule) {
			likes := f.Likes()
			each(s, func(task *shoal.Task, e shoal.Entity) { likes.Set(task, e, e) })
		},
		"names": func(_ Fixture, s *shoal.Schedule) {
			each(s, func(task *shoal.Task, e shoal.Entity) { task.SetName(e, strconv.Itoa(int(e.Index()))) })
		},
		"messages": func(f Fixture, s *shoal.Schedule) {
			s.Add("send", func(sys *shoal.System) {
				post := shoal.NewMessages[Position](f.World, "post").Write(sys)
				EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { post.Send(task, e, Position{}) })
			})
		},
		"occupants": func(f Fixture, s *shoal.Schedule) {
			herds := shoal.NewOccupants(f.World, "herds", shoal.Lattice{Width: 10, Height: 10})
			s.Add("put", func(sys *shoal.System) {
				cells := herds.Write(sys)
				EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) { cells.Put(task, e, herds.Cell(row%herds.Len())) })
			})
		},
		"neighbours": func(f Fixture, s *shoal.Schedule) {
			near := shoal.NewNeighbours[Health](f.World, "near", shoal.Box{Size: shoal.Vec{X: 500, Y: 500}}, 1)
			s.Add("put", func(sys *shoal.System) {
				points := near.Write(sys)
				EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
					points.Put(task, e, shoal.Vec{X: float64(row % 500)}, 0)
				})
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			n, before := max(Sized(500_000), 1<<16-1), LiveHeap()
			f := NewFixture(t)
			s, stale := f.Schedule(2), f.Populate(n)[n/2]
			use(f, s)
			RunTicks(t, s, 1)
			unlock := f.Lock()
			f.Query().DespawnAll(f.World)
			unlock()
			RunTicks(t, s, 2) // Neighbours sizes its cells by the tick before
			full, bytes := LiveHeap()-before, f.Stats().Bytes
			require.NoError(t, f.Shrink())
			kept := LiveHeap() - before
			assert.Greater(t, full, int64(40*n))
			assert.Less(t, kept, int64(10*n), "8 bytes stay for each slot")
			assert.Less(t, f.Stats().Bytes, min(bytes, kept))

			assert.False(t, slices.Contains(f.Populate(n), stale) || f.Alive(stale))
			RunTicks(t, s, 1)
		})
	}
}

func TestShrinkChangesNoMessageOrNeighbour(t *testing.T) {
	digests := func(shrink bool) (sums []uint64) {
		f := NewFixture(t)
		probe.CrampShards(f.World, 3, 40)
		all, s := f.Populate(200), f.Schedule(3)
		post := shoal.NewMessages[Health](f.World, "post")
		near := shoal.NewNeighbours[Health](f.World, "near", shoal.Box{Size: shoal.Vec{X: 50, Y: 50}}, 2)
		place := func(e shoal.Entity) shoal.Vec { return shoal.Vec{X: float64(e.Index() % 50)} }
		s.Add("hear", func(sys *shoal.System) {
			health, inbox, points := shoal.Write[Health](sys), post.Read(sys), near.Read(sys)
			EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				h := &health.In(task)[row]
				for v := range inbox.For(e) {
					*h = (*h*3 + v) % MaxValue
				}
				for _, n := range points.Near(task, e, place(e)) {
					*h = (*h*5 + n.Payload) % MaxValue
				}
			})
		})
		s.Add("speak", func(sys *shoal.System) {
			health, outbox, points := shoal.Read[Health](sys), post.Write(sys), near.Write(sys)
			EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				if reach := []int{200, 10, 0, 90}[task.Tick()%4]; reach > 0 {
					h := health.In(task)[row]
					outbox.Send(task, all[int(h)%reach], h)
					points.Put(task, e, place(e), h)
				}
			})
		})
		for range 9 {
			if RunTicks(t, s, 1); shrink {
				require.NoError(t, f.Shrink())
			}
			sums = append(sums, DigestOf(t, f.World))
		}
		return sums
	}
	assert.Equal(t, digests(false), digests(true))
}

func TestShrinkKeepsOccupants(t *testing.T) {
	f := NewFixture(t)
	all, s := f.Populate(100), f.Schedule(2)
	herds, cell := shoal.NewOccupants(f.World, "herds", shoal.Lattice{Width: 3, Height: 3}), shoal.Cell{X: 2, Y: 1}
	require.NoError(t, f.Shrink())
	assert.Empty(t, herds.At(cell))
	var listed int
	s.Add("put", func(sys *shoal.System) {
		cells := herds.Write(sys)
		EachIndex(sys, len(all), func(task *shoal.Task, i int) error {
			if i < listed {
				cells.Put(task, all[i], cell)
			}
			return nil
		})
	})
	for _, listed = range []int{100, 5, 60} {
		RunTicks(t, s, 1)
		require.NoError(t, f.Shrink())
		assert.Equal(t, all[:listed], herds.At(cell))
		assert.Empty(t, herds.At(shoal.Cell{}))
	}
}

func TestShrinkNeedsAWorldAtRest(t *testing.T) {
	f := NewFixture(t)
	unlock := f.Lock()
	assert.ErrorIs(t, f.Shrink(), shoal.ErrLocked)
	unlock()
	s := f.Schedule(1)
	s.Add("shrink", func(sys *shoal.System) { sys.Exclusive((*shoal.World).Shrink) })
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrRunning)
}
