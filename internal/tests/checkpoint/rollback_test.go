package checkpoint_test

import (
	"bytes"
	"math"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

type (
	pouch  struct{ Coins []int }
	ledger struct{ Entries []int }
	dazed  struct{}
)

func TestRestoreLeavesSlicesThatTheProgramHolds(t *testing.T) {
	for reuse, options := range map[bool][]shoal.WorldOption{false: nil, true: {shoal.ReuseSlices()}} {
		w := shoal.NewWorld(options...)
		pouches, book := shoal.NewComponent[pouch](w), shoal.NewResource[ledger](w).Ref()
		a, b := pouches.Spawn(w, pouch{[]int{1, 2}}), pouches.Spawn(w, pouch{[]int{3, 4}})
		book.Entries = []int{5, 6}
		keep := CloneOf(t, w)
		for range 3 {
			shared := []int{7, 8}
			pouches.Ref(a).Coins, pouches.Ref(b).Coins, book.Entries = shared, shared, shared
			require.NoError(t, w.Restore(keep))
			assert.Equal(t, []int{7, 8}, shared)

			coins, entries := pouches.Ref(a).Coins, book.Entries
			assert.Equal(t, []int{1, 2, 9}, append(coins, 9))
			assert.Equal(t, [][]int{{3, 4}, {5, 6}}, [][]int{pouches.Ref(b).Coins, entries})
			coins[0], entries[0] = -1, -5
			require.NoError(t, w.Restore(keep))
			if !reuse {
				assert.Equal(t, [][]int{{-1, 2}, {-5, 6}}, [][]int{coins, entries})
			}
			assert.Equal(t, ChecksumOf(t, keep), ChecksumOf(t, w))
		}
	}
}

func TestRestoreInAnObserverLeavesTheValuesThatAreOwed(t *testing.T) {
	w := shoal.NewWorld(shoal.ReuseSlices())
	pouches := shoal.NewComponent[pouch](w)
	e := pouches.Spawn(w, pouch{[]int{1}})
	keep := CloneOf(t, w)
	require.NoError(t, w.Restore(keep))
	pouches.Ref(e).Coins[0] = 2
	var seen []int
	for _, name := range []string{"first", "second"} {
		pouches.OnRemove(name, func(_ shoal.Entity, old pouch) {
			require.NoError(t, w.Restore(keep))
			seen = append(seen, old.Coins...)
		})
	}
	w.Despawn(e)
	assert.Equal(t, []int{2, 2}, seen)
}

func TestKeepingCheckingAndRestoringMakeNoGarbage(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	f := NewFixture(t, shoal.ReuseSlices())
	pouches, childOf, all := shoal.NewComponent[pouch](f.World), f.ChildOf(), f.Populate(17_000)
	for i := 1; i < len(all); i += 40 {
		pouches.Set(f.World, all[i], pouch{make([]int, i%7)})
		childOf.Set(f.World, all[i], all[i/2])
	}
	f.SetName(all[0], "first")
	shoal.NewResource[ledger](f.World).Ref().Entries = []int{1}
	shoal.NewGrid[float64](f.World, "heat", shoal.Lattice{Width: 30, Height: 30})
	keep := CloneOf(t, f.World)
	frame := func() {
		_, err := f.Checksum()
		if err != nil || keep.Restore(f.World) != nil || f.Restore(keep) != nil {
			t.Fail()
		}
	}
	frame()
	assert.Zero(t, testing.AllocsPerRun(3, frame), "on one core")
	// The runtime makes a goroutine's memory anew now and then.
	fewest := uint64(math.MaxUint64)
	for i := 0; i < 200 && fewest > 0; i++ {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		frame()
		runtime.ReadMemStats(&after)
		fewest = min(fewest, after.Mallocs-before.Mallocs)
	}
	assert.Zero(t, fewest, "on two")
}

func TestARingOfKeptWorldsReplaysExactly(t *testing.T) {
	c := DefineColony(shoal.NewWorld(shoal.Seed(3), shoal.ReuseSlices()), 2).Populate(300)
	twin := DefineColony(shoal.NewWorld(shoal.Seed(3)), 3).Populate(300)
	var want []uint64
	for range 12 {
		want = append(want, ChecksumOf(t, twin.World))
		twin.Future(t, 1)
	}
	ring := [4]*shoal.World{shoal.NewWorld(), shoal.NewWorld(shoal.ReuseSlices()), CloneOf(t, twin.World), CloneOf(t, c.World)}
	for step := 1; c.Tick() < 11; step++ {
		require.NoError(t, ring[c.Tick()%4].Restore(c.World))
		if c.Future(t, 1); step%4 == 0 {
			require.NoError(t, c.Restore(ring[(c.Tick()-1-uint64(step)/4%3)%4]))
			require.NoError(t, probe.CheckInvariants(c.World))
		}
		require.Equal(t, want[c.Tick()], ChecksumOf(t, c.World), "tick %d", c.Tick())
	}
}

func TestTwoWorldsMayRestoreEachOtherAtOnce(t *testing.T) {
	a, b := NewFixture(t), NewFixture(t)
	a.Populate(10)
	var group sync.WaitGroup
	for _, pair := range [][2]*shoal.World{{a.World, b.World}, {b.World, a.World}, {a.World, a.World}} {
		group.Go(func() {
			for range 20 {
				assert.NoError(t, pair[0].Restore(pair[1]))
			}
		})
	}
	group.Wait()
	require.NoError(t, a.Restore(b.World))
	assert.Equal(t, ChecksumOf(t, b.World), ChecksumOf(t, a.World))
}

func TestChecksumSeesWhatTheDigestLeavesOut(t *testing.T) {
	type scene struct {
		*shoal.World
		s       *shoal.Schedule
		pouches shoal.Component[pouch]
		first   shoal.Entity
	}
	build := func(options ...shoal.WorldOption) scene {
		w := shoal.NewWorld(options...)
		s, pouches, tags := shoal.NewSchedule(w), shoal.NewComponent[pouch](w), shoal.NewComponent[dazed](w)
		first := pouches.Spawn(w, pouch{})
		last := pouches.Spawn(w, pouch{[]int{1}})
		tags.Set(w, last, dazed{})
		tags.Remove(w, last)
		s.Add("watch", func(sys *shoal.System) {
			sys.Where(shoal.Changed(pouches))
			sys.Each(func(*shoal.Task) error { return nil })
		})
		RunTicks(t, s, 1)
		return scene{w, s, pouches, first}
	}
	seen, digest := map[uint64]string{ChecksumOf(t, build().World): "nothing"}, DigestOf(t, build().World)
	for name, change := range map[string]func(*scene){
		"the seed":  func(c *scene) { require.NoError(t, c.Reseed(1)) },
		"the limit": func(c *scene) { *c = build(shoal.Limit(9)) },
		"the tick":  func(c *scene) { RunTicks(t, shoal.NewSchedule(c.World), 1) },
		"a slot":    func(c *scene) { c.Despawn(c.pouches.Spawn(c.World, pouch{})) },
		"a mark":    func(c *scene) { c.pouches.Touch(c.World, c.first) },
		"row order": func(c *scene) {
			shoal.NewComponent[dazed](c.World).Set(c.World, c.first, dazed{})
			shoal.NewComponent[dazed](c.World).Remove(c.World, c.first)
		},
		"an empty table": func(c *scene) {
			last := shoal.EntityFromBits(c.first.Bits() + 1)
			shoal.NewComponent[ledger](c.World).Set(c.World, last, ledger{})
			shoal.NewComponent[ledger](c.World).Remove(c.World, last)
		},
	} {
		c := build()
		change(&c)
		sum := ChecksumOf(t, c.World)
		assert.Equal(t, digest, DigestOf(t, c.World), name)
		assert.Empty(t, seen[sum], name)
		seen[sum] = name
	}
}

func TestChecksumSeesLanes(t *testing.T) {
	after := func(spawner string) uint64 {
		w := shoal.NewWorld()
		s := shoal.NewSchedule(w)
		s.Add(spawner, func(sys *shoal.System) {
			sys.Once(func(t *shoal.Task) error {
				t.Spawn()
				return nil
			})
		})
		RunTicks(t, s, 1)
		return ChecksumOf(t, w)
	}
	assert.NotEqual(t, after("a"), after("b"))
}

func TestChecksumOutlastsCopiesAndIgnoresWhatDecidesNothing(t *testing.T) {
	c := DefineColony(shoal.NewWorld(shoal.Seed(3)), 2).Populate(300)
	start := CloneOf(t, c.World)
	c.Future(t, 4)
	want, loaded := ChecksumOf(t, c.World), shoal.NewWorld()
	shoal.NewComponent[dazed](loaded)
	shoal.NewResource[ledger](loaded)
	shoal.NewRelation[pouch](loaded, shoal.Cascade)
	shoal.NewGrid[int](loaded, "unused", shoal.Lattice{Width: 2, Height: 2})
	DefineColony(loaded, 1)
	require.NoError(t, loaded.Load(bytes.NewReader(SnapshotOf(t, c.World))))
	probe.AddShards(loaded, 2)
	require.NoError(t, c.Shrink())
	for _, w := range []*shoal.World{loaded, CloneOf(t, c.World), c.World} {
		assert.Equal(t, want, ChecksumOf(t, w))
		require.NoError(t, w.Restore(start))
		assert.Equal(t, ChecksumOf(t, start), ChecksumOf(t, w), "from before any marks were kept")
	}
}

func TestChecksumNamesWhatItCannotHash(t *testing.T) {
	type hooked struct{ Hook func() }
	w := shoal.NewWorld()
	shoal.NewComponent[hooked](w).Spawn(w, hooked{})
	_, err := w.Checksum()
	require.ErrorContains(t, err, "field Hook is a func()")
	defer w.Lock()()
	_, err = w.Checksum()
	assert.ErrorIs(t, err, shoal.ErrLocked)
}
