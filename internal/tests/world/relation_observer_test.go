package world_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// A relink is a source, its old target and its new one.
type relink [3]shoal.Entity

func logRelinks[T any](r shoal.Relation[T], log *[]relink) (cancel func()) {
	return r.OnChange("log", func(source, old, next shoal.Entity) { *log = append(*log, relink{source, old, next}) })
}

func TestLinkObserversGetTheOldTarget(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f, log, none := NewFixture(t), new([]relink), shoal.Entity{}
		e, likes, childOf := f.Populate(5), f.Likes(), f.ChildOf()
		cancel := logRelinks(likes, log)
		expect := func(change func(shoal.Commands), want ...relink) {
			t.Helper()
			*log = nil
			apply(f, change)
			require.Equal(t, want, *log)
		}
		expect(func(c shoal.Commands) { likes.Set(c, e[2], e[1]); likes.Set(c, e[0], e[1]) }, relink{e[2], none, e[1]}, relink{e[0], none, e[1]})
		expect(func(c shoal.Commands) { likes.Set(c, e[0], e[1]); likes.Remove(c, e[3]); childOf.Set(c, e[3], e[4]) })
		expect(func(c shoal.Commands) { likes.Set(c, e[0], e[3]) }, relink{e[0], e[1], e[3]})
		expect(func(c shoal.Commands) { likes.Remove(c, e[2]) }, relink{e[2], e[1], none})
		expect(func(c shoal.Commands) { likes.Set(c, e[3], e[3]) }, relink{e[3], none, e[3]})
		expect(func(c shoal.Commands) { c.Despawn(e[4]) }, relink{e[0], e[3], none}, relink{e[3], e[3], none})
		cancel()
		expect(func(c shoal.Commands) { likes.Set(c, e[0], e[1]) })
	})
}

func TestLinkObserversHearOfABarriersOutcome(t *testing.T) {
	WhileDeferred(t, func(t *testing.T, apply Applier) {
		f, log := NewFixture(t), new([]relink)
		e, likes := f.Populate(4), f.Likes()
		logRelinks(likes, log)
		apply(f, func(c shoal.Commands) {
			likes.Set(c, e[0], e[2])
			likes.Set(c, e[1], e[2])
			likes.Set(c, e[0], e[3])
			likes.Remove(c, e[1])
		})
		assert.Equal(t, []relink{{e[0], {}, e[3]}}, *log)
	})
}

func TestObserversLearnTheParentsOfTheDead(t *testing.T) {
	const n, roots = 4000, 1100 // enough for the workers to share the links and the cascade
	log := SameOnAnyWorkers(t, func(workers int) (log []relink) {
		f := NewFixture(t)
		e, childOf, likes := f.Populate(n), f.ChildOf(), f.Likes()
		idol, heard := f.Spawn(), 0
		logRelinks(childOf, &log)
		f.Health.OnRemove("mourn", func(dead shoal.Entity, i Health) {
			parent, ok := childOf.LastTarget(dead)
			liked, _ := likes.LastTarget(dead)
			if _, linked := childOf.Target(dead); !linked && liked == idol && ok == (i >= roots) && (!ok || parent == e[i-roots]) {
				heard++
			}
		})
		Emit(t, f.World, workers, "link", n, func(*shoal.System) func(*shoal.Task, int) {
			return func(task *shoal.Task, i int) {
				if likes.Set(task, e[i], idol); i >= roots {
					childOf.Set(task, e[i], e[i-roots])
				}
			}
		})
		liked, _ := likes.LastTarget(e[0])
		require.Equal(t, idol, liked)
		Emit(t, f.World, workers, "kill", roots+50, func(*shoal.System) func(*shoal.Task, int) {
			return func(task *shoal.Task, i int) { task.Despawn(e[i]) }
		})
		require.Equal(t, n, heard)
		_, remembered := childOf.LastTarget(e[n-1])
		require.False(t, remembered)
		return log
	})
	require.Len(t, log, 2*(n-roots))
	for i, made := range log[:n-roots] {
		require.Equal(t, relink{made[0], made[2], {}}, log[n-roots+i])
	}
}
