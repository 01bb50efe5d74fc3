package shoal_test

// Kinds of fault that were reported against other ECS libraries. These have
// their tests elsewhere:
//
//	a stale despawn hits the slot's next entity  TestOnlyALiveHandleReachesAnEntity
//	a slot is recycled past its last generation  TestSpentSlotIsRetired
//	a spawn beside a despawn                     TestRaceStressIdleWorld
//	a remove, then a set                         TestDeferredChangesApplyInCallOrder
//	a query misses a later combination           TestTermsMatchAgainstEveryCombination
//	a panic or Goexit on a worker                TestRaceFaultAtEveryPoint
//	memory stays after all have died             TestShrinkFreesTheHeap
//	a cycle of relations cascades                TestCascadeRoundACycleKillsEachOnce
//	a removal observer spawns                    TestRemovalObserverSpawns
//	observers miss a batch or a copy             TestBatchesAndCopiesFireAsSingleChanges
//	order and draws depend on the workers        TestRaceRandomSchedules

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
	"github.com/shoal-ecs/shoal/shard"
)

// An applier has a fixture take some changes, in one of the ways that it can.
type applier = func(fixture, func(shoal.Commands))

// inEveryMode is whileDeferred, and then the same test at once.
func inEveryMode(t *testing.T, test func(t *testing.T, apply applier)) {
	whileDeferred(t, test)
	t.Run("at once", func(t *testing.T) {
		test(t, func(f fixture, change func(shoal.Commands)) { change(f.World) })
	})
}

func TestRaceDespawnTwiceThenSpawnTwice(t *testing.T) {
	inEveryMode(t, func(t *testing.T, apply func(fixture, func(shoal.Commands))) {
		f := newFixture(t)
		old := f.Spawn()
		apply(f, func(c shoal.Commands) {
			c.Despawn(old)
			c.Despawn(old)
		})
		var a, b shoal.Entity
		apply(f, func(c shoal.Commands) { a, b = f.health.Spawn(c, 1), f.health.Spawn(c, 2) })
		handleSet{}.add(t, old, a, b)
		assert.Equal(t, []Health{1, 2}, []Health{valueOf(t, f.health, a), valueOf(t, f.health, b)})
	})
}

func TestRaceLastGenerationRetiresInABatchOrAFailedTick(t *testing.T) {
	f := newFixture(t)
	shoal.AgeSlot(f.World, 1)
	shoal.AgeSlot(f.World, 2)
	require.Equal(t, entity.New(1, shard.MaxGeneration), f.Spawn())
	f.Query().DespawnAll(f.World)
	s := f.schedule(2)
	s.Add("fail", once(func(task *shoal.Task) {
		assert.Equal(t, entity.New(2, shard.MaxGeneration), task.Spawn())
		panic(errBoom)
	}))
	require.ErrorIs(t, s.Run(t.Context(), 1), errBoom)
	assert.Equal(t, entity.New(3, 1), f.Spawn())
}

func TestRaceFarHandleDoesNotGrowTheWorld(t *testing.T) {
	inEveryMode(t, func(t *testing.T, apply func(fixture, func(shoal.Commands))) {
		f, far := newFixture(t), entity.New(1000*shard.Size, 1)
		apply(f, func(c shoal.Commands) {
			f.health.Set(c, far, 1)
			c.Despawn(far)
			c.Spawn()
		})
		assert.False(t, f.Alive(far))
		assert.Equal(t, 1, shoal.ShardCount(f.World))
	})
}

func TestRaceSetAfterAnotherSystemsDespawnIsSkipped(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		f := newFixture(t)
		e, s := f.Spawn(), f.schedule(workers)
		s.Add("despawn", once(func(task *shoal.Task) {
			runtime.Gosched()
			task.Despawn(e)
		}))
		s.Add("set", once(func(task *shoal.Task) { f.health.Set(task, e, 1) }))
		runTicks(t, s, 1)
		assert.Zero(t, f.Len()+f.health.Count())
		assert.Equal(t, [2]int64{2, 1}, [2]int64{f.Stats().Applied, f.Stats().Skipped})
	})
}

func TestRaceRemoveThenDespawn(t *testing.T) {
	inEveryMode(t, func(t *testing.T, apply func(fixture, func(shoal.Commands))) {
		f := newFixture(t, shoal.Strict(func(err error) { t.Error(err) }))
		e := f.populate(1)[0]
		apply(f, func(c shoal.Commands) {
			f.health.Remove(c, e)
			c.Despawn(e)
		})
		assert.Zero(t, f.Len())
	})
}

// TestRaceFaultAtEveryPoint has the same panic at a barrier.
func TestRacePanicAtAnUnlockLeavesNoCommand(t *testing.T) {
	reports := 0
	f := newFixture(t, shoal.Strict(func(error) {
		reports++
		panic(errBoom)
	}))
	e, unlock := f.Spawn(), f.Lock()
	f.Despawn(shoal.Entity{})
	f.health.Set(f.World, e, 1)
	f.Despawn(shoal.Entity{})
	require.ErrorIs(t, panicOf(unlock), errBoom)
	f.health.Set(f.World, e, 2)
	f.Lock()()
	runTicks(t, f.schedule(2), 1)
	assert.Equal(t, Health(2), valueOf(t, f.health, e))
	assert.Equal(t, 1, reports)
}

