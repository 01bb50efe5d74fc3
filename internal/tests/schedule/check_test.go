package schedule_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

type (
	audited struct {
		N     int
		Trail []int
	}
	rules struct{ Speeds map[string]int }
)

func auditedWorld(options ...shoal.ScheduleOption) (*shoal.World, *shoal.Schedule) {
	w := shoal.NewWorld()
	for i := range 1000 {
		shoal.NewComponent[audited](w).Spawn(w, audited{i, []int{i}})
	}
	shoal.NewResource[rules](w).Ref().Speeds = map[string]int{"walk": 1}
	return w, shoal.NewSchedule(w, options...)
}

func TestCheckNamesTheSystemAndTheType(t *testing.T) {
	once := func(sys *shoal.System, f func()) {
		sys.Once(func(*shoal.Task) error { f(); return nil })
	}
	column := func(spoil func(*shoal.Task, []audited)) func(*shoal.World, *shoal.System) {
		return func(_ *shoal.World, sys *shoal.System) {
			values := shoal.Read[audited](sys)
			sys.Each(func(t *shoal.Task) error { spoil(t, values.In(t)); return nil })
		}
	}
	for name, c := range map[string]struct {
		setup func(*shoal.World, *shoal.System)
		want  string
	}{
		"column":      {column(func(_ *shoal.Task, v []audited) { v[3].N++ }), "schedule_test.audited, which it declared with Read"},
		"deep column": {column(func(_ *shoal.Task, v []audited) { v[3].Trail[0]++ }), "schedule_test.audited"},
		"entities": {column(func(t *shoal.Task, _ []audited) {
			e := t.Entities()
			e[0], e[1] = e[1], e[0]
		}), "Task.Entities"},
		"look-up": {func(_ *shoal.World, sys *shoal.System) {
			others := shoal.Lookup[audited](sys)
			once(sys, func() { others.Ref(shoal.EntityFromBits(1<<32|7)).N++ })
		}, "schedule_test.audited through a Lookup"},
		"resource": {func(w *shoal.World, sys *shoal.System) {
			r := shoal.NewResource[rules](w).Read(sys)
			once(sys, func() { r.Speeds["walk"]++ })
		}, "resource schedule_test.rules"},
		"undeclared resource": {func(w *shoal.World, sys *shoal.System) {
			r := shoal.NewResource[rules](w).Ref()
			once(sys, func() { r.Speeds = nil })
		}, "resource schedule_test.rules"},
		"grid": {func(w *shoal.World, sys *shoal.System) {
			g := shoal.NewGrid[int](w, "heat", shoal.Lattice{Width: 4, Height: 4}).Read(sys)
			once(sys, func() { g.Cells()[5]++ })
		}, `grid "heat"`},
	} {
		t.Run(name, func(t *testing.T) {
			w, s := auditedWorld(shoal.Check(), shoal.Workers(4))
			s.Add("innocent", func(sys *shoal.System) { column(func(*shoal.Task, []audited) {})(w, sys) })
			s.Add("culprit", func(sys *shoal.System) { c.setup(w, sys) })
			s.Add("bystander", func(sys *shoal.System) { column(func(*shoal.Task, []audited) {})(w, sys) })
			err := s.Run(t.Context(), 1)
			require.ErrorContains(t, err, `system "culprit"`)
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestCheckFindsAKeptTask(t *testing.T) {
	_, s := auditedWorld(shoal.Check(), shoal.Workers(1))
	var kept *shoal.Task
	s.Add("keeper", func(sys *shoal.System) {
		sys.Once(func(t *shoal.Task) error { kept = t; return nil })
	})
	s.Add("user", func(sys *shoal.System) {
		sys.Once(func(*shoal.Task) error { kept.Spawn(); return nil })
	})
	require.ErrorContains(t, s.Run(t.Context(), 1), `system "keeper" kept its Task`)
}

// breeding is a sound model; spoil can make one entity's value depend on more.
func breeding(spoil func(t *shoal.Task, e shoal.Entity) int, options ...shoal.ScheduleOption) *shoal.Schedule {
	w, s := auditedWorld(options...)
	s.Add("breed", func(sys *shoal.System) {
		values, r := shoal.Write[audited](sys), shoal.NewResource[rules](w).Read(sys)
		sys.Each(func(t *shoal.Task) error {
			v := values.In(t)
			for i, e := range t.Entities() {
				if v[i].N += r.Speeds["walk"] + spoil(t, e); v[i].N%10 == 0 {
					values.Set(t, t.Spawn(), audited{N: i})
				}
			}
			return nil
		})
	})
	return s
}

func unspoiled(*shoal.Task, shoal.Entity) int { return 0 }

func TestCheckChangesNoResult(t *testing.T) {
	require.NoError(t, shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		if workers == 1 {
			return breeding(unspoiled, shoal.Workers(1)), nil
		}
		return breeding(unspoiled, shoal.Workers(workers), shoal.Check()), nil
	}, 10))
}

func TestVerifyLocatesTheFirstDifference(t *testing.T) {
	var shared atomic.Int64
	victim := shoal.EntityFromBits(1<<32 | 17)
	err := shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		return breeding(func(t *shoal.Task, e shoal.Entity) int {
			if t.Tick() >= 3 && e == victim {
				return int(shared.Add(10))
			}
			return 0
		}, shoal.Workers(workers)), nil
	}, 10, 1, 4)
	var got *shoal.Divergence
	require.ErrorAs(t, err, &got)
	require.Equal(t, shoal.Divergence{Tick: 4, Workers: [2]int{1, 4}, Entity: victim, What: "schedule_test.audited"}, *got)
	require.ErrorContains(t, err, "in tick 3")
}

func TestVerifyRefusesAComparisonThatCannotFail(t *testing.T) {
	deaf := func(int) (*shoal.Schedule, error) { return breeding(unspoiled, shoal.Workers(1)), nil }
	require.ErrorContains(t, shoal.Verify(t.Context(), deaf, 1), "Workers(2)")
	require.ErrorContains(t, shoal.Verify(t.Context(), deaf, 1, 1), "two or more")
}
