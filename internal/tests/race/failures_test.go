package race_test

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/internal/tests/soak"
	"github.com/shoal-ecs/shoal/shard"
)

func TestRaceDespawnTwiceThenSpawnTwice(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply func(Fixture, func(shoal.Commands))) {
		f := NewFixture(t)
		old := f.Spawn()
		apply(f, func(c shoal.Commands) {
			c.Despawn(old)
			c.Despawn(old)
		})
		var a, b shoal.Entity
		apply(f, func(c shoal.Commands) { a, b = f.Health.Spawn(c, 1), f.Health.Spawn(c, 2) })
		HandleSet{}.Add(t, old, a, b)
		assert.Equal(t, []Health{1, 2}, []Health{ValueOf(t, f.Health, a), ValueOf(t, f.Health, b)})
	})
}

func TestRaceLastGenerationRetiresInABatchOrAFailedTick(t *testing.T) {
	f := NewFixture(t)
	probe.AgeSlot(f.World, 1)
	probe.AgeSlot(f.World, 2)
	require.Equal(t, entity.New(1, shard.MaxGeneration), f.Spawn())
	f.Query().DespawnAll(f.World)
	s := f.Schedule(2)
	s.Add("fail", Once(func(task *shoal.Task) {
		assert.Equal(t, entity.New(2, shard.MaxGeneration), task.Spawn())
		panic(ErrBoom)
	}))
	require.ErrorIs(t, s.Run(t.Context(), 1), ErrBoom)
	assert.Equal(t, entity.New(3, 1), f.Spawn())
}

func TestRaceFarHandleDoesNotGrowTheWorld(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply func(Fixture, func(shoal.Commands))) {
		f, far := NewFixture(t), entity.New(1000*shard.Size, 1)
		apply(f, func(c shoal.Commands) {
			f.Health.Set(c, far, 1)
			c.Despawn(far)
			c.Spawn()
		})
		assert.False(t, f.Alive(far))
		assert.Equal(t, 1, probe.ShardCount(f.World))
	})
}

func TestRaceSetAfterAnotherSystemsDespawnIsSkipped(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		e, s := f.Spawn(), f.Schedule(workers)
		s.Add("despawn", Once(func(task *shoal.Task) {
			runtime.Gosched()
			task.Despawn(e)
		}))
		s.Add("set", Once(func(task *shoal.Task) { f.Health.Set(task, e, 1) }))
		RunTicks(t, s, 1)
		assert.Zero(t, f.Len()+f.Health.Count())
		assert.Equal(t, [2]int64{2, 1}, [2]int64{f.Stats().Applied, f.Stats().Skipped})
	})
}

func TestRaceRemoveThenDespawn(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply func(Fixture, func(shoal.Commands))) {
		f := NewFixture(t, shoal.Strict(func(err error) { t.Error(err) }))
		e := f.Populate(1)[0]
		apply(f, func(c shoal.Commands) {
			f.Health.Remove(c, e)
			c.Despawn(e)
		})
		assert.Zero(t, f.Len())
	})
}

// TestRaceFaultAtEveryPoint has the same panic at a barrier.
func TestRacePanicAtAnUnlockLeavesNoCommand(t *testing.T) {
	reports := 0
	f := NewFixture(t, shoal.Strict(func(error) {
		reports++
		panic(ErrBoom)
	}))
	e, unlock := f.Spawn(), f.Lock()
	f.Despawn(shoal.Entity{})
	f.Health.Set(f.World, e, 1)
	f.Despawn(shoal.Entity{})
	require.ErrorIs(t, PanicOf(unlock), ErrBoom)
	f.Health.Set(f.World, e, 2)
	f.Lock()()
	RunTicks(t, f.Schedule(2), 1)
	assert.Equal(t, Health(2), ValueOf(t, f.Health, e))
	assert.Equal(t, 1, reports)
}

func TestRaceLeavingThousandsOfLoops(t *testing.T) {
	f := NewFixture(t)
	f.Populate(3)
	q := f.Query(f.Health)
	for i := range 5000 {
		_ = PanicOf(func() {
			for range q.Entities() {
				if i%2 == 0 {
					break
				}
				panic(ErrBoom)
			}
		})
		e := f.Spawn()
		require.True(t, f.Alive(e), "the world is still locked")
		f.Despawn(e)
	}
}

