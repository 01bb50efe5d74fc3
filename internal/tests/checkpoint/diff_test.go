package checkpoint_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

type satchel struct {
	Items []int
	Cache int `shoal:"-"`
}

// twinOf returns a fixture on a clone.
func twinOf(t *testing.T, f Fixture) Fixture {
	w := CloneOf(t, f.World)
	return Fixture{
		World: w, Health: shoal.NewComponent[Health](w), Frozen: shoal.NewComponent[Frozen](w),
		Pos: shoal.NewComponent[Position](w), Vel: shoal.NewComponent[Velocity](w),
	}
}

// assertDiff checks both directions.
func assertDiff(t *testing.T, a, b *shoal.World, want ...shoal.Difference) {
	t.Helper()
	assert.Equal(t, want, DiffOf(t, a, b))
	for i := range want {
		want[i].InA, want[i].InB = want[i].InB, want[i].InA
	}
	assert.Equal(t, want, DiffOf(t, b, a), "the other way round")
}

func unequal(e shoal.Entity, kind string, typ reflect.Type, name string) shoal.Difference {
	return shoal.Difference{Entity: e, Kind: kind, Type: typ, Name: name, InA: true, InB: true}
}

func TestDiffListsEntitiesAndThenOtherState(t *testing.T) {
	health, frozen, likes := reflect.TypeFor[Health](), reflect.TypeFor[Frozen](), reflect.TypeFor[Likes]()
	a := NewFixture(t)
	e := a.Populate(8)
	for _, source := range e[3:7] {
		a.Likes().Set(a.World, source, e[7])
	}
	a.SetName(e[0], "first")
	a.SetName(e[2], "third")
	b := twinOf(t, a)
	assertDiff(t, a.World, b.World)
	assertDiff(t, a.World, a.World)

	b.Despawn(e[0])
	heir := b.Frozen.Spawn(b.World, Frozen{})
	require.Equal(t, e[0].Index(), heir.Index())
	b.Likes().Set(b.World, heir, e[7])
	b.Health.Set(b.World, e[1], 99)
	b.Frozen.Set(b.World, e[1], Frozen{})
	b.SetName(e[2], "other")
	b.Likes().Set(b.World, e[3], e[1])
	b.Likes().Remove(b.World, e[4])
	*shoal.NewResource[Health](b.World).Ref() = 1
	shoal.NewResource[Position](b.World) // untouched
	shape := shoal.Lattice{Width: 2, Height: 2}
	shoal.NewGrid[int](a.World, "heat", shape)
	shoal.NewGrid[int](b.World, "heat", shape).Cells()[1] = 5
	require.NoError(t, b.Reseed(4))
	assertDiff(t, a.World, b.World,
		shoal.Difference{Entity: e[0], Kind: "entity", InA: true},
		shoal.Difference{Entity: e[0], Kind: "component", Type: health, InA: true},
		shoal.Difference{Entity: e[0], Kind: "name", InA: true},
		shoal.Difference{Entity: heir, Kind: "entity", InB: true},
		shoal.Difference{Entity: heir, Kind: "component", Type: frozen, InB: true},
		shoal.Difference{Entity: heir, Kind: "relation", Type: likes, InB: true},
		shoal.Difference{Entity: e[1], Kind: "component", Type: frozen, InB: true},
		unequal(e[1], "component", health, ""),
		unequal(e[2], "name", nil, ""),
		unequal(e[3], "relation", likes, ""),
		shoal.Difference{Entity: e[4], Kind: "relation", Type: likes, InA: true},
		unequal(shoal.Entity{}, "grid", nil, "heat"),
		shoal.Difference{Kind: "resource", Type: health, InB: true},
		unequal(shoal.Entity{}, "seed", nil, ""))
}

func TestDiffFindsWhatEqualDigestsHide(t *testing.T) {
	var none shoal.Entity
	for name, c := range map[string]struct {
		change func(f Fixture, e []shoal.Entity)
		want   shoal.Difference
		text   string
	}{
		"a tag that came and went": {func(f Fixture, e []shoal.Entity) {
			f.Frozen.Set(f.World, e[0], Frozen{})
			f.Frozen.Remove(f.World, e[0])
		}, unequal(none, "order", nil, ""), "the order of iteration differs"},
		"an entity that came and went": {func(f Fixture, _ []shoal.Entity) { f.Despawn(f.Health.Spawn(f.World, 0)) },
			unequal(none, "handles", nil, ""), "the supply of handles differs"},
		"a touch": {func(f Fixture, e []shoal.Entity) { f.Health.Touch(f.World, e[1]) },
			unequal(none, "marking", reflect.TypeFor[Health](), ""), "the marking fixture.Health differs"},
	} {
		t.Run(name, func(t *testing.T) {
			a := NewFixture(t)
			e, s := a.Populate(4), a.Schedule(1)
			AddWatcher(s, "watch", shoal.Changed(a.Health))
			RunTicks(t, s, 1)
			b := twinOf(t, a)
			c.change(b, e)
			require.Equal(t, DigestOf(t, a.World), DigestOf(t, b.World))
			assertDiff(t, a.World, b.World, c.want)
			assert.Equal(t, c.text, c.want.String())
		})
	}
}

