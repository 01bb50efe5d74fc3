package shoal_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

// logEvents has observers log the spawns, the despawns and what happens to Health.
func (f fixture) logEvents() *[]string {
	log := new([]string)
	add := func(parts ...any) { *log = append(*log, fmt.Sprint(parts...)) }
	f.OnSpawn("spawn", func(e shoal.Entity) { add("spawn ", e.Index()) })
	f.health.OnAdd("add", func(e shoal.Entity, h Health) { add("add ", e.Index(), h) })
	f.health.OnRemove("remove", func(e shoal.Entity, h Health) { add("remove ", e.Index(), h) })
	f.OnDespawn("despawn", func(e shoal.Entity) { add("despawn ", e.Index()) })
	return log
}

func TestObserversRunInTheOrderOfTheChanges(t *testing.T) {
	inEveryMode(t, func(t *testing.T, apply applier) {
		f := newFixture(t)
		log := f.logEvents()
		apply(f, func(c shoal.Commands) {
			a, b := f.health.Spawn(c, 10), c.Spawn()
			f.health.Set(c, b, 20)
			f.health.Set(c, a, 11)
			f.frozen.Set(c, a, Frozen{})
			f.health.Remove(c, b)
			f.health.Remove(c, b)
			c.Despawn(a)
			c.Despawn(a)
		})
		assert.Equal(t, []string{"spawn 1", "add 1 10", "spawn 2", "add 2 20", "remove 2 20", "remove 1 11", "despawn 1"}, *log)
	})
}

func TestBatchesAndCopiesFireAsSingleChanges(t *testing.T) {
	inEveryMode(t, func(t *testing.T, apply applier) {
		events := func(batch bool) []string {
			f := newFixture(t)
			shoal.CrampShards(f.World, 2, 3)
			log, all := f.logEvents(), f.Query()
			step := func(whole func(shoal.Commands), single func(shoal.Commands, shoal.Entity)) {
				entities := slices.Collect(all.Entities())
				apply(f, func(c shoal.Commands) {
					if batch {
						whole(c)
						return
					}
					for _, e := range entities {
						single(c, e)
					}
				})
			}
			first := f.health.Spawn(f.World, 7)
			step(func(c shoal.Commands) { c.Copy(first) }, func(c shoal.Commands, _ shoal.Entity) { f.health.Spawn(c, 7) })
			step(func(c shoal.Commands) { f.health.SpawnAll(c, []Health{8, 8}, nil) }, func(c shoal.Commands, _ shoal.Entity) { f.health.Spawn(c, 8) })
			step(func(c shoal.Commands) { f.health.RemoveAll(c, all) }, f.health.Remove)
			step(func(c shoal.Commands) { f.health.SetAll(c, all, 9) }, func(c shoal.Commands, e shoal.Entity) { f.health.Set(c, e, 9) })
			step(all.DespawnAll, shoal.Commands.Despawn)
			return *log
		}
		want := events(false)
		require.Len(t, want, 4*6)
		assert.Equal(t, want, events(true))
	})
}

func TestRemovalObserverSpawns(t *testing.T) {
	inEveryMode(t, func(t *testing.T, apply applier) {
		f := newFixture(t)
		parcels := shoal.NewComponent[Parcel](f.World)
		old := parcels.Spawn(f.World, newParcel(5))
		var heir shoal.Entity
		parcels.OnRemove("inherit", func(_ shoal.Entity, p Parcel) { heir = parcels.Spawn(f.World, p) })
		apply(f, func(c shoal.Commands) { c.Despawn(old) })
		assert.False(t, f.Alive(old))
		assert.Equal(t, 5, valueOf(t, parcels, heir).number())
	})
}

func TestObserversChangesApplyBeforeTheBarrierEnds(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		const links = 10_000
		f, seen := newFixture(t), 0
		f.health.OnAdd("count down", func(_ shoal.Entity, h Health) {
			if h%2 == 0 {
				defer f.Lock()()
			}
			if h > 0 {
				f.health.Spawn(f.World, h-1)
			}
		})
		s := f.schedule(workers)
		s.Add("start", once(func(task *shoal.Task) { f.health.Spawn(task, links) }))
		s.Barrier()
		s.Add("count", func(sys *shoal.System) {
			sys.Where(f.health)
			once(func(task *shoal.Task) {
				for c := range task.Chunks() {
					seen += len(c.Entities())
				}
			})(sys)
		})
		runTicks(t, s, 1)
		assert.Equal(t, links+1, seen)
	})
}

