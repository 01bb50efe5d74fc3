package world_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/shard"
)

func TestDeferredChangesApplyInCallOrder(t *testing.T) {
	WhileDeferred(t, func(t *testing.T, apply func(Fixture, func(shoal.Commands))) {
		f := NewFixture(t)
		parents := shoal.NewComponent[shoal.Entity](f.World)
		doomed := f.Spawn()
		var parent, child, brief shoal.Entity
		apply(f, func(c shoal.Commands) {
			c.Despawn(doomed)
			parent = f.Health.Spawn(c, 1)
			child, brief = parents.Spawn(c, parent), c.Spawn()
			c.Despawn(brief)
			f.Health.Set(c, parent, 2)
			f.Health.Remove(c, parent)
			f.Health.Set(c, parent, 3)
			f.Health.Set(c, parent, 4)
			f.Health.Set(c, child, 5)
			f.Health.Remove(c, child)
			assert.True(t, f.Alive(doomed))
			assert.False(t, f.Alive(parent))
		})
		assert.Equal(t, parent, ValueOf(t, parents, child))
		assert.Equal(t, Health(4), ValueOf(t, f.Health, parent))
		assert.False(t, f.Health.Has(child) || f.Alive(doomed) || f.Alive(brief))
		assert.NotContains(t, f.Populate(3), brief)
	})
}

func TestIdleChangesAreCountedAndReported(t *testing.T) {
	test := func(t *testing.T, apply func(Fixture, func(shoal.Commands))) {
		var reports []string
		f := NewFixture(t, shoal.Strict(func(err error) { reports = append(reports, err.Error()) }))
		e, far := f.Spawn(), entity.New(3*shard.Size, 1)
		apply(f, func(c shoal.Commands) {
			c.Despawn(far)
			f.Pos.Remove(c, e)
			c.Despawn(e)
			c.Despawn(e)
			f.Pos.Set(c, e, Position{})
		})
		assert.Equal(t, [2]int64{2, 4}, [2]int64{f.Stats().Applied, f.Stats().Skipped})
		assert.Equal(t, []string{
			"shoal: despawning E-0000c000:00001 did nothing: it is not alive",
			"shoal: removing fixture.Position from E-00000001:00001 did nothing: it has none, or is not alive",
			"shoal: despawning E-00000001:00001 did nothing: it is not alive",
			"shoal: setting fixture.Position on E-00000001:00001 did nothing: it is not alive",
		}, reports)
	}
	WhileDeferred(t, test)
	t.Run("at once", func(t *testing.T) {
		test(t, func(f Fixture, change func(shoal.Commands)) { change(f.World) })
	})
}

func TestCommandsApplyBySystemThenChunkThenCall(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		// A report for each command shows the whole order, and not just the last.
		var got, want []string
		f := NewFixture(t, shoal.Strict(func(err error) { got = append(got, strings.Fields(err.Error())[2]) }))
		target := f.Spawn()
		ghost := func(n int) shoal.Entity { return entity.New(uint32(n%3*shard.Size), uint32(n)) }
		s := f.Schedule(workers)
		for system := range 3 {
			s.Add(fmt.Sprint(system), func(sys *shoal.System) {
				EachIndex(sys, 50, func(task *shoal.Task, chunk int) error {
					for call := range 2 {
						n := system*100 + chunk*2 + call
						f.Health.Set(task, target, Health(n))
						task.Despawn(ghost(n))
						runtime.Gosched()
					}
					return nil
				})
			})
		}
		RunTicks(t, s, 1)
		for n := range 300 {
			want = append(want, ghost(n).String())
		}
		assert.Equal(t, want, got)
		assert.Equal(t, Health(299), ValueOf(t, f.Health, target))
	})
}

func TestCommandsWaitForABarrier(t *testing.T) {
	f := NewFixture(t)
	e := f.Health.Spawn(f.World, 7)
	var seen [2]Health
	s := f.Schedule(2)
	s.Add("kill", Once(func(task *shoal.Task) { task.Despawn(e) }))
	for i := range seen {
		s.Add(fmt.Sprint("look ", i), func(sys *shoal.System) {
			health := shoal.Lookup[Health](sys)
			Once(func(*shoal.Task) { seen[i], _ = health.Get(e) })(sys)
		})
		s.Barrier()
	}
	RunTicks(t, s, 1)
	assert.Equal(t, [2]Health{7, 0}, seen)
}
