package shoal_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/shard"
)

// whileDeferred runs a test for each way of deferring. The test passes its changes to apply.
func whileDeferred(t *testing.T, test func(t *testing.T, apply func(fixture, func(shoal.Commands)))) {
	t.Run("under a lock", func(t *testing.T) {
		test(t, func(f fixture, change func(shoal.Commands)) {
			defer f.Lock()()
			change(f.World)
		})
	})
	t.Run("in a task", func(t *testing.T) {
		test(t, func(f fixture, change func(shoal.Commands)) {
			s := f.schedule(2)
			s.Add("change", once(func(task *shoal.Task) { change(task) }))
			runTicks(t, s, 1)
		})
	})
}

func TestDeferredChangesApplyInCallOrder(t *testing.T) {
	whileDeferred(t, func(t *testing.T, apply func(fixture, func(shoal.Commands))) {
		f := newFixture(t)
		parents := shoal.NewComponent[shoal.Entity](f.World)
		doomed := f.Spawn()
		var parent, child, brief shoal.Entity
		apply(f, func(c shoal.Commands) {
			c.Despawn(doomed)
			parent = f.health.Spawn(c, 1)
			child, brief = parents.Spawn(c, parent), c.Spawn()
			c.Despawn(brief)
			f.health.Set(c, parent, 2)
			f.health.Remove(c, parent)
			f.health.Set(c, parent, 3)
			f.health.Set(c, parent, 4)
			f.health.Set(c, child, 5)
			f.health.Remove(c, child)
			assert.True(t, f.Alive(doomed))
			assert.False(t, f.Alive(parent))
		})
		assert.Equal(t, parent, valueOf(t, parents, child))
		assert.Equal(t, Health(4), valueOf(t, f.health, parent))
		assert.False(t, f.health.Has(child) || f.Alive(doomed) || f.Alive(brief))
		assert.NotContains(t, f.populate(3), brief)
	})
}

func TestIdleChangesAreCountedAndReported(t *testing.T) {
	test := func(t *testing.T, apply func(fixture, func(shoal.Commands))) {
		var reports []string
		f := newFixture(t, shoal.Strict(func(err error) { reports = append(reports, err.Error()) }))
		e, far := f.Spawn(), entity.New(3*shard.Size, 1)
		apply(f, func(c shoal.Commands) {
			c.Despawn(far)
			f.pos.Remove(c, e)
			c.Despawn(e)
			c.Despawn(e)
			f.pos.Set(c, e, Position{})
		})
		assert.Equal(t, [2]int64{2, 4}, [2]int64{f.Stats().Applied, f.Stats().Skipped})
		assert.Equal(t, []string{
			"shoal: despawning E-0000c000:00001 did nothing: it is not alive",
			"shoal: removing shoal_test.Position from E-00000001:00001 did nothing: it has none, or is not alive",
			"shoal: despawning E-00000001:00001 did nothing: it is not alive",
			"shoal: setting shoal_test.Position on E-00000001:00001 did nothing: it is not alive",
		}, reports)
	}
	whileDeferred(t, test)
	t.Run("at once", func(t *testing.T) {
		test(t, func(f fixture, change func(shoal.Commands)) { change(f.World) })
	})
}

func TestCommandsApplyBySystemThenChunkThenCall(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		// A report for each command shows the whole order, and not just the last.
		var got, want []string
		f := newFixture(t, shoal.Strict(func(err error) { got = append(got, strings.Fields(err.Error())[2]) }))
		target := f.Spawn()
		ghost := func(n int) shoal.Entity { return entity.New(uint32(n%3*shard.Size), uint32(n)) }
		s := f.schedule(workers)
		for system := range 3 {
			s.Add(fmt.Sprint(system), func(sys *shoal.System) {
				eachIndex(sys, 50, func(task *shoal.Task, chunk int) error {
					for call := range 2 {
						n := system*100 + chunk*2 + call
						f.health.Set(task, target, Health(n))
						task.Despawn(ghost(n))
						runtime.Gosched()
					}
					return nil
				})
			})
		}
		runTicks(t, s, 1)
		for n := range 300 {
			want = append(want, ghost(n).String())
		}
		assert.Equal(t, want, got)
		assert.Equal(t, Health(299), valueOf(t, f.health, target))
	})
}

func TestCommandsWaitForABarrier(t *testing.T) {
	f := newFixture(t)
	e := f.health.Spawn(f.World, 7)
	var seen [2]Health
	s := f.schedule(2)
	s.Add("kill", once(func(task *shoal.Task) { task.Despawn(e) }))
	for i := range seen {
		s.Add(fmt.Sprint("look ", i), func(sys *shoal.System) {
			health := shoal.Lookup[Health](sys)
			once(func(*shoal.Task) { seen[i], _ = health.Get(e) })(sys)
		})
		s.Barrier()
	}
	runTicks(t, s, 1)
	assert.Equal(t, [2]Health{7, 0}, seen)
}
