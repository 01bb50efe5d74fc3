package runner_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestLimitCapsTheEntities(t *testing.T) {
	assert.Equal(t, 7, call(t.Context(), "run -json -limit 7", toy(nil)).report(t).Entities)
	for line, want := range map[string]string{
		"run -limit 6":    `system "grow" failed in tick 4`,
		"verify -limit 6": `system "grow" failed in tick 4`,
		"run -limit 1":    "setting up toy",
	} {
		got := call(t.Context(), line, toy(nil))
		assert.Equal(t, 1, got.code, line)
		assert.Contains(t, got.stderr, want, line)
		assert.Contains(t, got.stderr, "-limit N", line)
	}
	assert.Equal(t, 2, call(t.Context(), "run -limit 0", toy(nil)).code)
}

func TestCheckpointKeepsItsLimitUntilAnotherIsGiven(t *testing.T) {
	file := filepath.Join(t.TempDir(), "run.ckpt")
	require.Zero(t, call(t.Context(), "run -set count=0 -ticks 2 -limit 3 -save "+file, toy(nil)).code)
	assert.Contains(t, call(t.Context(), "run -load "+file, toy(nil)).stderr, "may hold 3")
	assert.Equal(t, 5, call(t.Context(), "run -json -limit 5 -load "+file, toy(nil)).report(t).Entities)
}

func TestOtherPanicsInPopulateGoOn(t *testing.T) {
	m := toy(nil)
	m.Populate = func(*shoal.World, params) error { panic("a bug") }
	assert.PanicsWithValue(t, "a bug", func() { call(t.Context(), "run -limit 5", m) })
}

func TestMisplacedFlagsGetAdvice(t *testing.T) {
	for line, want := range map[string]string{
		"-ticks 3":    "as in: sim run -ticks 3",
		"run -rate 1": "takes -set name=value",
	} {
		got := call(t.Context(), line, toy(nil))
		assert.Equal(t, 2, got.code, line)
		assert.Contains(t, got.stderr, want, line)
	}
}
