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
			sys.Spawns(now)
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
		sys.Spawns(func() int { return workers * perTask })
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
				sys.Spawns(func() int { return expected })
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
		sys.Spawns(func() int { panic("boom") })
		sys.Once(IdleBody)
	})
	assert.ErrorContains(t, s.Run(t.Context(), 1), `system "second" failed in tick 0: panic: boom`)
}
