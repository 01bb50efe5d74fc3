package race_test

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/internal/tests/soak"
)

// defineArena returns an arena that lacks its elders, and its schedule.
func defineArena(w *shoal.World, systems []blueprint, workers int, observed bool) (*arena, *shoal.Schedule) {
	a := newArena(w)
	shoal.NewComponent[shoal.Entity](w)
	if observed {
		a.observe(func(...any) {})
	}
	s := a.Schedule(workers)
	for i, b := range systems {
		if i > 0 && b.phase != systems[i-1].phase {
			s.Barrier()
		}
		s.Add(fmt.Sprint(i), func(sys *shoal.System) { a.setUp(sys, b, func() func() { return func() {} }) })
	}
	return a, s
}

func TestRaceCheckpointsOfRandomSchedules(t *testing.T) {
	soak.Rounds(t, soak.Seeds(8), func(seed uint64) {
		rng := NewRNG(seed, 0)
		systems, w := randomBlueprints(rng), shoal.NewWorld(shoal.Seed(seed))
		probe.CrampShards(w, 1+rng.IntN(2), 64)
		a, s := defineArena(w, systems, 1, seed%2 == 0)
		a.populate()
		future := func(w *shoal.World, s *shoal.Schedule) tickResult {
			RunTicks(t, s, 2)
			require.NoError(t, probe.CheckInvariants(w))
			return tickResult{Digest: Stir(DigestOf(t, w), ChecksumOf(t, w)), Order: append(slices.Collect(w.Query().Entities()), w.Spawn())}
		}
		RunTicks(t, s, rng.IntN(3))
		mark, got := CloneOf(t, w), map[string]tickResult{}
		for _, name := range []string{"Load", "Clone", "Restore"} {
			var twin *arena
			var schedule *shoal.Schedule
			Carriers[name](t, w, func(w *shoal.World) {
				twin, schedule = defineArena(w, systems, PickFrom(rng, []int{2, 3, 8}), seed%2 == 0)
			})
			twin.elders = a.elders
			got[name] = future(twin.World, schedule)
		}
		want := future(w, s)
		require.NoError(t, w.Restore(mark))
		got["Restore in place"] = future(w, s)
		for name, result := range got {
			require.Equal(t, want, result, name)
		}
	})
}

func TestRaceRestoreBesideAliveAndLen(t *testing.T) {
	soak.Rounds(t, 1, func(uint64) {
		f := NewFixture(t)
		probe.CrampShards(f.World, 1, 4)
		constant, never := f.Spawn(), f.Spawn()
		f.Despawn(never)
		small := CloneOf(t, f.World)
		far := f.Populate(10)[9] // in a second shard
		large := CloneOf(t, f.World)
		w := CloneOf(t, small)
		defer soak.KeepCalling(
			func() { assert.True(t, w.Alive(constant) && !w.Alive(never)) },
			func() { w.Alive(far) },
			func() { assert.InDelta(t, 6, w.Len(), 5) },
		)()
		for range 10 {
			require.NoError(t, w.Restore(large))
			require.True(t, w.Alive(far))
			require.NoError(t, w.Restore(small))
			require.False(t, w.Alive(far))
		}
	})
}

func TestRaceManyWorldsRestoreOneClone(t *testing.T) {
	soak.Rounds(t, 1, func(uint64) {
		c := SmallColony(t)
		mark := CloneOf(t, c.World)
		RunTicks(t, c.Schedule, 3)
		var group sync.WaitGroup
		var twins []*Colony
		for workers := range 4 {
			twin := DefineColony(shoal.NewWorld(), 1+workers)
			twins = append(twins, twin)
			group.Go(func() {
				for range 2 {
					assert.NoError(t, twin.Restore(mark))
					assert.NoError(t, twin.Schedule.Run(t.Context(), 3))
				}
			})
		}
		group.Wait()
		for _, twin := range twins {
			assert.Equal(t, SnapshotOf(t, c.World), SnapshotOf(t, twin.World))
		}
	})
}

func TestRaceRestoreBetweenTheTicksOfARun(t *testing.T) {
	soak.Rounds(t, 3, func(seed uint64) {
		colonise := func(workers int) *Colony {
			c := DefineColony(shoal.NewWorld(shoal.Seed(seed)), workers).Populate(20)
			RunTicks(t, c.Schedule, 1)
			return c
		}
		c, unbroken := colonise(2), colonise(1)
		mark := CloneOf(t, c.World)
		started, done := make(chan struct{}), make(chan error)
		signal := sync.OnceFunc(func() { close(started) })
		c.Schedule.Add("signal", Once(func(*shoal.Task) { signal() }))
		c.Schedule.Add("stop", func(sys *shoal.System) {
			sys.Once(func(task *shoal.Task) error {
				if task.Tick() == 12 {
					return shoal.ErrStop
				}
				return nil
			})
		})
		unbroken.Schedule.Add("signal", Once(func(*shoal.Task) {}))
		unbroken.Schedule.Add("stop", Once(func(*shoal.Task) {}))
		go func() { done <- c.Schedule.Run(t.Context(), shoal.Forever) }()
		<-started // the outcome is the same whichever tick the turn comes after
		require.NoError(t, c.Between(t.Context(), func() error { return c.Restore(mark) }))
		require.NoError(t, <-done)
		RunTicks(t, unbroken.Schedule, int(c.Tick()-unbroken.Tick()))
		assert.True(t, bytes.Equal(SnapshotOf(t, unbroken.World), SnapshotOf(t, c.World)))
	})
}
