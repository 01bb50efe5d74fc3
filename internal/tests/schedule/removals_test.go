package schedule_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/backlog"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestWhatCountsAsARemoval(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		e, s := f.Populate(8), f.Schedule(2)
		f.Despawn(e[7]) // before any system asks
		f.ChildOf().Set(f.World, e[3], e[2])
		f.Frozen.Set(f.World, e[4], Frozen{})
		f.Pos.Set(f.World, e[5], Position{})
		removed, dead := AddRemovalsReader(s, "removed", shoal.Removed[Health]), AddRemovalsReader(s, "dead", shoal.Despawned)
		frozen, placed := f.Query(f.Frozen), f.Query(f.Pos)
		apply(f, func(c shoal.Commands) {
			f.Health.Remove(c, e[0])
			f.Health.Remove(c, e[0])
			f.Health.Set(c, e[1], 5)
			f.Health.Remove(c, e[1])
			f.Health.Set(c, e[1], 6)
			f.Health.Remove(c, e[1])
			f.Health.RemoveAll(c, frozen)
			f.Frozen.Remove(c, e[4])
			placed.DespawnAll(c)
			c.Despawn(e[0])
			c.Despawn(e[2])
		})
		RunTicks(t, s, 2)
		assert.Equal(t, []shoal.Entity{e[0], e[1], e[1], e[4], e[5], e[2], e[3]}, removed())
		assert.Equal(t, []shoal.Entity{e[5], e[0], e[2], e[3]}, dead())
	})
}

func TestEachSystemReadsARemovalOnce(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		e, s := f.Populate(9), f.Schedule(workers)
		before := AddRemovalsReader(s, "before", shoal.Despawned)
		var own []shoal.Entity
		s.Add("kill", func(sys *shoal.System) {
			dead := shoal.Despawned(sys)
			sys.Exclusive(func(w *shoal.World) error {
				w.Despawn(e[w.Tick()])
				own = append(own, dead.Entities()...)
				return nil
			})
		})
		after := AddRemovalsReader(s, "after", shoal.Despawned)
		seldom := AddRemovalsReader(s, "seldom", shoal.Despawned, func(sys *shoal.System) {
			dead := shoal.Despawned(sys)
			sys.When(func() bool { return len(dead.Entities()) == 3 })
		})
		RunTicks(t, s, 5)
		assert.Equal(t, [][]shoal.Entity{e[:4], e[:4], e[:5], e[:3]}, [][]shoal.Entity{before(), own, after(), seldom()})
	})
}

func TestRemovalsOutlastAFailedTick(t *testing.T) {
	f := NewFixture(t)
	e, s := f.Populate(3), f.Schedule(2)
	earlier := AddRemovalsReader(s, "earlier", shoal.Despawned)
	s.Barrier()
	beside, failure := AddRemovalsReader(s, "beside", shoal.Despawned), ErrBoom
	s.Add("fail", func(sys *shoal.System) {
		sys.Once(func(task *shoal.Task) error { task.Despawn(e[1]); return failure })
	})
	f.Despawn(e[0])
	for range 2 {
		require.ErrorIs(t, s.Run(t.Context(), 1), ErrBoom)
		assert.Equal(t, e[:1], beside())
	}
	failure = nil
	RunTicks(t, s, 3)
	assert.Equal(t, [][]shoal.Entity{e[:2], e[:2]}, [][]shoal.Entity{earlier(), beside()})
}

func TestRemovalsAreCarried(t *testing.T) {
	EachCarrier(t, func(t *testing.T, carry CarryFunc) {
		var s *shoal.Schedule
		var often, seldom func() []shoal.Entity
		define := func(w *shoal.World) {
			s = shoal.NewSchedule(w)
			often = AddRemovalsReader(s, "often", shoal.Removed[Health])
			seldom = AddRemovalsReader(s, "seldom", shoal.Removed[Health], func(sys *shoal.System) { sys.Every(2) })
		}
		f := NewFixture(t)
		e := f.Populate(4)
		define(f.World)
		RunTicks(t, s, 1)
		f.Despawn(e[0])
		RunTicks(t, s, 1)
		f.Despawn(e[1])
		require.NoError(t, f.Shrink())
		carry(f.World, define).Despawn(e[2])
		RunTicks(t, s, 3)
		assert.Equal(t, [][]shoal.Entity{e[1:3], e[:3]}, [][]shoal.Entity{often(), seldom()})
	})
}

func TestRemovalsAfterRestoringAWorldThatListedNone(t *testing.T) {
	f := NewFixture(t)
	e, s := f.Populate(3), f.Schedule(1)
	mark, digest := CloneOf(t, f.World), DigestOf(t, f.World)
	dead := AddRemovalsReader(s, "dead", shoal.Despawned)
	f.Despawn(f.Spawn())
	assert.Equal(t, digest, DigestOf(t, f.World))
	require.NoError(t, f.Restore(mark))
	f.Despawn(e[1])
	RunTicks(t, s, 1)
	assert.Equal(t, e[1:2], dead())
}

func TestASystemThatFallsTooFarBehindIsTold(t *testing.T) {
	f := NewFixture(t)
	s, batch, all := f.Schedule(1), make([]Health, 1<<13), f.Query()
	var read, missed []int64
	s.Add("seldom", func(sys *shoal.System) {
		dead := shoal.Despawned(sys)
		Once(func(*shoal.Task) {
			read, missed = append(read, int64(len(dead.Entities()))), append(missed, dead.Missed())
		})(sys)
	})
	const deaths = backlog.Least + 1<<13
	for range deaths / len(batch) {
		f.Health.SpawnAll(f.World, batch, nil)
		all.DespawnAll(f.World)
	}
	assert.Less(t, f.Stats().Bytes, int64(1<<20))
	RunTicks(t, s, 1)
	f.Despawn(f.Spawn())
	RunTicks(t, s, 1)
	assert.Equal(t, [][]int64{{0, 1}, {deaths, 0}}, [][]int64{read, missed})
	assert.Equal(t, map[string]int64{`removals "entities"`: deaths}, maps.Collect(f.Stats().Lost.ByPart()))
}

func TestRemovalsAndMarksAllocateNothing(t *testing.T) {
	f := NewFixture(t)
	f.Populate(500)
	s, read := f.Schedule(1), 0
	s.Add("turn over", func(sys *shoal.System) {
		health, lost := shoal.WriteSome[Health](sys), shoal.Removed[Health](sys)
		sys.Where(shoal.Changed(health))
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			read = len(lost.Entities())
			health.Mark(task, row)
			task.Despawn(e)
			f.Health.Spawn(task, 1)
		})
	})
	RunTicks(t, s, 20)
	assert.Zero(t, testing.AllocsPerRun(20, func() { _ = s.Run(t.Context(), 1) }))
	assert.Equal(t, 500, read)
	keep := CloneOf(t, f.World)
	assert.Zero(t, testing.AllocsPerRun(5, func() { _ = keep.Restore(f.World) }), "Restore")
}

func TestCheckFindsBorrowedRemovals(t *testing.T) {
	s := shoal.NewSchedule(shoal.NewWorld(), shoal.Check())
	var dead shoal.Removals
	AddRemovalsReader(s, "owner", func(sys *shoal.System) shoal.Removals { dead = shoal.Despawned(sys); return dead })
	RunTicks(t, s, 1)
	s.Add("borrower", Once(func(*shoal.Task) { dead.Entities() }))
	assert.ErrorContains(t, s.Run(t.Context(), 1), `through what system "owner" asked for`)
}