func TestRaceHundredsOfOpenLoopsOnANewQuery(t *testing.T) {
	soak.Rounds(t, 5, func(uint64) {
		const loops = 300
		f := NewFixture(t)
		all, q := f.Populate(loops), f.Query(f.Health)
		var group, inside sync.WaitGroup
		inside.Add(loops)
		for _, e := range all {
			group.Go(func() {
				for c := range q.Chunks() {
					f.Despawn(e)
					inside.Done()
					inside.Wait()
					assert.True(t, slices.Equal(all, c.Entities()))
				}
			})
		}
		group.Wait()
		assert.Zero(t, f.Len())
		soak.Operations.Add(loops)
	})
}

// Memory stands in for time, which would make the test depend on the machine.
func TestRaceThousandsOfSystemsCostLinearMemory(t *testing.T) {
	cost := func(systems int) float64 {
		var before, after runtime.MemStats
		f := NewFixture(t)
		s, next := f.Schedule(4), shoal.NewResource[int](f.World)
		runtime.ReadMemStats(&before)
		for i := range systems {
			s.Add(fmt.Sprint(i), func(sys *shoal.System) {
				if i%4 == 0 {
					n := next.Write(sys)
					Once(func(*shoal.Task) { *n++ })(sys)
					return
				}
				n := next.Read(sys)
				Once(func(task *shoal.Task) {
					if want := int(task.Tick())*systems/4 + i/4 + 1; *n != want {
						t.Errorf("system %d ran after %d writers, want %d", i, *n, want)
					}
				})(sys)
			})
		}
		RunTicks(t, s, 2)
		runtime.ReadMemStats(&after)
		require.Equal(t, 2*systems/4, *next.Ref())
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	assert.Less(t, cost(8000)/cost(1000), 2*8.0, "a square law would give 64")
}

func TestRacePointersMoveUnderTheCollector(t *testing.T) {
	soak.Rounds(t, soak.Seeds(2), func(seed uint64) {
		const population, passes = 2000, 12
		defer soak.UseProcs(4)()
		f, rng := NewFixture(t), NewRNG(seed, 0)
		kinds := TestKinds(f.World)
		parcels, all := kinds[1], f.Query()
		entities := parcels.SpawnAll(f.World, 0, population)
		defer soak.KeepCalling(runtime.GC)()
		move := func(c shoal.Commands) {
			for i, e := range entities {
				// Tables that it has scanned and tables that it has not trade rows all the time.
				if k := kinds[2+rng.IntN(4)]; rng.IntN(2) == 0 {
					k.Set(c, e, i)
				} else {
					k.Remove(c, e)
				}
				if rng.IntN(16) == 0 {
					parcels.Set(c, e, i)
				}
			}
			if rng.IntN(4) == 0 {
				f.Frozen.SetAll(c, all, Frozen{})
			}
		}
		s := f.Schedule(2)
		s.Add("move", Once(func(task *shoal.Task) { move(task) }))
		for range passes {
			move(f.World)
			unlock := f.Lock()
			move(f.World)
			unlock()
			RunTicks(t, s, 1)
			for i, e := range entities {
				if got := parcels.Get(e); got != i {
					t.Fatalf("parcel %d reads %d", i, got)
				}
			}
		}
		soak.Operations.Add(4 * passes * population)
	})
}

func TestRaceTagLastInABundle(t *testing.T) {
	type sleeper struct {
		Health
		Frozen
	}
	InEveryMode(t, func(t *testing.T, apply func(Fixture, func(shoal.Commands))) {
		f := NewFixture(t)
		sleepers, all := shoal.NewBundle[sleeper](f.World), make([]shoal.Entity, 3000)
		apply(f, func(c shoal.Commands) {
			for i := range all {
				all[i] = sleepers.Spawn(c, sleeper{Health: Health(i)})
			}
		})
		runtime.GC()
		for i, e := range all {
			require.Equal(t, Health(i), ValueOf(t, f.Health, e))
		}
		assert.Equal(t, len(all), f.Query(f.Frozen).Count())
	})
}

func TestRaceAThousandTypes(t *testing.T) {
	const types = 1100
	f := NewFixture(t)
	wide := f.Spawn()
	var owners []shoal.Entity
	for i := range types {
		p := probe.NumberedComponent(f.World, i)
		if owners = append(owners, p.Spawn(f.World, i)); i%8 == 7 {
			p.Set(f.World, wide, -i)
		}
	}
	for i, e := range owners {
		p, want := probe.NumberedComponent(f.World, i), []shoal.Entity{e}
		if i%8 == 7 {
			want = append(want, wide)
			require.Equal(t, -i, ValueOf(t, p, wide))
		}
		require.Equal(t, i, ValueOf(t, p, e))
		require.ElementsMatch(t, want, slices.Collect(f.Query(p).Entities()))
	}
}
