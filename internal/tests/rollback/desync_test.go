package rollback_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func assertInStep(t *testing.T, a, b *shoal.World) {
	t.Helper()
	assert.Empty(t, DiffOf(t, a, b))
	assert.Equal(t, ChecksumOf(t, a), ChecksumOf(t, b))
}

func idle(sys *shoal.System) { sys.Once(IdleBody) }

// countChanges returns a schedule that adds the number of changed offsets to n.
func countChanges(w *shoal.World, n *int) *shoal.Schedule {
	s := shoal.NewSchedule(w, shoal.Workers(1))
	s.Add("send", func(sys *shoal.System) {
		sys.Where(shoal.Changed(shoal.Read[offset](sys)))
		sys.Each(func(t *shoal.Task) error {
			*n += len(t.Entities())
			return nil
		})
	})
	return s
}

func TestAPeerWithAnIdleSystemStaysInStep(t *testing.T) {
	run := func(systems ...string) *shoal.World {
		w := shoal.NewWorld()
		shoal.NewComponent[offset](w).Spawn(w, 1)
		s := shoal.NewSchedule(w)
		for _, name := range systems {
			s.Add(name, idle)
		}
		require.NoError(t, s.Run(t.Context(), 2))
		return w
	}
	assertInStep(t, run("play"), run("play", "draw"))
}

func TestRollingBackToBeforeMarksWereKeptLeavesNoTrace(t *testing.T) {
	play := func(times int) *shoal.World {
		w, sent := shoal.NewWorld(), 0
		shoal.NewComponent[offset](w).Spawn(w, 1)
		game, network := shoal.NewSchedule(w), countChanges(w, &sent)
		game.Add("play", idle)
		start := CloneOf(t, w)
		for range times {
			require.NoError(t, w.Restore(start))
			require.NoError(t, game.Run(t.Context(), 1))
			require.NoError(t, network.Run(t.Context(), 2))
		}
		assert.Equal(t, times, sent)
		return w
	}
	assertInStep(t, play(1), play(2))
}

func TestARunGoesOnAfterBetweenRollsBackToBeforeMarksWereKept(t *testing.T) {
	w, sent, restored := shoal.NewWorld(), 0, false
	shoal.NewComponent[offset](w).Spawn(w, 1)
	start, s, running := CloneOf(t, w), countChanges(w, &sent), make(chan struct{}, 1)
	s.Add("stop", func(sys *shoal.System) {
		sys.Once(func(*shoal.Task) error {
			if restored {
				return shoal.ErrStop
			}
			if len(running) == 0 {
				running <- struct{}{}
			}
			return nil
		})
	})
	done := make(chan error)
	go func() { done <- s.Run(t.Context(), shoal.Forever) }()
	<-running
	require.NoError(t, w.Between(t.Context(), func() error {
		restored = true
		return w.Restore(start)
	}))
	require.NoError(t, <-done)
	assert.Equal(t, 2, sent)
}

func TestAWorldThatOnlyKeepsFramesTakesTheNamesOfTypes(t *testing.T) {
	define := func() *shoal.World {
		w := shoal.NewWorld()
		shoal.NameType[offset](w, "Offset")
		shoal.NameType[roster](w, "Roster")
		shoal.NewComponent[offset](w)
		shoal.NewResource[roster](w)
		return w
	}
	w, keep := define(), shoal.NewWorld()
	shoal.NewResource[roster](w).Ref().Wagons = []shoal.Entity{shoal.NewComponent[offset](w).Spawn(w, 1)}
	require.NoError(t, keep.Restore(w))
	assertInStep(t, w, keep)
	require.NoError(t, define().Load(bytes.NewReader(SnapshotOf(t, keep))))

	own := shoal.NewWorld()
	shoal.NewComponent[offset](own)
	require.NoError(t, own.Restore(w))
	assert.NotEqual(t, DigestOf(t, w), DigestOf(t, own), "a type that the world had keeps its name")
}

func TestACloneListsItsFirstLossesBeforeItHasAModel(t *testing.T) {
	var seen []shoal.Entity
	define := func(w *shoal.World) *shoal.Schedule {
		s := shoal.NewSchedule(w)
		s.Add("mourn", func(sys *shoal.System) {
			dead := shoal.Despawned(sys)
			sys.Once(func(*shoal.Task) error {
				seen = slices.Clone(dead.Entities())
				return nil
			})
		})
		return s
	}
	w := shoal.NewWorld()
	e := w.Spawn()
	define(w)
	twin := CloneOf(t, CloneOf(t, w))
	w.Despawn(e)
	twin.Despawn(e)
	assertInStep(t, w, twin)
	require.NoError(t, define(twin).Run(t.Context(), 1))
	assert.Equal(t, []shoal.Entity{e}, seen)
}

func TestGoingBackToTheStartAgainMakesNoGarbage(t *testing.T) {
	w, sent := shoal.NewWorld(), 0
	shoal.NameType[offset](w, "Offset")
	shoal.NewComponent[offset](w).Spawn(w, 1)
	s, start := countChanges(w, &sent), shoal.NewWorld()
	AddRemovalsReader(s, "mourn", shoal.Despawned)
	require.NoError(t, start.Restore(w))
	run := func() { require.NoError(t, s.Run(t.Context(), 1)) }
	again := func() {
		require.NoError(t, w.Restore(start))
		run()
	}
	again()
	again()
	assert.Equal(t, testing.AllocsPerRun(10, run), testing.AllocsPerRun(10, again))
}

// A fuse cannot be copied once it is blown.
type fuse struct{ blown bool }

func (f fuse) MarshalBinary() ([]byte, error) {
	if f.blown {
		return nil, errBlown
	}
	return nil, nil
}

func (*fuse) UnmarshalBinary([]byte) error { return nil }

var errBlown = errors.New("blown")

func TestAFailedRestoreLeavesTheConvoyOnItsCourse(t *testing.T) {
	for name, spoil := range map[string]func(*shoal.World){
		"a component": func(w *shoal.World) { shoal.NewComponent[fuse](w).Spawn(w, fuse{true}) },
		"a resource":  func(w *shoal.World) { shoal.NewResource[fuse](w).Ref().blown = true },
	} {
		t.Run(name, func(t *testing.T) {
			c, straight := newConvoy(), newConvoy()
			spoilt := CloneOf(t, c.World)
			require.NoError(t, c.Restore(spoilt)) // its slices now lie in memory that Restore reuses
			require.NoError(t, c.schedule.Run(t.Context(), 2))
			spoil(spoilt)
			require.ErrorIs(t, c.Restore(spoilt), errBlown)
			require.NoError(t, c.schedule.Run(t.Context(), 2))
			require.NoError(t, straight.schedule.Run(t.Context(), 4))
			assertInStep(t, straight.World, c.World)
		})
	}
}
