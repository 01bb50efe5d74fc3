package schedule_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// addTurns adds a system that visits one entity at a time, and returns the list of its visits.
func addTurns(s *shoal.Schedule, visit func(nth int) error, terms ...shoal.Term) *[]shoal.Entity {
	var visited []shoal.Entity
	s.Add("turns", func(sys *shoal.System) {
		if len(terms) > 0 {
			sys.Where(terms...)
		}
		sys.OneAtATime(func(task *shoal.Task) error {
			visited = append(visited, task.Entities()...)
			return visit(len(visited))
		})
	})
	return &visited
}

func goOn(int) error { return nil }

func TestEachOrderOfTurnsIsAsLikely(t *testing.T) {
	orders := SameOnAnyWorkers(t, func(workers int) map[string]int {
		f := NewFixture(t)
		f.Frozen.Set(f.World, f.Populate(4)[0], Frozen{}) // the order must cross tables
		s, orders := f.Schedule(workers), map[string]int{}
		visited := addTurns(s, goOn)
		RunTicks(t, s, 1200)
		for order := range slices.Chunk(*visited, 4) {
			orders[fmt.Sprint(order)]++
		}
		return orders
	})
	require.Len(t, orders, 24)
	AssertUniform(t, slices.Collect(maps.Values(orders)))
}

func TestTurnsFollowTermsAndMarks(t *testing.T) {
	f := NewFixture(t)
	s := f.Schedule(2)
	visited := addTurns(s, goOn, shoal.Changed(f.Health), shoal.Without(f.Frozen))
	RunTicks(t, s, 1)
	assert.Empty(t, *visited)
	all := f.Populate(300)
	f.Frozen.Set(f.World, all[0], Frozen{})
	RunTicks(t, s, 1)
	assert.ElementsMatch(t, all[1:], *visited)
	*visited = nil
	f.Health.Touch(f.World, all[7])
	f.Health.Touch(f.World, all[200])
	RunTicks(t, s, 2)
	assert.ElementsMatch(t, []shoal.Entity{all[7], all[200]}, *visited)
	assert.Contains(t, s.Plan(), `"turns" (one at a time)`)
}

func TestAnErrorEndsTheTurnsButStoppingDoesNot(t *testing.T) {
	for cause, want := range map[error]int{shoal.ErrStop: 10, ErrBoom: 3} {
		f := NewFixture(t)
		f.Populate(10)
		s := f.Schedule(1)
		visited := addTurns(s, func(nth int) error { return map[int]error{3: cause}[nth] })
		err := s.Run(t.Context(), 5)
		assert.Len(t, *visited, want)
		assert.Equal(t, want == 10, err == nil && s.Stopped())
	}
}

func TestATurnSeesWhatEarlierOnesWrote(t *testing.T) {
	const n = 200
	f := NewFixture(t)
	king, grid := f.Populate(n)[0], shoal.NewGrid[Health](f.World, "count", shoal.Lattice{Width: 1, Height: 1})
	s := shoal.NewSchedule(f.World, shoal.Check())
	s.Add("pay", func(sys *shoal.System) {
		own, other, edit := shoal.Write[Health](sys), shoal.Lookup[Health](sys), grid.Edit(sys)
		sys.OneAtATime(func(task *shoal.Task) error {
			paid := &edit.Cells(task)[0]
			assert.Equal(t, *paid, *other.Ref(king))
			if task.Entities()[0] != king {
				*other.Ref(king) += own.In(task)[0]
				*paid += own.In(task)[0]
				own.In(task)[0] = 0
			}
			return nil
		})
	})
	RunTicks(t, s, 2)
	assert.Equal(t, Health(n*(n-1)/2), ValueOf(t, f.Health, king))
	assert.Equal(t, []Health{n * (n - 1) / 2}, grid.Cells())
}

