package world_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestCopyTreeJoinsTheCopies(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		e, childOf, likes := f.Populate(5), f.ChildOf(), f.Likes()
		for _, link := range [][2]int{{1, 0}, {3, 1}, {2, 1}, {4, 2}} {
			childOf.Set(f.World, e[link[0]], e[link[1]])
		}
		likes.Set(f.World, e[1], e[4])
		likes.Set(f.World, e[3], e[0])
		var root shoal.Entity
		apply(f, func(c shoal.Commands) { root = childOf.CopyTree(c, e[1]) })

		require.Equal(t, 9, f.Len())
		assert.Equal(t, []shoal.Entity{e[1], root}, slices.Collect(childOf.Sources(e[0])))
		children := slices.Collect(childOf.Sources(root))
		require.Len(t, children, 2)
		copies := slices.Concat([]shoal.Entity{root}, children, slices.Collect(childOf.Sources(children[1])))
		require.Len(t, copies, 4)
		for i, want := range []Health{1, 3, 2, 4} {
			assert.Equal(t, want, ValueOf(t, f.Health, copies[i]))
			assert.NotContains(t, e, copies[i])
		}
		assert.Equal(t, []shoal.Entity{root}, slices.Collect(likes.Sources(copies[3])))
		assert.Equal(t, []shoal.Entity{e[3], copies[1]}, slices.Collect(likes.Sources(e[0])))
	})
}

func TestCopyTreeOfACycleOrTheDead(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		e, childOf := f.Populate(3), f.ChildOf()
		childOf.Set(f.World, e[0], e[1])
		childOf.Set(f.World, e[1], e[0])
		f.Despawn(e[2])
		var twin shoal.Entity
		apply(f, func(c shoal.Commands) {
			twin = childOf.CopyTree(c, e[0])
			assert.Zero(t, childOf.CopyTree(c, e[2]))
		})
		f.Despawn(e[0])
		assert.Equal(t, 2, f.Len())
		f.Despawn(twin)
		assert.Zero(t, f.Len())
	})
}

func TestCopyTreePastTheLimitCopiesNone(t *testing.T) {
	f := NewFixture(t, shoal.Limit(3))
	e := f.Populate(2)
	f.ChildOf().Set(f.World, e[1], e[0])
	require.ErrorIs(t, PanicOf(func() { f.ChildOf().CopyTree(f.World, e[0]) }), shoal.ErrLimit)
	assert.Equal(t, 2, f.Len())
}

func TestCopyTreeInATaskDoesNotAllocate(t *testing.T) {
	f := NewFixture(t)
	e, childOf, s := f.Populate(10), f.ChildOf(), f.Schedule(1)
	for i := range 9 {
		childOf.Set(f.World, e[i+1], e[i/2])
	}
	var twin shoal.Entity
	s.Add("copy", Once(func(task *shoal.Task) {
		task.Despawn(twin)
		twin = childOf.CopyTree(task, e[0])
	}))
	RunTicks(t, s, 20)
	ctx := t.Context()
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = s.Run(ctx, 1) }))
	assert.Equal(t, 20, f.Len())
}
