package checkpoint_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func TestRandBesideRestoreIsOfOneWorldOrTheOther(t *testing.T) {
	first := func(w *shoal.World) uint64 { return new(w.Rand("weather")).Uint64() }
	worlds := []*shoal.World{shoal.NewWorld(shoal.Seed(1)), shoal.NewWorld(shoal.Seed(2))}
	RunTicks(t, shoal.NewSchedule(worlds[1]), 3)
	want, w := []uint64{first(worlds[0]), first(worlds[1])}, CloneOf(t, worlds[0])
	var restoring sync.WaitGroup
	defer restoring.Wait()
	restoring.Go(func() {
		for i := range 20 {
			assert.NoError(t, w.Restore(worlds[i%2]))
		}
	})
	for range 5000 {
		require.Contains(t, want, first(w))
	}
}

// A quitter ends its goroutine when it is marshalled, as t.FailNow would.
type quitter struct{}

func (quitter) MarshalBinary() ([]byte, error) {
	runtime.Goexit()
	return nil, nil
}

func (*quitter) UnmarshalBinary([]byte) error { return nil }

func TestGoexitInAMarshallingMethodEndsTheCaller(t *testing.T) {
	type holder struct {
		Quitter quitter
		N       int
	}
	for _, shards := range []int{0, 3} {
		f, other := NewFixture(t), NewFixture(t)
		probe.CrampShards(f.World, shards, 1)
		e, kept := shoal.NewComponent[holder](f.World).Spawn(f.World, holder{}), other.Spawn()
		for name, call := range map[string]func(){
			"Clone":   func() { _, _ = f.Clone() },
			"Restore": func() { _ = other.Restore(f.World) },
		} {
			var caller sync.WaitGroup
			caller.Go(func() {
				call()
				t.Errorf("%s returned, with %d cramped shards", name, shards)
			})
			caller.Wait()
		}
		assert.True(t, other.Alive(kept))
		f.Despawn(e)
		assert.Zero(t, CloneOf(t, f.World).Len())
	}
}
