package runner_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

type stamina int

// withStamina is walk after it has gained a component, and a system that needs it.
func withStamina() runner.Model[params] {
	m := walk(nil)
	m.Define = func(w *shoal.World, s *shoal.Schedule, p params) {
		walk(nil).Define(w, s, p)
		s.Add("tire", func(sys *shoal.System) {
			left := shoal.Write[stamina](sys)
			sys.Each(func(t *shoal.Task) error {
				for i := range left.In(t) {
					left.In(t)[i]--
				}
				return nil
			})
		})
	}
	return m
}

func giveStamina(w *shoal.World, _ params) error {
	left := shoal.NewComponent[stamina](w)
	for c := range w.Query(shoal.NewComponent[walker](w)).Chunks() {
		for _, e := range c.Entities() {
			if !left.Has(e) {
				left.Set(w, e, 100)
			}
		}
	}
	return nil
}

func TestCompleteGivesAnOldWorldWhatItLacks(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "-ticks 2 -save old", walk(nil))
	m := withStamina()
	assert.Contains(t, call(t.Context(), "run -load old", m).stdout, `The system "tire" never matched an entity.`)

	m.Complete = giveStamina
	assert.NotContains(t, call(t.Context(), "run -load old", m).stdout, "never")
	want := succeed(t, "-load old", m).Digest
	assert.NotEqual(t, succeed(t, "", walk(nil)).Digest, want)
	assert.Equal(t, want, succeed(t, "-from old", m).Digest)
	succeed(t, "-load old -ticks 5 -save new", m)
	assert.Equal(t, want, succeed(t, "-load new", m).Digest)

	m.Complete = func(w *shoal.World, _ params) error { w.Spawn(); return nil }
	refuse(t, 1, "a second call of Complete", "-load old -save new", m)
	refuse(t, 1, "a second call of Complete", "-load old -check", m)
	refuse(t, 1, "-limit N", "-load old -limit 2", m)
	m.Complete = func(*shoal.World, params) error { return errors.New("no") }
	refuse(t, 1, "completing the loaded world of walk: no", "-from old", m)
	succeed(t, "", m)
}

func TestUnusedSystemsAreNamed(t *testing.T) {
	m := withStamina()
	define := m.Define
	m.Define = func(w *shoal.World, s *shoal.Schedule, p params) {
		define(w, s, p)
		nothing := func(*shoal.Task) error { return nil }
		s.Add("off", func(sys *shoal.System) { sys.When(func() bool { return false }); sys.Once(nothing) })
		s.Add("rare", func(sys *shoal.System) { sys.Every(100); sys.Once(nothing) })
		s.Add("census", func(sys *shoal.System) { shoal.Read[stamina](sys); sys.Once(nothing) })
		s.Add("no indices", func(sys *shoal.System) { sys.Range(func() int { return 0 }, nil) })
	}
	assert.Contains(t, call(t.Context(), "run -json", m).stdout, `"unused":{"never_ran":["off"],"never_matched":["tire","census"]}`)
	assert.Contains(t, call(t.Context(), "run", m).stdout, `The system "off" never ran.`)
	assert.NotContains(t, call(t.Context(), "run -json -ticks 0", m).stdout, "unused")
}

func TestWhatDefineLacksIsRefusedBeforeTheTicks(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, register := range map[string]func(*shoal.World){
		"runner_test.stamina;": func(w *shoal.World) { shoal.NewComponent[stamina](w).Spawn(w, 1) },
		"the resource int;":    func(w *shoal.World) { shoal.NewResource[int](w) },
		"the grid soil;":       func(w *shoal.World) { shoal.NewGrid[int](w, "soil", shoal.Lattice{Width: 2, Height: 2}) },
		"the component hiker;": func(w *shoal.World) {
			shoal.NameType[walker](w, "hiker")
			shoal.NewComponent[walker](w).Spawn(w, walker{})
		},
	} {
		m := walk(at(0, func() error { return errors.New("too late") }))
		m.Metrics = func(w *shoal.World, _ params) map[string]float64 { register(w); return nil }
		write(t, "a.csv", "old")
		refuse(t, 1, want, "-save a -csv a.csv", m)
		m.Populate = func(w *shoal.World, _ params) error { register(w); return nil }
		refuse(t, 1, want, "-save a", m)
		assert.Equal(t, []string{"a.csv"}, folder(t))
		assert.Equal(t, "old", contents(t, "a.csv"))
	}
}

func TestALateTypeLosesNeitherCheckpoint(t *testing.T) {
	t.Chdir(t.TempDir())
	late := func(mended bool) runner.Model[params] {
		m := walk(nil)
		m.Define = func(w *shoal.World, s *shoal.Schedule, p params) {
			walk(nil).Define(w, s, p)
			if mended {
				shoal.NewComponent[stamina](w)
			}
			s.Add("arrive", func(sys *shoal.System) {
				sys.When(func() bool { return w.Tick() == 4 })
				sys.Exclusive(func(w *shoal.World) error { shoal.NewComponent[stamina](w).Spawn(w, 1); return nil })
			})
		}
		return m
	}
	refuse(t, 1, "the file still holds tick 3", "-save a -save-every 3", late(false))
	aside, err := filepath.Glob("a.tick6-*")
	require.NoError(t, err)
	require.Len(t, aside, 1)
	want := succeed(t, "", late(false)).Digest
	assert.Equal(t, want, succeed(t, "-load a", late(false)).Digest)
	assert.Equal(t, want, succeed(t, "-load "+aside[0], late(true)).Digest)
}

