package runner_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestCheckNamesPartsThatDefineDidNotRegister(t *testing.T) {
	m, shape := bare(params{}), shoal.Lattice{Width: 2, Height: 2}
	m.Define = func(w *shoal.World, _ *shoal.Schedule, _ params) { shoal.NewGrid[int](w, "walls", shape) }
	m.Populate = func(w *shoal.World, _ params) error {
		shoal.NewGrid[int](w, "walls", shape)
		shoal.NewGrid[int](w, "wall", shape)
		shoal.NewResource[int](w) // has no name to misspell
		return nil
	}
	m.Metrics = func(w *shoal.World, _ params) map[string]float64 {
		return map[string]float64{"wait": shoal.NewSummary(w, "wait").Value().Mean()}
	}
	assert.Empty(t, call(t.Context(), "run", m).stderr)
	got := call(t.Context(), "run -check", m)
	assert.Zero(t, got.code)
	assert.Regexp(t, `^sim: check: the model uses the grid wall, which Define did not register.*\nsim: check: the model uses the \w+ wait, .*\n$`, got.stderr)
}

func TestWorldLoadRecognisesACheckpoint(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a")
	require.Zero(t, call(t.Context(), "run -save "+name, toy(nil)).code)
	file, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.ErrorContains(t, shoal.NewWorld().Load(bytes.NewReader(file)), "a checkpoint that -save wrote; open it with -load or -from")
}
