package shoal_test

import (
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

// TestRaceRandomSchedules and TestRaceModel check that Shrink changes no result.

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestShrinkFreesTheHeap(t *testing.T) {
	each := func(s *shoal.Schedule, do func(task *shoal.Task, e shoal.Entity)) {
		s.Add("each", func(sys *shoal.System) {
			eachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { do(task, e) })
		})
	}
	for name, use := range map[string]func(f fixture, s *shoal.Schedule){
		"columns and commands": func(f fixture, s *shoal.Schedule) {
			addWatcher(s, "marks", shoal.Changed(f.pos))
			each(s, func(task *shoal.Task, e shoal.Entity) {
				f.movers.Set(task, e, Mover{})
			})
		},
		"links": func(f fixture, s *shoal.Schedule) {
			likes := f.likes()
			each(s, func(task *shoal.Task, e shoal.Entity) { likes.Set(task, e, e) })
		},
		"names": func(_ fixture, s *shoal.Schedule) {
			each(s, func(task *shoal.Task, e shoal.Entity) { task.SetName(e, strconv.Itoa(int(e.Index()))) })
		},
		"messages": func(f fixture, s *shoal.Schedule) {
			s.Add("send", func(sys *shoal.System) {
				post := shoal.NewMessages[Position](f.World, "post").Write(sys)
				eachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { post.Send(task, e, Position{}) })
			})
		},
		"occupants": func(f fixture, s *shoal.Schedule) {
			herds := shoal.NewOccupants(f.World, "herds", shoal.Lattice{Width: 10, Height: 10})
			s.Add("put", func(sys *shoal.System) {
				cells := herds.Write(sys)
				eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) { cells.Put(task, e, herds.Cell(row%herds.Len())) })
			})
		},
		"neighbours": func(f fixture, s *shoal.Schedule) {
			near := shoal.NewNeighbours[Health](f.World, "near", shoal.Box{Size: shoal.Vec{X: 500, Y: 500}}, 1)
			s.Add("put", func(sys *shoal.System) {
				points := near.Write(sys)
				eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
					points.Put(task, e, shoal.Vec{X: float64(row % 500)}, 0)
				})
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			n, before := max(sized(500_000), 1<<16-1), liveHeap()
			f := newFixture(t)
			s, stale := f.schedule(2), f.populate(n)[n/2]
			use(f, s)
			runTicks(t, s, 1)
			unlock := f.Lock()
			f.Query().DespawnAll(f.World)
			unlock()
			runTicks(t, s, 2) // Neighbours sizes its cells by the tick before
			full, bytes := liveHeap()-before, f.Stats().Bytes
			require.NoError(t, f.Shrink())
			kept := liveHeap() - before
			assert.Greater(t, full, int64(40*n))
			assert.Less(t, kept, int64(10*n), "8 bytes stay for each slot")
			assert.Less(t, f.Stats().Bytes, min(bytes, kept))

			assert.False(t, slices.Contains(f.populate(n), stale) || f.Alive(stale))
			runTicks(t, s, 1)
		})
	}
}

func TestShrinkChangesNoMessageOrNeighbour(t *testing.T) {
	digests := func(shrink bool) (sums []uint64) {
		f := newFixture(t)
		shoal.CrampShards(f.World, 3, 40)
		all, s := f.populate(200), f.schedule(3)
		post := shoal.NewMessages[Health](f.World, "post")
		near := shoal.NewNeighbours[Health](f.World, "near", shoal.Box{Size: shoal.Vec{X: 50, Y: 50}}, 2)
		place := func(e shoal.Entity) shoal.Vec { return shoal.Vec{X: float64(e.Index() % 50)} }
		s.Add("hear", func(sys *shoal.System) {
			health, inbox, points := shoal.Write[Health](sys), post.Read(sys), near.Read(sys)
			eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				h := &health.In(task)[row]
				for v := range inbox.For(e) {
					*h = (*h*3 + v) % maxValue
				}
				for _, n := range points.Near(task, e, place(e)) {
					*h = (*h*5 + n.Payload) % maxValue
				}
			})
		})
		s.Add("speak", func(sys *shoal.System) {
			health, outbox, points := shoal.Read[Health](sys), post.Write(sys), near.Write(sys)
			eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				if reach := []int{200, 10, 0, 90}[task.Tick()%4]; reach > 0 {
					h := health.In(task)[row]
					outbox.Send(task, all[int(h)%reach], h)
					points.Put(task, e, place(e), h)
				}
			})
		})
		for range 9 {
			if runTicks(t, s, 1); shrink {
				require.NoError(t, f.Shrink())
			}
			sums = append(sums, digestOf(t, f.World))
		}
		return sums
	}
	assert.Equal(t, digests(false), digests(true))
}

func TestShrinkKeepsOccupants(t *testing.T) {
	f := newFixture(t)
	all, s := f.populate(100), f.schedule(2)
	herds, cell := shoal.NewOccupants(f.World, "herds", shoal.Lattice{Width: 3, Height: 3}), shoal.Cell{X: 2, Y: 1}
	require.NoError(t, f.Shrink())
	assert.Empty(t, herds.At(cell))
	var listed int
	s.Add("put", func(sys *shoal.System) {
		cells := herds.Write(sys)
		eachIndex(sys, len(all), func(task *shoal.Task, i int) error {
			if i < listed {
				cells.Put(task, all[i], cell)
			}
			return nil
		})
	})
	for _, listed = range []int{100, 5, 60} {
		runTicks(t, s, 1)
		require.NoError(t, f.Shrink())
		assert.Equal(t, all[:listed], herds.At(cell))
		assert.Empty(t, herds.At(shoal.Cell{}))
	}
}

func TestShrinkNeedsAWorldAtRest(t *testing.T) {
	f := newFixture(t)
	unlock := f.Lock()
	assert.ErrorIs(t, f.Shrink(), shoal.ErrLocked)
	unlock()
	s := f.schedule(1)
	s.Add("shrink", func(sys *shoal.System) { sys.Exclusive((*shoal.World).Shrink) })
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrRunning)
}
