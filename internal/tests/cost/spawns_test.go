package cost_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/shard"
)

// spawner adds a system that spawns one entity for each of count's indices.
func spawner(s *shoal.Schedule, w *shoal.World, name string, count func(tick uint64) int, hint bool) {
	s.Add(name, func(sys *shoal.System) {
		now := func() int { return count(w.Tick()) }
		if hint {
			sys.Spawns(func(int) int { return now() })
		}
		sys.Range(now, func(task *shoal.Task, from, to int) error {
			for range to - from {
				task.Spawn()
			}
			return nil
		})
	})
}

func from(first uint64, n int) func(uint64) int {
	return func(tick uint64) int { return n * min(1, max(0, int(tick)-int(first)+1)) }
}

func TestABurstLongAgoDoesNotSpreadLaterSpawns(t *testing.T) {
	const burst = 4 * shard.Size
	for _, hint := range []bool{false, true} {
		for _, populated := range []int{0, burst} { // which widens the lanes that a burst leaves
			for _, order := range [][]string{{"burst", "one"}, {"one", "burst"}} {
				f := NewFixture(t)
				f.Populate(populated)
				s, counts := f.Schedule(2), map[string]func(uint64) int{
					"burst": func(tick uint64) int { return burst - from(1, burst)(tick) }, "one": from(1, 1),
				}
				for _, name := range order {
					spawner(s, f.World, name, counts[name], hint && name == "burst")
				}
				RunTicks(t, s, 5)
				assert.Equal(t, populated+burst+4, f.Len())
				assert.Equal(t, f.Len()/shard.Size+1, f.Stats().Shards, "%v, hint %v, beside %d", order, hint, populated)
			}
		}
	}
}

func TestAnnouncedSpawnsRunSideBySide(t *testing.T) {
	const workers, perTask = 8, 2000
	f := NewFixture(t)
	s := f.Schedule(workers)
	var spawned atomic.Int32
	together := make(chan struct{})
	s.Add("burst", func(sys *shoal.System) {
		sys.Spawns(func(int) int { return workers * perTask })
		sys.ChunkSize(perTask)
		sys.Range(func() int { return workers * perTask }, func(task *shoal.Task, from, to int) error {
			for range to - from {
				task.Spawn()
			}
			if spawned.Add(1) == workers {
				close(together)
			}
			select { // a task that had to wait for the earlier ones would never get here
			case <-together:
			case <-time.After(time.Minute):
				t.Error("the tasks ran one after another")
			}
			return nil
		})
	})
	RunTicks(t, s, 1)
	assert.Equal(t, workers*perTask, f.Len())
}

func TestAWrongCountOfSpawnsOnlyChangesHandles(t *testing.T) {
	for _, expected := range []int{-5, 0, 7, 999, 5000} {
		SameOnAnyWorkers(t, func(workers int) uint64 {
			f := NewFixture(t)
			s := f.Schedule(workers)
			s.Add("spawn", func(sys *shoal.System) {
				sys.Spawns(func(int) int { return expected })
				EachIndex(sys, 1000, func(task *shoal.Task, i int) error {
					f.Health.Spawn(task, Health(i))
					return nil
				})
			})
			RunTicks(t, s, 2)
			assert.Equal(t, 2000, f.Len())
			return DigestOf(t, f.World)
		})
	}
}

func TestAPanicInTheCountOfSpawnsIsItsSystemsFailure(t *testing.T) {
	s := NewFixture(t).Schedule(2)
	s.Add("first", Once(func(*shoal.Task) {}))
	s.Add("second", func(sys *shoal.System) {
		sys.Spawns(func(int) int { panic("boom") })
		sys.Once(IdleBody)
	})
	assert.ErrorContains(t, s.Run(t.Context(), 1), `system "second" failed in tick 0: panic: boom`)
}

func TestAPanicInTheCountOfSpawnsShowsNoMarkTwice(t *testing.T) {
	f := NewFixture(t)
	f.Populate(5)
	s, divisor := f.Schedule(1), 1
	take := AddWatcher(s, "watch", shoal.Added(f.Health))
	s.Add("spawn", func(sys *shoal.System) {
		sys.Spawns(func(n int) int { return n / divisor })
		sys.Once(IdleBody)
	})
	RunTicks(t, s, 1)
	assert.Len(t, take(), 5)
	divisor = 0
	assert.Error(t, s.Run(t.Context(), 1))
	divisor = 1
	RunTicks(t, s, 1)
	assert.Empty(t, take())
}

func TestTheCountOfSpawnsIsToldOfTheSystemsEntities(t *testing.T) {
	f := NewFixture(t)
	f.Populate(300)
	var told []int
	s := f.Schedule(2)
	s.Add("double", func(sys *shoal.System) {
		sys.Where(f.Health)
		sys.Spawns(func(n int) int {
			told = append(told, n)
			return n
		})
		EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) { task.Copy(e) })
	})
	RunTicks(t, s, 3)
	assert.Equal(t, []int{300, 600, 1200}, told)
}

func TestTheCountOfSpawnsSeesASurveyThatWasCarriedOver(t *testing.T) {
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		f := NewFixture(t)
		first, second, seen := f.Spawn(), f.Spawn(), 0
		var s *shoal.Schedule
		define := func(w *shoal.World) {
			points := shoal.NewNeighbours[int](w, "points", shoal.Box{Size: shoal.Vec{X: 4000, Y: 10}}, 1)
			survey := shoal.NewSurvey[int](w, "survey", points)
			s = shoal.NewSchedule(w)
			s.Add("spawn", func(sys *shoal.System) {
				results := survey.Read(sys)
				sys.Spawns(func(int) int {
					seen, _ = results.For(first)
					return seen
				})
				sys.Once(IdleBody)
			})
			s.Add("put", func(sys *shoal.System) {
				out := points.Write(sys)
				sys.Once(func(task *shoal.Task) error {
					out.Put(task, second, shoal.Vec{}, 1)
					out.Put(task, first, shoal.Vec{X: 3000}, 1)
					return nil
				})
			})
			s.Add("survey", func(sys *shoal.System) {
				survey.EachPoint(sys, func(_ *shoal.Task, p *shoal.SurveyPoint[int, int], _ []shoal.Neighbour[int]) { p.Result = 100 })
			})
		}
		define(f.World)
		RunTicks(t, s, 1)
		carry(f.World, define)
		RunTicks(t, s, 1)
		assert.Equal(t, 100, seen)
	})
}
