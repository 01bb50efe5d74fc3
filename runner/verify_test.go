package runner_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

type wealth int

// solitary has one entity, with wealth, and one system.
func solitary(setup func(sys *shoal.System)) runner.Model[struct{}] {
	return runner.Model[struct{}]{
		Name: "solitary", Ticks: 5,
		Define: func(_ *shoal.World, s *shoal.Schedule, _ struct{}) { s.Add("earn", setup) },
		Populate: func(w *shoal.World, _ struct{}) error {
			shoal.NewComponent[wealth](w).Spawn(w, 0)
			return nil
		},
	}
}

func TestCheckFindsAWriteThroughRead(t *testing.T) {
	m := solitary(func(sys *shoal.System) {
		column := shoal.Read[wealth](sys)
		sys.Each(func(t *shoal.Task) error { column.In(t)[0]++; return nil })
	})
	for _, command := range []string{"run", "verify"} {
		assert.Zero(t, call(t.Context(), command, m).code, command)
		got := call(t.Context(), command+" -check", m)
		assert.Equal(t, 1, got.code, command)
		assert.Empty(t, got.stdout, command)
		assert.Regexp(t, `"earn".*wealth`, got.stderr, command)
	}
}

func TestCheckChangesNoResult(t *testing.T) {
	assert.Equal(t, call(t.Context(), "run -json", toy(nil)).report(t).Digest,
		call(t.Context(), "run -json -check", toy(nil)).report(t).Digest)
}

func TestVerifyNamesTheFirstDifference(t *testing.T) {
	var shared wealth // the mistake: state outside the world
	m := solitary(func(sys *shoal.System) {
		column := shoal.Write[wealth](sys)
		sys.Each(func(t *shoal.Task) error {
			if t.Tick() >= 3 {
				shared++
				column.In(t)[0] = shared
			}
			return nil
		})
	})
	assert.Zero(t, call(t.Context(), "verify -ticks 3", m).code)
	got := call(t.Context(), "verify -workers 2,5", m)
	assert.Equal(t, 1, got.code)
	assert.Empty(t, got.stdout)
	assert.Regexp(t, `on 2 and 5 workers first differ in tick 3\b.*wealth of E-00000001:00001`, got.stderr)
}

func TestVerifyPassesASoundModel(t *testing.T) {
	assert.Equal(t, outcome{stdout: "toy, seed 1: no difference in 5 ticks on 1, 2, 3 and 8 workers\n"},
		call(t.Context(), "verify", toy(nil)))

	var counts []int
	m := toy(nil)
	m.Populate = func(w *shoal.World, p params) error {
		got, want := w.Rand("r"), shoal.NewWorld(shoal.Seed(7)).Rand("r")
		assert.Equal(t, want.Uint64(), got.Uint64())
		counts = append(counts, p.Count)
		return nil
	}
	assert.Equal(t, outcome{stdout: "toy, seed 7: no difference in 1 tick on 4 and 1 workers\n"},
		call(t.Context(), "verify toy -seed 7 -ticks 1 -set count=9 -workers 4,1 -check", m))
	assert.Equal(t, []int{9, 9}, counts)
}

func TestVerifyReportsFailuresAndInterrupts(t *testing.T) {
	m := toy(nil)
	m.Populate = func(*shoal.World, params) error { return errors.New("no room") }
	assert.Equal(t, outcome{code: 1, stderr: "sim: setting up toy: no room\n"}, call(t.Context(), "verify", m))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	assert.Equal(t, outcome{code: 130, stderr: "sim: interrupted with no difference in 2 ticks\n"},
		call(ctx, "verify", toy(func(t *shoal.Task) error {
			if t.Tick() == 2 {
				cancel()
			}
			return nil
		})))
}

func TestBadVerifyLines(t *testing.T) {
	m := toy(nil)
	m.Ticks = shoal.Forever
	for line, want := range map[string]string{
		"":                "with -ticks N",
		"-json":           `unknown flag "-json"`,
		"-workers 2":      "two or more",
		"-workers 0,1":    "from 1 to 4096",
		"-workers 1,4097": "from 1 to 4096",
		"-workers 1,2,":   "such as 1,2,3,8",
	} {
		got := call(t.Context(), "verify "+line, m)
		assert.Equal(t, 2, got.code, line)
		assert.Contains(t, got.stderr, want, line)
	}
}

func TestVerifyReplayFindsCapturedState(t *testing.T) {
	m := solitary(func(sys *shoal.System) {
		var earned wealth // the mistake: each world has its own, but Restore leaves it
		column := shoal.Write[wealth](sys)
		sys.Each(func(t *shoal.Task) error {
			earned++
			column.In(t)[0] = earned
			return nil
		})
	})
	assert.Zero(t, call(t.Context(), "verify", m).code)
	got := call(t.Context(), "verify -replay", m)
	assert.Equal(t, 1, got.code)
	assert.Regexp(t, `replay first differs .* in tick 0\b.*wealth of E-00000001:00001`, got.stderr)
	assert.Equal(t, outcome{stdout: "toy, seed 1: no difference in 5 ticks on 1 and 2 workers, or in a replay of each\n"},
		call(t.Context(), "verify -replay -workers 1,2", toy(nil)))
}
