package world_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func TestCopyHasComponentsAndTargetsButNoNameOrSources(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		kinds, likes := TestKinds(f.World), f.Likes()
		e, idol, fan := kinds[6].Spawn(f.World, 3), f.Spawn(), f.Spawn()
		kinds[7].Set(f.World, e, 4)
		f.SetName(e, "ada")
		likes.Set(f.World, e, idol)
		likes.Set(f.World, fan, e)
		var twin, bare, none shoal.Entity
		apply(f, func(c shoal.Commands) { twin, bare, none = c.Copy(e), c.Copy(idol), c.Copy(shoal.Entity{}) })
		assert.Equal(t, Contents{3, 3, 0, 4, 4, 4}, ReadContents(kinds, func(k *TestKind) int { return k.Get(twin) }))
		assert.Equal(t, []shoal.Entity{e, twin}, slices.Collect(likes.Sources(idol)))
		assert.Empty(t, slices.Collect(likes.Sources(twin)))
		assert.Empty(t, f.Name(twin))
		assert.True(t, f.Alive(bare))
		assert.Zero(t, none)
		assert.Equal(t, int64(1), f.Stats().Skipped)
	})
}

func TestDeferredCopyHasTheValuesJustBeforeTheBarrier(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		probe.CrampShards(f.World, 3, 100)
		all, twins, s := f.Populate(300), make([]shoal.Entity, 300), f.Schedule(workers)
		s.Add("copy", func(sys *shoal.System) {
			EachIndex(sys, len(all), func(task *shoal.Task, i int) error {
				f.Health.Set(task, all[i], -1)
				task.Despawn(all[i])
				twins[i] = task.Copy(all[i])
				return nil
			})
		})
		s.Add("write", func(sys *shoal.System) {
			health := shoal.Write[Health](sys)
			EachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) { health.In(task)[row] += 1000 })
		})
		RunTicks(t, s, 1)
		for i, twin := range twins {
			require.Equal(t, Health(1000+i), ValueOf(t, f.Health, twin))
		}
	})
}

func TestCopyPastTheLimitLeavesNothingBehind(t *testing.T) {
	f := NewFixture(t, shoal.Limit(1))
	e, unlock := f.Health.Spawn(f.World, 1), f.Lock()
	require.ErrorIs(t, PanicOf(func() { f.Copy(e) }), shoal.ErrLimit)
	unlock()
	f.Despawn(e)
	unlock = f.Lock()
	next := f.Health.Spawn(f.World, 2)
	require.NoError(t, PanicOf(unlock))
	assert.Equal(t, Health(2), ValueOf(t, f.Health, next))
}

func TestDynamicListsReadsAndSets(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		e := f.Movers.Spawn(f.World, Mover{Position: Position{X: 1, Y: 2}})
		pos, vel := shoal.NewDynamic(f.World, reflect.TypeFor[Position]()), shoal.NewDynamic(f.World, reflect.TypeFor[Velocity]())
		frozen, failure := shoal.NewDynamic(f.World, reflect.TypeFor[Frozen]()), shoal.NewDynamic(f.World, reflect.TypeFor[error]())
		v, ok := pos.Get(e)
		require.True(t, ok)
		v.Field(0).SetFloat(5)
		require.Equal(t, Position{X: 1, Y: 2}, ValueOf(t, f.Pos, e), "Get returns a copy")
		apply(f, func(c shoal.Commands) {
			pos.Set(c, e, v)
			v.Field(0).SetFloat(6)
			vel.Remove(c, e)
			frozen.Set(c, e, reflect.ValueOf(Frozen{}))
			failure.Set(c, e, reflect.ValueOf(ErrBoom))
		})
		assert.Equal(t, Position{X: 5, Y: 2}, ValueOf(t, f.Pos, e))
		assert.Equal(t, ErrBoom, ValueOf(t, shoal.NewComponent[error](f.World), e))
		assert.True(t, slices.Equal([]shoal.Dynamic{failure, frozen, pos}, f.Components(e)))
		assert.Equal(t, 1, f.Query(frozen, shoal.Without(vel)).Count())
		_, ok = vel.Get(e)
		assert.False(t, ok)
		f.Despawn(e)
		assert.Empty(t, f.Components(e))
	})
}

func TestDynamicMisuseIsRefused(t *testing.T) {
	f := NewFixture(t)
	pos := shoal.NewDynamic(f.World, reflect.TypeFor[Position]())
	assert.ErrorContains(t, PanicOf(func() { shoal.NewDynamic(f.World, nil) }), "needs a type")
	for _, v := range []any{nil, Velocity{}} {
		assert.ErrorContains(t, PanicOf(func() { pos.Set(f.World, f.Spawn(), reflect.ValueOf(v)) }), "pass a value of that type")
	}
}
