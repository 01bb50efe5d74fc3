package runner_test

import (
	"errors"
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

// A site has a parameter for Derive to set, and other fields that do not equal themselves under == or reflect.DeepEqual.
type site struct {
	Side  int `param:"side" max:"100"`
	Shape shoal.Lattice
	cells []float64
	rule  any
	gaps  [2]float64
}

func siteModel(derive func(*site)) runner.Model[site] {
	m := bare(site{rule: math.Abs, gaps: [2]float64{math.NaN()}})
	m.Derive = func(p site) (site, error) { derive(&p); return p, nil }
	return m
}

func TestPlanDerivesTheParameters(t *testing.T) {
	m := siteModel(func(p *site) { p.Side = 4 })
	m.Define = func(w *shoal.World, s *shoal.Schedule, p site) {
		heat := shoal.NewGrid[int](w, "heat", shoal.Lattice{Width: p.Side, Height: p.Side})
		s.Add("cool", func(sys *shoal.System) { heat.Update(sys, func(*shoal.Task, int, []int) error { return nil }) })
	}
	assert.Contains(t, call(t.Context(), "plan", m).stdout, `"cool"`)
	m.Derive = func(p site) (site, error) { return p, errors.New("no map") }
	assert.Equal(t, outcome{code: 1, stderr: "sim: setting up bare: no map\n"}, call(t.Context(), "plan", m))
}

func TestRunSaysWhichSettingsDeriveReplaced(t *testing.T) {
	m := siteModel(func(p *site) { p.Side = 4 })
	assert.Equal(t, "sim: bare derives side from its other parameters, so this run has side=4 and not 5\n", call(t.Context(), "run -set side=5", m).stderr)
	assert.Empty(t, call(t.Context(), "run -set side=4", m).stderr)
	assert.Empty(t, call(t.Context(), "run", m).stderr)
}

func TestSaveRefusesWhatLoadWouldNotDeriveAgain(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a")
	for want, derive := range map[string]func(*site){
		"sets the field Shape, which is not a parameter": func(p *site) { p.Shape.Width = 4 },
		"sets the field cells":                           func(p *site) { p.cells = []float64{1} },
		"sets the field rule":                            func(p *site) { p.rule = math.Floor },
		"sets the field gaps":                            func(p *site) { p.gaps[1] = 1 },
		`invalid value "101" for parameter side`:         func(p *site) { p.Side = 101 },
	} {
		assert.Zero(t, call(t.Context(), "run", siteModel(derive)).code, want)
		got := call(t.Context(), "run -save "+file, siteModel(derive))
		assert.Equal(t, 1, got.code, want)
		assert.Contains(t, got.stderr, want)
		assert.NoFileExists(t, file)
	}

	m := siteModel(func(p *site) { p.Side = 100 })
	m.Metrics = func(_ *shoal.World, p site) map[string]float64 { return map[string]float64{"side": float64(p.Side)} }
	require.Empty(t, call(t.Context(), "run -save "+file, m).stderr)
	assert.Equal(t, map[string]float64{"side": 100}, call(t.Context(), "run -json -load "+file, m).report(t).Metrics)
}
