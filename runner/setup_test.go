package runner_test

import (
	"errors"
	"math"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestALongSetUpSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := toy(nil)
		m.Populate = func(*shoal.World, params) error { time.Sleep(5 * time.Second); return nil }
		const want = "sim: still setting up toy after 2s\nsim: still setting up toy after 4s\n"
		assert.Equal(t, want, call(t.Context(), "run", m).stderr)
		assert.Equal(t, want+want, call(t.Context(), "verify -workers 1,2", m).stderr)
	})
}

func TestBuildTakesThePlaceOfDefine(t *testing.T) {
	file, m := filepath.Join(t.TempDir(), "a"), toy(nil)
	var failure error
	m.Build = func(w *shoal.World, s *shoal.Schedule, p params) error {
		toy(nil).Define(w, s, p)
		return failure
	}
	assert.Contains(t, call(t.Context(), "run", m).stderr, "has both Define and Build")
	m.Define = nil
	assert.Equal(t, 7, call(t.Context(), "run -json -save "+file, m).report(t).Entities)
	failure = errors.New("no map")
	for _, line := range []string{"run", "verify", "plan", "run -load " + file} {
		assert.Equal(t, outcome{code: 1, stderr: "sim: setting up toy: no map\n"}, call(t.Context(), line, m), line)
	}
}

func TestEachCommandNeedsMemoryForItsOwnStage(t *testing.T) {
	const vast = math.MaxInt64
	for line, refused := range map[string][3]bool{
		"plan": {true, false, false}, "run -ticks 0": {true, true, false}, "run": {true, true, true}, "verify": {true, true, true},
	} {
		for stage, want := range refused {
			m, needs := toy(nil), [3]int64{1, 1, 1}
			needs[stage] = vast
			m.Memory = func(params) (_, _, _ int64) { return needs[0], needs[1], needs[2] }
			if got := call(t.Context(), line, m); want {
				assert.Regexp(t, `^sim: toy at this size.* needs about .* GiB of memory, more than .*\n$`, got.stderr, line)
				assert.Equal(t, 1, got.code, line)
			} else {
				assert.Zero(t, got.code, got.stderr)
			}
		}
	}
}

func TestMemoryIsCheckedAgainForDerivedParameters(t *testing.T) {
	m := toy(nil)
	m.Memory = func(p params) (_, _, _ int64) { return 0, int64(p.Count/100) << 61, 0 }
	m.Derive = func(p params) (params, error) {
		p.Count *= 10
		return p, nil
	}
	assert.Equal(t, 90, call(t.Context(), "run -json -ticks 0 -set count=9", m).report(t).Entities)
	assert.Contains(t, call(t.Context(), "run -set count=10", m).stderr, "toy with this input needs about")
}

func TestWholeNumbersTakeExponents(t *testing.T) {
	got := call(t.Context(), "run -json -set count=2.5e1 -ticks 1E+1 -workers 30e-1 -limit 1e6 -seed 1.8446744073709551615e19", toy(nil))
	require.Zero(t, got.code, got.stderr)
	r := got.report(t)
	assert.Equal(t, []int{35, 10, 3}, []int{r.Entities, r.Ticks, r.Workers})
	assert.Equal(t, uint64(math.MaxUint64), r.Seed)
	assert.Equal(t, 10, call(t.Context(), "run -json -ticks 010", toy(nil)).report(t).Ticks)

	for _, text := range []string{"1.5", "1.25e1", "1e-1", "1.00000000000000001", "1e20", "1e999999999", "4/2", "0x10", "1e", "1,000"} {
		for _, flag := range []string{"-set count=", "-ticks ", "-seed "} {
			got := call(t.Context(), "run "+flag+text, toy(nil))
			assert.Equal(t, 2, got.code, flag+text)
			assert.Contains(t, got.stderr, "want a whole number", flag+text)
		}
	}
}