func TestDiffFindsTheTickTheLimitAndWhatASystemHasSeen(t *testing.T) {
	a, b := NewFixture(t), NewFixture(t, shoal.Limit(9))
	s := a.Schedule(1)
	AddWatcher(s, "watch", shoal.Changed(a.Health))
	RunTicks(t, s, 1)
	var none shoal.Entity
	assertDiff(t, a.World, b.World, unequal(none, "limit", nil, ""), unequal(none, "marking", reflect.TypeFor[Health](), ""),
		unequal(none, "system", nil, "watch"), unequal(none, "tick", nil, ""))
}

func TestDiffFindsSourcesInAnotherOrder(t *testing.T) {
	a := NewFixture(t)
	e := a.Populate(4)
	for _, source := range e[1:] {
		a.Likes().Set(a.World, source, e[0])
	}
	b := twinOf(t, a)
	b.Likes().Remove(b.World, e[2])
	b.Likes().Set(b.World, e[2], e[0])
	assertDiff(t, a.World, b.World, unequal(e[0], "sources", reflect.TypeFor[Likes](), ""))
}

func TestDiffComparesValuesAsDigestDoes(t *testing.T) {
	a := NewFixture(t)
	satchels := shoal.NewComponent[satchel](a.World)
	same, other := satchels.Spawn(a.World, satchel{[]int{1, 2}, 7}), satchels.Spawn(a.World, satchel{Items: []int{3}})
	odd := a.Pos.Spawn(a.World, Position{X: math.NaN()})
	b := twinOf(t, a)
	b.Pos.Ref(odd).X = math.Copysign(math.NaN(), -1)
	assertDiff(t, a.World, b.World)
	satchels.Ref(other).Items[0]++
	assertDiff(t, a.World, b.World, unequal(other, "component", reflect.TypeFor[satchel](), ""))

	type hook struct{ Call func() }
	shoal.NewComponent[hook](a.World).Set(a.World, same, hook{})
	shoal.NewComponent[hook](b.World).Set(b.World, same, hook{func() {}})
	_, err := shoal.Diff(a.World, b.World)
	assert.ErrorContains(t, err, "hook: field Call")
}

func TestDiffReachesShardsThatOneWorldLacks(t *testing.T) {
	a := NewFixture(t)
	probe.CrampShards(a.World, 1, 4)
	b := twinOf(t, a)
	e := b.Populate(10)
	assert.Len(t, DiffOf(t, a.World, b.World), 20)
	assert.Len(t, DiffOf(t, b.World, a.World), 20)
	for _, e := range e {
		b.Despawn(e)
	}
	assertDiff(t, a.World, b.World, unequal(shoal.Entity{}, "handles", nil, ""), unequal(shoal.Entity{}, "order", nil, ""))
	require.NoError(t, b.Restore(a.World))
	assertDiff(t, a.World, b.World)
}

func TestDiffFindsNothingInACarriedWorld(t *testing.T) {
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		c := SmallColony(t)
		var twin *Colony
		carry(c.World, func(w *shoal.World) { twin = DefineColony(w, 2) })
		assertDiff(t, c.World, twin.World)
		RunTicks(t, c.Schedule, 2)
		assert.NotEmpty(t, DiffOf(t, c.World, twin.World))
		RunTicks(t, twin.Schedule, 2)
		assertDiff(t, c.World, twin.World)
		require.NoError(t, twin.Shrink())
		assertDiff(t, c.World, twin.World)
	})
}

func TestDiffNeedsBothWorldsAtRest(t *testing.T) {
	a, b := NewFixture(t), NewFixture(t)
	both := func(want error) {
		for _, pair := range [][2]*shoal.World{{a.World, b.World}, {b.World, a.World}} {
			_, err := shoal.Diff(pair[0], pair[1])
			assert.ErrorIs(t, err, want)
		}
	}
	unlock := a.Lock()
	both(shoal.ErrLocked)
	unlock()
	s := a.Schedule(1)
	s.Add("task", Once(func(*shoal.Task) { both(shoal.ErrRunning) }))
	s.Add("exclusive", func(sys *shoal.System) { sys.Exclusive(func(*shoal.World) error { both(nil); return nil }) })
	RunTicks(t, s, 1)
}
