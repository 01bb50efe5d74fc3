package schedule_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestEachVisitsEveryMatchOnce(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		all := f.Populate(500)
		f.Frozen.Set(f.World, all[0], Frozen{})
		f.Pos.Set(f.World, all[1], Position{})
		f.Spawn()
		s := f.Schedule(workers)
		s.Add("heal", func(sys *shoal.System) {
			health := shoal.Write[Health](sys)
			sys.Where(shoal.Without(f.Frozen))
			sys.ChunkSize(7)
			EachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) {
				assert.LessOrEqual(t, cap(health.In(task)), 7)
				health.In(task)[row] += 1000
			})
		})
		RunTicks(t, s, 2)
		assert.Equal(t, Health(0), ValueOf(t, f.Health, all[0]))
		for i, e := range all[1:] {
			require.Equal(t, Health(2001+i), ValueOf(t, f.Health, e))
		}
	})
}

func TestOptionalAndAnyOfLiftASystemsRequirement(t *testing.T) {
	f := NewFixture(t)
	all := f.Populate(3)
	f.Pos.Set(f.World, all[1], Position{X: 10})
	f.Vel.Set(f.World, all[2], Velocity{})
	s := f.Schedule(2)
	for i, term := range []func(...shoal.Term) shoal.Term{shoal.Optional, shoal.AnyOf} {
		s.Add(fmt.Sprint(i), func(sys *shoal.System) {
			health, pos := shoal.Write[Health](sys), shoal.Read[Position](sys)
			sys.Where(term(pos, f.Vel))
			EachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) {
				health.In(task)[row] += 100
				if p := pos.In(task); p != nil {
					health.In(task)[row] += Health(p[row].X)
				}
			})
		})
	}
	RunTicks(t, s, 1)
	for i, want := range []Health{100, 221, 202} {
		assert.Equal(t, want, ValueOf(t, f.Health, all[i]))
	}
}

func TestRangeCoversItsIndicesOnce(t *testing.T) {
	for _, n := range []int{-1, 0, 1, 128, 129, 5000} {
		visits := make([]int, max(n, 0))
		s := NewFixture(t).Schedule(3)
		s.Add("range", func(sys *shoal.System) {
			sys.Range(func() int { return n }, func(_ *shoal.Task, from, to int) error {
				for i := from; i < to; i++ {
					visits[i]++
				}
				return nil
			})
		})
		RunTicks(t, s, 1)
		assert.Equal(t, slices.Repeat([]int{1}, len(visits)), visits)
	}
}

func TestOnceGathersChunksIntoAResource(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		all := f.Populate(300)
		s := f.Schedule(workers)
		s.Add("sum", func(sys *shoal.System) {
			health, total := shoal.Read[Health](sys), shoal.NewResource[Health](f.World).Write(sys)
			Once(func(task *shoal.Task) {
				for chunk := range task.Chunks() {
					for _, h := range health.In(chunk) {
						*total += h
					}
				}
			})(sys)
		})
		s.Add("share", func(sys *shoal.System) {
			health, total := shoal.Write[Health](sys), shoal.NewResource[Health](f.World).Read(sys)
			EachEntity(sys, func(task *shoal.Task, row int, _ shoal.Entity) { health.In(task)[row] = *total })
		})
		RunTicks(t, s, 1)
		assert.Equal(t, Health(299*300/2), *shoal.NewResource[Health](f.World).Ref())
		assert.Equal(t, Health(299*300/2), ValueOf(t, f.Health, all[299]))
	})
}

func TestExclusiveHasTheWorldBetweenTwoBarriers(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		var e shoal.Entity
		s := f.Schedule(workers)
		s.Add("before", Once(func(task *shoal.Task) { e = f.Pos.Spawn(task, Position{}) }))
		s.Add("alone", func(sys *shoal.System) {
			sys.Exclusive(func(w *shoal.World) error {
				f.Health.Set(w, e, 1)
				*f.Health.Ref(e) *= 5
				return nil
			})
		})
		s.Add("after", func(sys *shoal.System) {
			health := shoal.Write[Health](sys)
			EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				assert.Panics(t, func() { f.Health.Has(e) })
				health.Set(task, e, health.In(task)[row]+1)
			})
		})
		RunTicks(t, s, 2)
		assert.Equal(t, Health(6), ValueOf(t, f.Health, e))
	})
}

func TestUnsoundSystemsAreRefusedAtSetUp(t *testing.T) {
	f := NewFixture(t)
	s := f.Schedule(1)
	s.Add("taken", Once(func(*shoal.Task) {}))
	assert.ErrorContains(t, PanicOf(func() { s.Add("taken", nil) }), "its own name")
	for advice, setup := range map[string]func(*shoal.System){
		"writes fixture.Position and looks it up on other entities; split it": func(sys *shoal.System) {
			shoal.Lookup[Position](sys)
			shoal.Write[Position](sys)
			sys.Each(IdleBody)
		},
		"runs in parallel and writes the resource fixture.Health; write it from a Once": func(sys *shoal.System) {
			shoal.NewResource[Health](f.World).Write(sys)
			sys.Each(IdleBody)
		},
		"has no chunks": func(sys *shoal.System) {
			shoal.Read[Health](sys)
			EachIndex(sys, 1, nil)
		},
		"has two bodies": func(sys *shoal.System) {
			sys.Each(IdleBody)
			sys.Once(IdleBody)
		},
		"has no body":           func(*shoal.System) {},
		"has a chunk size of 0": func(sys *shoal.System) { sys.ChunkSize(0) },
	} {
		assert.ErrorContains(t, PanicOf(func() { s.Add("bad", setup) }), `system "bad" `+advice)
	}
	RunTicks(t, s, 1)
}

func TestTaskMisuseIsExplained(t *testing.T) {
	f := NewFixture(t)
	var kept *shoal.Task
	var borrowed shoal.Reader[Health]
	s := f.Schedule(1)
	s.Add("lender", func(sys *shoal.System) {
		borrowed = shoal.Read[Health](sys)
		sys.Each(IdleBody)
	})
	s.Add("misuse", func(sys *shoal.System) {
		Once(func(task *shoal.Task) {
			kept = task
			assert.ErrorContains(t, PanicOf(func() { borrowed.In(task) }), `what system "lender" asked for`)
			assert.ErrorContains(t, PanicOf(func() { task.Entities() }), "has no chunk")
			assert.ErrorContains(t, PanicOf(func() { shoal.Read[Health](sys) }), "past its set-up")
			assert.ErrorContains(t, PanicOf(s.Barrier), "is running")
		})(sys)
	})
	RunTicks(t, s, 1)
	assert.ErrorContains(t, PanicOf(func() { kept.Spawn() }), "after its call returned")
}