func TestRaceLeavingThousandsOfLoops(t *testing.T) {
	f := newFixture(t)
	f.populate(3)
	q := f.Query(f.health)
	for i := range 5000 {
		_ = panicOf(func() {
			for range q.Entities() {
				if i%2 == 0 {
					break
				}
				panic(errBoom)
			}
		})
		e := f.Spawn()
		require.True(t, f.Alive(e), "the world is still locked")
		f.Despawn(e)
	}
}

func TestRaceHundredsOfOpenLoopsOnANewQuery(t *testing.T) {
	rounds(t, 5, func(uint64) {
		const loops = 300
		f := newFixture(t)
		all, q := f.populate(loops), f.Query(f.health)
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
		operations.Add(loops)
	})
}

// Memory stands in for time, which would make the test depend on the machine.
func TestRaceThousandsOfSystemsCostLinearMemory(t *testing.T) {
	cost := func(systems int) float64 {
		var before, after runtime.MemStats
		f := newFixture(t)
		s, next := f.schedule(4), shoal.NewResource[int](f.World)
		runtime.ReadMemStats(&before)
		for i := range systems {
			s.Add(fmt.Sprint(i), func(sys *shoal.System) {
				if i%4 == 0 {
					n := next.Write(sys)
					once(func(*shoal.Task) { *n++ })(sys)
					return
				}
				n := next.Read(sys)
				once(func(task *shoal.Task) {
					if want := int(task.Tick())*systems/4 + i/4 + 1; *n != want {
						t.Errorf("system %d ran after %d writers, want %d", i, *n, want)
					}
				})(sys)
			})
		}
		runTicks(t, s, 2)
		runtime.ReadMemStats(&after)
		require.Equal(t, 2*systems/4, *next.Ref())
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	assert.Less(t, cost(8000)/cost(1000), 2*8.0, "a square law would give 64")
}

func TestRacePointersMoveUnderTheCollector(t *testing.T) {
	rounds(t, 2, func(seed uint64) {
		const population, passes = 2000, 12
		defer useProcs(4)()
		f, rng := newFixture(t), newRNG(seed, 0)
		kinds := testKinds(f.World)
		parcels, all := kinds[1], f.Query()
		entities := parcels.spawnAll(f.World, 0, population)
		defer keepCalling(runtime.GC)()
		move := func(c shoal.Commands) {
			for i, e := range entities {
				// Tables that it has scanned and tables that it has not trade rows all the time.
				if k := kinds[2+rng.IntN(4)]; rng.IntN(2) == 0 {
					k.set(c, e, i)
				} else {
					k.remove(c, e)
				}
				if rng.IntN(16) == 0 {
					parcels.set(c, e, i)
				}
			}
			if rng.IntN(4) == 0 {
				f.frozen.SetAll(c, all, Frozen{})
			}
		}
		s := f.schedule(2)
		s.Add("move", once(func(task *shoal.Task) { move(task) }))
		for range passes {
			move(f.World)
			unlock := f.Lock()
			move(f.World)
			unlock()
			runTicks(t, s, 1)
			for i, e := range entities {
				if got := parcels.get(e); got != i {
					t.Fatalf("parcel %d reads %d", i, got)
				}
			}
		}
		operations.Add(4 * passes * population)
	})
}

func TestRaceTagLastInABundle(t *testing.T) {
	type sleeper struct {
		Health
		Frozen
	}
	inEveryMode(t, func(t *testing.T, apply func(fixture, func(shoal.Commands))) {
		f := newFixture(t)
		sleepers, all := shoal.NewBundle[sleeper](f.World), make([]shoal.Entity, 3000)
		apply(f, func(c shoal.Commands) {
			for i := range all {
				all[i] = sleepers.Spawn(c, sleeper{Health: Health(i)})
			}
		})
		runtime.GC()
		for i, e := range all {
			require.Equal(t, Health(i), valueOf(t, f.health, e))
		}
		assert.Equal(t, len(all), f.Query(f.frozen).Count())
	})
}

func TestRaceAThousandTypes(t *testing.T) {
	const types = 1100
	f := newFixture(t)
	wide := f.Spawn()
	var owners []shoal.Entity
	for i := range types {
		p := shoal.NumberedComponent(f.World, i)
		if owners = append(owners, p.Spawn(f.World, i)); i%8 == 7 {
			p.Set(f.World, wide, -i)
		}
	}
	for i, e := range owners {
		p, want := shoal.NumberedComponent(f.World, i), []shoal.Entity{e}
		if i%8 == 7 {
			want = append(want, wide)
			require.Equal(t, -i, valueOf(t, p, wide))
		}
		require.Equal(t, i, valueOf(t, p, e))
		require.ElementsMatch(t, want, slices.Collect(f.Query(p).Entities()))
	}
}
