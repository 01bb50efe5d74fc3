package shoal_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestEachVisitsEveryMatchOnce(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		f := newFixture(t)
		all := f.populate(500)
		f.frozen.Set(f.World, all[0], Frozen{})
		f.pos.Set(f.World, all[1], Position{})
		f.Spawn()
		s := f.schedule(workers)
		s.Add("heal", func(sys *shoal.System) {
			health := shoal.Write[Health](sys)
			sys.Where(shoal.Without(f.frozen))
			sys.ChunkSize(7)
			eachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) {
				assert.LessOrEqual(t, cap(health.In(task)), 7)
				health.In(task)[row] += 1000
			})
		})
		runTicks(t, s, 2)
		assert.Equal(t, Health(0), valueOf(t, f.health, all[0]))
		for i, e := range all[1:] {
			require.Equal(t, Health(2001+i), valueOf(t, f.health, e))
		}
	})
}

func TestOptionalAndAnyOfLiftASystemsRequirement(t *testing.T) {
	f := newFixture(t)
	all := f.populate(3)
	f.pos.Set(f.World, all[1], Position{X: 10})
	f.vel.Set(f.World, all[2], Velocity{})
	s := f.schedule(2)
	for i, term := range []func(...shoal.Term) shoal.Term{shoal.Optional, shoal.AnyOf} {
		s.Add(fmt.Sprint(i), func(sys *shoal.System) {
			health, pos := shoal.Write[Health](sys), shoal.Read[Position](sys)
			sys.Where(term(pos, f.vel))
			eachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) {
				health.In(task)[row] += 100
				if p := pos.In(task); p != nil {
					health.In(task)[row] += Health(p[row].X)
				}
			})
		})
	}
	runTicks(t, s, 1)
	for i, want := range []Health{100, 221, 202} {
		assert.Equal(t, want, valueOf(t, f.health, all[i]))
	}
}

func TestRangeCoversItsIndicesOnce(t *testing.T) {
	for _, n := range []int{-1, 0, 1, 128, 129, 5000} {
		visits := make([]int, max(n, 0))
		s := newFixture(t).schedule(3)
		s.Add("range", func(sys *shoal.System) {
			sys.Range(func() int { return n }, func(_ *shoal.Task, from, to int) error {
				for i := from; i < to; i++ {
					visits[i]++
				}
				return nil
			})
		})
		runTicks(t, s, 1)
		assert.Equal(t, slices.Repeat([]int{1}, len(visits)), visits)
	}
}

func TestOnceGathersChunksIntoAResource(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		f := newFixture(t)
		all := f.populate(300)
		s := f.schedule(workers)
		s.Add("sum", func(sys *shoal.System) {
			health, total := shoal.Read[Health](sys), shoal.NewResource[Health](f.World).Write(sys)
			once(func(task *shoal.Task) {
				for chunk := range task.Chunks() {
					for _, h := range health.In(chunk) {
						*total += h
					}
				}
			})(sys)
		})
		s.Add("share", func(sys *shoal.System) {
			health, total := shoal.Write[Health](sys), shoal.NewResource[Health](f.World).Read(sys)
			eachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) { health.In(task)[row] = *total })
		})
		runTicks(t, s, 1)
		assert.Equal(t, Health(299*300/2), *shoal.NewResource[Health](f.World).Ref())
		assert.Equal(t, Health(299*300/2), valueOf(t, f.health, all[299]))
	})
}

func TestExclusiveHasTheWorldBetweenTwoBarriers(t *testing.T) {
	onWorkers(t, func(t *testing.T, workers int) {
		f := newFixture(t)
		var e shoal.Entity
		s := f.schedule(workers)
		s.Add("before", once(func(task *shoal.Task) { e = f.pos.Spawn(task, Position{}) }))
		s.Add("alone", func(sys *shoal.System) {
			sys.Exclusive(func(w *shoal.World) error {
				f.health.Set(w, e, 1)
				*f.health.Ref(e) *= 5
				return nil
			})
		})
		s.Add("after", func(sys *shoal.System) {
			health := shoal.Write[Health](sys)
			eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				assert.Panics(t, func() { f.health.Has(e) })
				health.Set(task, e, health.In(task)[row]+1)
			})
		})
		runTicks(t, s, 2)
		assert.Equal(t, Health(6), valueOf(t, f.health, e))
	})
}

func TestUnsoundSystemsAreRefusedAtSetUp(t *testing.T) {
	f := newFixture(t)
	s := f.schedule(1)
	s.Add("taken", once(func(*shoal.Task) {}))
	assert.ErrorContains(t, panicOf(func() { s.Add("taken", nil) }), "its own name")
	for advice, setup := range map[string]func(*shoal.System){
		"writes shoal_test.Position and looks it up on other entities; split it": func(sys *shoal.System) {
			shoal.Lookup[Position](sys)
			shoal.Write[Position](sys)
			sys.Each(idleBody)
		},
		"runs in parallel and writes the resource shoal_test.Health; write it from a Once": func(sys *shoal.System) {
			shoal.NewResource[Health](f.World).Write(sys)
			sys.Each(idleBody)
		},
		"has no chunks": func(sys *shoal.System) {
			shoal.Read[Health](sys)
			eachIndex(sys, 1, nil)
		},
		"has two bodies": func(sys *shoal.System) {
			sys.Each(idleBody)
			sys.Once(idleBody)
		},
		"has no body":           func(*shoal.System) {},
		"has a chunk size of 0": func(sys *shoal.System) { sys.ChunkSize(0) },
	} {
		assert.ErrorContains(t, panicOf(func() { s.Add("bad", setup) }), `system "bad" `+advice)
	}
	runTicks(t, s, 1)
}

func TestTaskMisuseIsExplained(t *testing.T) {
	f := newFixture(t)
	var kept *shoal.Task
	var borrowed shoal.Reader[Health]
	s := f.schedule(1)
	s.Add("lender", func(sys *shoal.System) {
		borrowed = shoal.Read[Health](sys)
		sys.Each(idleBody)
	})
	s.Add("misuse", func(sys *shoal.System) {
		once(func(task *shoal.Task) {
			kept = task
			assert.ErrorContains(t, panicOf(func() { borrowed.In(task) }), `what system "lender" asked for`)
			assert.ErrorContains(t, panicOf(func() { task.Entities() }), "has no chunk")
			assert.ErrorContains(t, panicOf(func() { shoal.Read[Health](sys) }), "past its set-up")
			assert.ErrorContains(t, panicOf(s.Barrier), "is running")
		})(sys)
	})
	runTicks(t, s, 1)
	assert.ErrorContains(t, panicOf(func() { kept.Spawn() }), "after its call returned")
}
