package race_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/internal/tests/soak"
)

// facts has all that can be read about an arena's entities, by what Diff would call it.
type facts map[shoal.Difference]any

func factsOf(w *shoal.World) facts {
	f, all := Fixture{World: w}, facts{}
	relations := map[reflect.Type]modelRelation{reflect.TypeFor[Likes](): f.Likes(), reflect.TypeFor[ChildOf](): f.ChildOf()}
	relations[reflect.TypeFor[ServesUnder]()] = servesUnder(w)
	for e := range w.Query().Entities() {
		all[shoal.Difference{Entity: e, Kind: "entity"}] = true
		for _, c := range w.Components(e) {
			v, _ := c.Get(e)
			all[shoal.Difference{Entity: e, Kind: "component", Type: c.Type()}] = v.Interface()
		}
		if name := w.Name(e); name != "" {
			all[shoal.Difference{Entity: e, Kind: "name"}] = name
		}
		for typ, r := range relations {
			if target, ok := r.Target(e); ok {
				all[shoal.Difference{Entity: e, Kind: "relation", Type: typ}] = target
			}
		}
	}
	return all
}

func (a facts) against(b facts) map[shoal.Difference]bool {
	want := map[shoal.Difference]bool{}
	for _, d := range slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)) {
		if ours, theirs := a[d], b[d]; ours != theirs {
			d.InA, d.InB = ours != nil, theirs != nil
			want[d] = true
		}
	}
	return want
}

// populatedArena returns a world of several shards, and its schedule.
func populatedArena(seed uint64, systems []blueprint, workers int) (*shoal.World, *shoal.Schedule) {
	w := shoal.NewWorld(shoal.Seed(seed))
	probe.CrampShards(w, 2, 64)
	a, s := defineArena(w, systems, workers, seed%2 == 0)
	a.populate()
	return w, s
}

func TestRaceDiffOfRandomSchedules(t *testing.T) {
	soak.Rounds(t, soak.Seeds(6), func(seed uint64) {
		w, s := populatedArena(seed, randomBlueprints(NewRNG(seed, 0)), 3)
		RunTicks(t, s, 1)
		before := CloneOf(t, w)
		require.Empty(t, DiffOf(t, before, w))
		RunTicks(t, s, 1)
		found, got := DiffOf(t, before, w), map[shoal.Difference]bool{}
		for _, d := range found {
			if d.Entity != (shoal.Entity{}) && d.Kind != "sources" {
				require.False(t, got[d], "twice: %v", d)
				got[d] = true
			}
		}
		require.Equal(t, factsOf(before).against(factsOf(w)), got)
		require.Equal(t, found, DiffOf(t, CloneOf(t, before), CloneOf(t, w)), "the order is fixed")
	})
}

func TestRaceDiffBothWaysBesideChanges(t *testing.T) {
	soak.Rounds(t, 1, func(uint64) {
		a, b := NewFixture(t), NewFixture(t)
		e := a.Populate(5)[2]
		b.Populate(5)
		compare := func(a, b Fixture) func() {
			return func() {
				found, err := shoal.Diff(a.World, b.World)
				assert.NoError(t, err)
				assert.LessOrEqual(t, len(found), 1)
			}
		}
		defer soak.KeepCalling(compare(a, b), compare(b, a))()
		for i := range 200 {
			a.Health.Set(a.World, e, Health(i%3))
			compare(a, b)()
		}
	})
}

func TestRaceReplaysOfRandomSchedules(t *testing.T) {
	soak.Rounds(t, soak.Seeds(6), func(seed uint64) {
		systems := randomBlueprints(NewRNG(seed, 0))
		require.NoError(t, shoal.VerifyReplay(t.Context(), func(workers int) (*shoal.Schedule, error) {
			_, s := populatedArena(seed, systems, workers)
			return s, nil
		}, 3, 1, 3))
	})
}
