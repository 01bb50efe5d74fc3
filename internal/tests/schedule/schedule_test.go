package schedule_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/shard"
)

func TestSystemsWithoutConflictRunSideBySide(t *testing.T) {
	s := NewFixture(t).Schedule(2)
	meet := make(chan struct{}) // hangs the test unless both run at once
	s.Add("a", func(sys *shoal.System) {
		shoal.Read[Health](sys)
		shoal.Write[Position](sys)
		Once(func(*shoal.Task) { meet <- struct{}{} })(sys)
	})
	s.Add("b", func(sys *shoal.System) {
		shoal.Read[Health](sys)
		shoal.Write[Velocity](sys)
		Once(func(*shoal.Task) { <-meet })(sys)
	})
	RunTicks(t, s, 1)
}

func TestConflictingSystemsRunInTheOrderAdded(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		all := f.Populate(400)
		for _, e := range all {
			f.Pos.Set(f.World, e, Position{})
		}
		s := f.Schedule(workers)
		change := func(name string, next func(Health) Health) {
			s.Add(name, func(sys *shoal.System) {
				health := shoal.Write[Health](sys)
				sys.ChunkSize(8)
				EachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) { health.In(task)[row] = next(health.In(task)[row]) })
			})
		}
		change("double", func(h Health) Health { return 2 * h })
		change("add", func(h Health) Health { return h + 1 })
		s.Add("mirror", func(sys *shoal.System) {
			pos, health := shoal.Write[Position](sys), shoal.Lookup[Health](sys)
			EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				pos.In(task)[row].X = float64(*health.Ref(all[400-e.Index()]))
			})
		})
		change("clear", func(Health) Health { return 0 })
		RunTicks(t, s, 1)
		for i, e := range all {
			require.Equal(t, float64(2*(399-i)+1), ValueOf(t, f.Pos, e).X)
		}
	})
}

// An ending is all that a run of churn leaves to compare.
type ending struct {
	digest uint64
	order  []shoal.Entity
	stats  shoal.Stats
}

// churn runs births, deaths and moves between tables, in bursts that outgrow the lanes.
func churn(t *testing.T, workers int, watched bool) ending {
	f := NewFixture(t, shoal.Seed(5))
	f.Populate(shard.Size - 100)
	s := f.Schedule(workers)
	for _, name := range []string{"breed", "bud"} {
		if watched {
			s.Add("watch "+name, func(sys *shoal.System) {
				shoal.Read[Health](sys)
				shoal.NewResource[Position](f.World).Read(sys)
				sys.Each(IdleBody)
			})
		}
		s.Add(name, func(sys *shoal.System) {
			sys.Where(f.Health)
			EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) {
				rng := task.Rand(e, 0)
				switch draw := rng.IntN(200); {
				case draw < 2:
					task.Despawn(e)
				case draw < 4:
					f.Pos.Set(task, e, Position{X: rng.Float64()})
				case draw < 5+int(task.Tick()%2)*6:
					f.Frozen.Set(task, f.Health.Spawn(task, Health(e.Index())), Frozen{})
				}
			})
		})
	}
	RunTicks(t, s, 4)
	stats := f.Stats()
	stats.Bytes = 0 // it counts each worker's buffers
	return ending{DigestOf(t, f.World), slices.Collect(f.Query().Entities()), stats}
}

func TestResultDependsOnNeitherWorkersNorReaders(t *testing.T) {
	want := SameOnAnyWorkers(t, func(workers int) ending { return churn(t, workers, false) })
	assert.Greater(t, len(want.order), shard.Size, "spawns in tasks must have added a shard")
	assert.Equal(t, want, churn(t, 3, true))
}