func TestCancelledObserverIsNotCalledAgain(t *testing.T) {
	inEveryMode(t, func(t *testing.T, apply applier) {
		f, calls := newFixture(t), 0
		var cancel func()
		cancel = f.OnSpawn("once", func(shoal.Entity) {
			calls++
			cancel()
		})
		apply(f, func(c shoal.Commands) { f.health.SpawnAll(c, make([]Health, 3), nil) })
		cancel()
		assert.Equal(t, 1, calls)
	})
}

// fromDeepDown calls f under so many more frames.
func fromDeepDown(frames int, f func()) {
	if frames == 0 {
		f()
		return
	}
	fromDeepDown(frames-1, f)
}

func TestEndlessChainNamesTheObserver(t *testing.T) {
	for name, react := range map[string]func(fixture){
		"straight":          func(f fixture) { f.Spawn() },
		"from a deep stack": func(f fixture) { fromDeepDown(sized(400), func() { f.Spawn() }) },
		"branching":         func(f fixture) { f.health.SpawnAll(f.World, make([]Health, 8), nil) },
	} {
		t.Run(name, func(t *testing.T) {
			if name == "branching" && sized(100) < 100 {
				t.Skip("it takes a million calls")
			}
			f := newFixture(t)
			cancel := f.OnSpawn("breed", func(shoal.Entity) { react(f) })
			s := f.schedule(2)
			s.Add("start", once(func(task *shoal.Task) { task.Spawn() }))
			assert.ErrorContains(t, s.Run(t.Context(), 1), `observer "breed" keeps being set off`)
			if name == "straight" {
				assert.ErrorContains(t, panicOf(func() { f.Spawn() }), `observer "breed" keeps being set off`)
			}
			cancel()
			runTicks(t, s, 1)
		})
	}
}

func TestPanickingObserverKeepsTheChangesAndDropsTheCalls(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		f := newFixture(t)
		var seen []Health
		f.health.OnAdd("fussy", func(_ shoal.Entity, h Health) {
			if seen = append(seen, h); h == 2 {
				panic(errBoom)
			}
		})
		s := f.schedule(workers)
		s.Add("spawn", once(func(task *shoal.Task) { f.health.SpawnAll(task, []Health{1, 2, 3}, nil) }))
		err := s.Run(t.Context(), 1)
		require.ErrorIs(t, err, errBoom)
		assert.ErrorContains(t, err, `observer "fussy" failed in tick 0`)
		assert.ErrorIs(t, panicOf(func() { f.health.Spawn(f.World, 2) }), errBoom)
		f.health.Spawn(f.World, 4)
		assert.Equal(t, []Health{1, 2, 2, 4}, seen)
		assert.Equal(t, 5, f.Len())
	})
}

// elsewhere calls f on another goroutine, and waits for it.
func elsewhere(f func()) {
	var group sync.WaitGroup
	group.Go(f)
	group.Wait()
}

// The observers wait for the other goroutine only to fix the interleaving.
func TestOtherGoroutinesMakeNoChainEndless(t *testing.T) {
	t.Run("steady changes", func(t *testing.T) {
		const spawns = 6000
		f := newFixture(t)
		f.OnSpawn("equip", func(e shoal.Entity) { f.health.Set(f.World, e, 1) })
		f.health.OnAdd("slow", func(shoal.Entity, Health) {
			if f.Len() < spawns {
				elsewhere(func() { f.Spawn() })
			}
		})
		require.NoError(t, panicOf(func() { f.health.Spawn(f.World, 1) }))
		assert.Equal(t, spawns, f.health.Count())
	})
	t.Run("a flood", func(t *testing.T) {
		f, calls, flood := newFixture(t), 0, sized(2_200_000)
		f.OnSpawn("slow", func(shoal.Entity) {
			switch calls++; {
			case calls < 4:
				f.Spawn()
			case calls == 4:
				f.Spawn()
				elsewhere(func() { f.frozen.SpawnAll(f.World, make([]Frozen, flood), nil) })
			}
		})
		require.NoError(t, panicOf(func() { f.Spawn() }))
		assert.Equal(t, flood+5, calls)
	})
}