func TestOneTaskMayWriteAndLookUp(t *testing.T) {
	f := NewFixture(t)
	all, s := f.Populate(5), shoal.NewSchedule(f.World, shoal.Check())
	s.Add("add up", func(sys *shoal.System) {
		own, other := shoal.Write[Health](sys), shoal.Lookup[Health](sys)
		Once(func(task *shoal.Task) {
			for chunk := range task.Chunks() {
				for i := 1; i < len(all); i++ {
					own.In(chunk)[i] += *other.Ref(all[i-1])
				}
			}
		})(sys)
	})
	RunTicks(t, s, 1)
	assert.Equal(t, Health(0+1+2+3+4), ValueOf(t, f.Health, all[4]))
}

func TestTurnsThatCouldNotSeeEachOtherAreRefused(t *testing.T) {
	f := NewFixture(t)
	s, grid := f.Schedule(1), shoal.NewGrid[int](f.World, "land", shoal.Lattice{Width: 1, Height: 1})
	assert.ErrorContains(t, PanicOf(func() {
		s.Add("stale", func(sys *shoal.System) {
			grid.Read(sys)
			grid.Write(sys)
			sys.OneAtATime(IdleBody)
		})
	}), "for a grid ask for Edit")
	assert.ErrorContains(t, PanicOf(func() {
		s.Add("racing", func(sys *shoal.System) {
			grid.Edit(sys)
			sys.Each(IdleBody)
		})
	}), `runs in parallel and writes the grid "land"`)
}

func TestTurnsAndDrawsDoNotAllocateInASteadyTick(t *testing.T) {
	f := NewFixture(t)
	f.Populate(500)
	s := f.Schedule(1)
	s.Add("turns", func(sys *shoal.System) {
		all := f.Query(f.Health).Read(sys)
		sys.OneAtATime(func(task *shoal.Task) error {
			rng := task.RandAt(int(task.Float64s(0)[0]*500), 0)
			all.Random(&rng)
			return nil
		})
	})
	ctx := t.Context()
	var err error
	assert.Zero(t, testing.AllocsPerRun(5, func() { err = s.Run(ctx, 2) }))
	require.NoError(t, err)
}

func TestTurnsAndDrawsGoOnAlikeFromACopy(t *testing.T) {
	define := func(w *shoal.World) *shoal.Schedule {
		s, health := shoal.NewSchedule(w, shoal.Check()), shoal.NewComponent[Health](w)
		till := shoal.NewGrid[Health](w, "till", shoal.Lattice{Width: 1, Height: 1})
		s.Add("trade", func(sys *shoal.System) {
			own, others, all := shoal.Write[Health](sys), shoal.Lookup[Health](sys), w.Query(health).Read(sys)
			read, edit := till.Read(sys), till.Edit(sys)
			sys.OneAtATime(func(task *shoal.Task) error {
				e := task.Entities()[0]
				rng := task.Rand(e, 0)
				other, _ := all.Random(&rng)
				edit.Cells(task)[0], *others.Ref(other) = own.In(task)[0], read.At(shoal.Cell{})+1
				if rng.IntN(5) == 0 {
					task.Despawn(other)
					shoal.NewComponent[Frozen](w).Set(task, health.Spawn(task, own.In(task)[0]), Frozen{})
				}
				return nil
			})
		})
		return s
	}
	finish := func(w *shoal.World, s *shoal.Schedule) uint64 {
		RunTicks(t, s, 3)
		digest, err := w.Digest()
		require.NoError(t, err)
		return digest
	}
	f, loaded := NewFixture(t), NewFixture(t)
	f.Populate(300)
	s, resumed := define(f.World), define(loaded.World)
	RunTicks(t, s, 3)
	var file bytes.Buffer
	require.NoError(t, f.Save(&file))
	require.NoError(t, loaded.Load(&file))
	clone, err := f.Clone()
	require.NoError(t, err)
	want := finish(f.World, s)
	assert.Equal(t, want, finish(loaded.World, resumed))
	require.NoError(t, f.Restore(clone))
	assert.Equal(t, want, finish(f.World, s))
	assert.Equal(t, want, finish(clone, define(clone)))
}