func TestSpawnsThatWaitGetTheSameHandlesOnAnyWorkers(t *testing.T) {
	handles := SameOnAnyWorkers(t, func(workers int) []shoal.Entity {
		f := NewFixture(t)
		var born [3][100][]shoal.Entity
		s := f.Schedule(workers)
		for system := range born {
			s.Add(fmt.Sprint(system), func(sys *shoal.System) {
				EachIndex(sys, 100, func(task *shoal.Task, i int) error {
					rng := task.RandAt(i, 0)
					for range rng.IntN(2 + 2*int(task.Tick())) {
						born[system][i] = append(born[system][i], task.Spawn())
					}
					return nil
				})
			})
		}
		RunTicks(t, s, 3)
		all := slices.Concat(slices.Concat(born[0][:], born[1][:], born[2][:])...)
		require.Len(t, all, f.Len())
		require.False(t, slices.ContainsFunc(all, func(e shoal.Entity) bool { return !f.Alive(e) }))
		return all
	})
	distinct := map[shoal.Entity]bool{}
	for _, e := range handles {
		distinct[e] = true
	}
	assert.Len(t, distinct, len(handles))
}

func TestABurstPastTheLanesGetsDistinctHandlesOnAnyWorkers(t *testing.T) {
	// The sizes reach the first lanes, the second, past those, and past all spare ranks.
	SameOnAnyWorkers(t, func(workers int) (all []shoal.Entity) {
		for _, burst := range []int{2, 9, 40} {
			f := NewFixture(t)
			var born [2][400][]shoal.Entity
			s := f.Schedule(workers)
			for system := range born {
				s.Add(fmt.Sprint(system), func(sys *shoal.System) {
					EachIndex(sys, len(born[system]), func(task *shoal.Task, i int) error {
						for range []int{2, burst}[task.Tick()] {
							born[system][i] = append(born[system][i], task.Spawn())
						}
						return nil
					})
				})
			}
			RunTicks(t, s, 2)
			handles := slices.Concat(slices.Concat(born[0][:], born[1][:])...)
			require.Equal(t, len(handles), f.Len())
			require.NoError(t, probe.CheckInvariants(f.World))
			all = append(all, handles...)
		}
		return all
	})
}

func TestManySpawningSystemsKeepASmallWorldInOneShard(t *testing.T) {
	f := NewFixture(t)
	s := f.Schedule(2)
	for system := range 100 {
		s.Add(fmt.Sprint(system), Once(func(task *shoal.Task) {
			for range 1 + 4*task.Tick() {
				task.Spawn()
			}
		}))
	}
	RunTicks(t, s, 3)
	assert.Equal(t, []int{1500, 1}, []int{f.Len(), f.Stats().Shards})
}

func TestATaskPastItsLaneDoesNotWaitForOtherSystems(t *testing.T) {
	f := NewFixture(t)
	s, spawned := f.Schedule(2), make(chan struct{})
	s.Add("slow", Once(func(task *shoal.Task) {
		if task.Tick() == 0 {
			time.Sleep(time.Millisecond) // so that the next tick is worth sharing
			return
		}
		select {
		case <-spawned:
		case <-time.After(time.Minute):
			t.Error("the later system is stuck behind this one")
		}
	}))
	s.Add("burst", Once(func(task *shoal.Task) {
		for range 100 + 200*task.Tick() {
			task.Spawn()
		}
		if task.Tick() == 1 {
			close(spawned)
		}
	}))
	RunTicks(t, s, 2)
	assert.Equal(t, 400, f.Len())
}

func TestCancellingEndsRunBetweenTicks(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	f := NewFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := f.Schedule(8)
	s.Add("cancel", func(sys *shoal.System) {
		EachIndex(sys, 50, func(task *shoal.Task, _ int) error {
			if task.Tick() == 2 {
				cancel()
			}
			return nil
		})
	})
	s.Barrier()
	s.Add("spawn", Once(func(task *shoal.Task) { task.Spawn() }))
	assert.ErrorIs(t, s.Run(ctx, shoal.Forever), context.Canceled)
	assert.Equal(t, uint64(3), f.Tick())
	assert.Equal(t, 3, f.Len())
}