func TestATypeThatCannotBeSavedIsNamedBeforeItHasValues(t *testing.T) {
	type leash struct{ Tug chan int }
	t.Chdir(t.TempDir())
	m := bare(params{})
	m.Define = func(w *shoal.World, _ *shoal.Schedule, _ params) { shoal.NewComponent[leash](w) }
	got := call(t.Context(), "run -save a", m)
	assert.Zero(t, got.code)
	assert.Contains(t, got.stderr, "Tug")
	succeed(t, "-load a", m)
}

func TestABranchTakesNewParameters(t *testing.T) {
	t.Chdir(t.TempDir())
	m := walk(nil)
	succeed(t, "-seed 9 -set rate=1 -ticks 2 -save a", m) // the sum is 5
	for flags, sum := range map[string]float64{"": 17, "-set rate=3": 41, "-set size=big": 1229, "-set rate=0 -set size=big": 1205} {
		r := succeed(t, "-from a "+flags, m)
		assert.Equal(t, []any{uint64(9), sum}, []any{r.Seed, r.Metrics["sum"]}, flags)
		succeed(t, "-from a -ticks 4 -save b "+flags, m)
		assert.Equal(t, r.Digest, succeed(t, "-load b", m).Digest, flags)
	}
	assert.Contains(t, call(t.Context(), "run -from a -set count=7", m).stderr, "count=7 (was 2); what only Populate reads has no effect")

	write(t, "a.csv", "another run's")
	succeed(t, "-from a -ticks 3 -csv a.csv", m)
	assert.Equal(t, "tick,sum\n2,5\n3,7\n", contents(t, "a.csv"))

	refuse(t, 2, "give one of the two", "-from a -load a", m)
	refuse(t, 2, "-from and -save both name", "-from a -save ./a", m)
	refuse(t, 2, "give -ticks 2 or more", "-from a -ticks 1", m)
	write(t, "a", contents(t, "a")+"x")
	refuse(t, 1, "-from a: there are bytes after", "-from a -set rate=3", m)
}

func TestABranchOfAStoppedRunGoesOn(t *testing.T) {
	t.Chdir(t.TempDir())
	m := walk(at(1, func() error { return shoal.ErrStop }))
	succeed(t, "-save a", m)
	assert.Equal(t, 8, succeed(t, "-from a", m).Ticks)
}

func TestResumingKeepsASeedThatTheModelSet(t *testing.T) {
	t.Chdir(t.TempDir())
	m := bare(params{})
	m.Populate = func(w *shoal.World, _ params) error { return w.Reseed(77) }
	m.Metrics = func(w *shoal.World, _ params) map[string]float64 {
		rng := w.Rand("weather")
		return map[string]float64{"draw": rng.Float64()}
	}
	want := succeed(t, "-ticks 1 -save a", m).Metrics
	assert.Equal(t, want, succeed(t, "-ticks 1 -load a", m).Metrics)
	assert.Equal(t, want, succeed(t, "-ticks 1 -from a", m).Metrics)
	assert.NotEqual(t, want, succeed(t, "-ticks 1 -from a -seed 2", m).Metrics)
}

// Load drops the empty tables of a type that it does not know, so they would come back in another order.
func TestALateTypeWithoutValuesCannotChangeAResumedRun(t *testing.T) {
	t.Chdir(t.TempDir())
	m := bare(params{})
	define := func(w *shoal.World, s *shoal.Schedule, _ params) {
		walkers := shoal.NewComponent[walker](w)
		s.Add("visit", func(sys *shoal.System) {
			sys.Exclusive(func(w *shoal.World) error {
				visitor := shoal.NewComponent[stamina](w).Spawn(w, 1)
				walkers.Spawn(w, walker{})
				for e := range w.Query().Entities() {
					w.SetName(e, fmt.Sprint("first at ", w.Tick()))
					break
				}
				w.Despawn(visitor)
				return nil
			})
		})
	}
	m.Define = define
	got := call(t.Context(), "run -ticks 1 -save a", m)
	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.stderr, "runner_test.stamina;")
	aside, err := filepath.Glob("a.tick1-*")
	require.NoError(t, err)
	require.Len(t, aside, 1)
	want := succeed(t, "-ticks 2", m).Digest
	assert.NotEqual(t, want, succeed(t, "-ticks 2 -load "+aside[0], m).Digest)
	m.Define = func(w *shoal.World, s *shoal.Schedule, p params) { shoal.NewComponent[stamina](w); define(w, s, p) }
	assert.Equal(t, want, succeed(t, "-ticks 2 -load "+aside[0], m).Digest)
}

func TestATypeThatOnlyPopulateNeededIsSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	m := walk(nil)
	m.Populate = func(w *shoal.World, p params) error {
		w.Despawn(shoal.NewComponent[stamina](w).Spawn(w, 1))
		return walk(nil).Populate(w, p)
	}
	succeed(t, "-ticks 2 -save a", m)
	assert.Equal(t, succeed(t, "", m).Digest, succeed(t, "-load a", m).Digest)
}
