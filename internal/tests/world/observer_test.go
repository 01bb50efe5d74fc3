package world_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func TestObserversRunInTheOrderOfTheChanges(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		log := f.LogEvents()
		apply(f, func(c shoal.Commands) {
			a, b := f.Health.Spawn(c, 10), c.Spawn()
			f.Health.Set(c, b, 20)
			f.Health.Set(c, a, 11)
			f.Frozen.Set(c, a, Frozen{})
			f.Health.Remove(c, b)
			f.Health.Remove(c, b)
			c.Despawn(a)
			c.Despawn(a)
		})
		assert.Equal(t, []string{"spawn 1", "add 1 10", "spawn 2", "add 2 20", "remove 2 20", "remove 1 11", "despawn 1"}, *log)
	})
}

func TestBatchesAndCopiesFireAsSingleChanges(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		events := func(batch bool) []string {
			f := NewFixture(t)
			probe.CrampShards(f.World, 2, 3)
			log, all := f.LogEvents(), f.Query()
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
			first := f.Health.Spawn(f.World, 7)
			step(func(c shoal.Commands) { c.Copy(first) }, func(c shoal.Commands, _ shoal.Entity) { f.Health.Spawn(c, 7) })
			step(func(c shoal.Commands) { f.Health.SpawnAll(c, []Health{8, 8}, nil) }, func(c shoal.Commands, _ shoal.Entity) { f.Health.Spawn(c, 8) })
			step(func(c shoal.Commands) { f.Health.RemoveAll(c, all) }, f.Health.Remove)
			step(func(c shoal.Commands) { f.Health.SetAll(c, all, 9) }, func(c shoal.Commands, e shoal.Entity) { f.Health.Set(c, e, 9) })
			step(all.DespawnAll, shoal.Commands.Despawn)
			return *log
		}
		want := events(false)
		require.Len(t, want, 4*6)
		assert.Equal(t, want, events(true))
	})
}

func TestRemovalObserverSpawns(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		parcels := shoal.NewComponent[Parcel](f.World)
		old := parcels.Spawn(f.World, NewParcel(5))
		var heir shoal.Entity
		parcels.OnRemove("inherit", func(_ shoal.Entity, p Parcel) { heir = parcels.Spawn(f.World, p) })
		apply(f, func(c shoal.Commands) { c.Despawn(old) })
		assert.False(t, f.Alive(old))
		assert.Equal(t, 5, ValueOf(t, parcels, heir).Value())
	})
}

func TestObserversChangesApplyBeforeTheBarrierEnds(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		const links = 10_000
		f, seen := NewFixture(t), 0
		f.Health.OnAdd("count down", func(_ shoal.Entity, h Health) {
			if h%2 == 0 {
				defer f.Lock()()
			}
			if h > 0 {
				f.Health.Spawn(f.World, h-1)
			}
		})
		s := f.Schedule(workers)
		s.Add("start", Once(func(task *shoal.Task) { f.Health.Spawn(task, links) }))
		s.Barrier()
		s.Add("count", func(sys *shoal.System) {
			sys.Where(f.Health)
			Once(func(task *shoal.Task) {
				for c := range task.Chunks() {
					seen += len(c.Entities())
				}
			})(sys)
		})
		RunTicks(t, s, 1)
		assert.Equal(t, links+1, seen)
	})
}

func TestCancelledObserverIsNotCalledAgain(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f, calls := NewFixture(t), 0
		var cancel func()
		cancel = f.OnSpawn("once", func(shoal.Entity) {
			calls++
			cancel()
		})
		apply(f, func(c shoal.Commands) { f.Health.SpawnAll(c, make([]Health, 3), nil) })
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
	for name, react := range map[string]func(Fixture){
		"straight":          func(f Fixture) { f.Spawn() },
		"from a deep stack": func(f Fixture) { fromDeepDown(Sized(400), func() { f.Spawn() }) },
		"branching":         func(f Fixture) { f.Health.SpawnAll(f.World, make([]Health, 8), nil) },
	} {
		t.Run(name, func(t *testing.T) {
			if name == "branching" && Sized(100) < 100 {
				t.Skip("it takes a million calls")
			}
			f := NewFixture(t)
			cancel := f.OnSpawn("breed", func(shoal.Entity) { react(f) })
			s := f.Schedule(2)
			s.Add("start", Once(func(task *shoal.Task) { task.Spawn() }))
			assert.ErrorContains(t, s.Run(t.Context(), 1), `observer "breed" keeps being set off`)
			if name == "straight" {
				assert.ErrorContains(t, PanicOf(func() { f.Spawn() }), `observer "breed" keeps being set off`)
			}
			cancel()
			RunTicks(t, s, 1)
		})
	}
}

func TestPanickingObserverKeepsTheChangesAndDropsTheCalls(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		var seen []Health
		f.Health.OnAdd("fussy", func(_ shoal.Entity, h Health) {
			if seen = append(seen, h); h == 2 {
				panic(ErrBoom)
			}
		})
		s := f.Schedule(workers)
		s.Add("spawn", Once(func(task *shoal.Task) { f.Health.SpawnAll(task, []Health{1, 2, 3}, nil) }))
		err := s.Run(t.Context(), 1)
		require.ErrorIs(t, err, ErrBoom)
		assert.ErrorContains(t, err, `observer "fussy" failed in tick 0`)
		assert.ErrorIs(t, PanicOf(func() { f.Health.Spawn(f.World, 2) }), ErrBoom)
		f.Health.Spawn(f.World, 4)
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
		f := NewFixture(t)
		f.OnSpawn("equip", func(e shoal.Entity) { f.Health.Set(f.World, e, 1) })
		f.Health.OnAdd("slow", func(shoal.Entity, Health) {
			if f.Len() < spawns {
				elsewhere(func() { f.Spawn() })
			}
		})
		require.NoError(t, PanicOf(func() { f.Health.Spawn(f.World, 1) }))
		assert.Equal(t, spawns, f.Health.Count())
	})
	t.Run("a flood", func(t *testing.T) {
		f, calls, flood := NewFixture(t), 0, Sized(2_200_000)
		f.OnSpawn("slow", func(shoal.Entity) {
			switch calls++; {
			case calls < 4:
				f.Spawn()
			case calls == 4:
				f.Spawn()
				elsewhere(func() { f.Frozen.SpawnAll(f.World, make([]Frozen, flood), nil) })
			}
		})
		require.NoError(t, PanicOf(func() { f.Spawn() }))
		assert.Equal(t, flood+5, calls)
	})
}
