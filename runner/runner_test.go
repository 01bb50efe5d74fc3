package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

type params struct {
	Count  int     `param:"count" min:"0" max:"100" help:"entities at the start"`
	Rate   float64 `param:"rate" min:"0"`
	Drift  float64 `param:"drift"`
	Debt   int     `param:"debt" max:"0"`
	Label  string  `param:"label"`
	Loud   bool    `param:"loud"`
	hidden int
}

// toy starts with Count entities and spawns one more in each tick, after calling tick.
func toy(tick func(t *shoal.Task) error) runner.Model[params] {
	small := params{Count: 2, Rate: 0.5, hidden: 7}
	return runner.Model[params]{
		Name: "toy", About: "a toy", Ticks: 5, Defaults: small,
		Sizes: map[string]params{"small": small, "big": {Count: 50, Rate: 2}},
		Define: func(w *shoal.World, s *shoal.Schedule, _ params) {
			shoal.NewComponent[uint64](w)
			s.Add("grow", func(sys *shoal.System) {
				sys.Once(func(t *shoal.Task) error {
					t.Spawn()
					if tick == nil {
						return nil
					}
					return tick(t)
				})
			})
		},
		Populate: func(w *shoal.World, p params) error {
			rng := w.Rand("populate")
			for range p.Count {
				shoal.NewComponent[uint64](w).Spawn(w, rng.Uint64())
			}
			return nil
		},
		Metrics: func(w *shoal.World, p params) map[string]float64 {
			return map[string]float64{"rate": p.Rate, "millions": 1e6 * float64(w.Len())}
		},
	}
}

func bare[P any](defaults P) runner.Model[P] {
	return runner.Model[P]{Name: "bare", Defaults: defaults, Define: func(*shoal.World, *shoal.Schedule, P) {}}
}

type outcome struct {
	code           int
	stdout, stderr string
}

func call(ctx context.Context, line string, models ...runner.Runnable) outcome {
	var stdout, stderr strings.Builder
	code := runner.Run(ctx, strings.Fields("bin/sim "+line), &stdout, &stderr, models...)
	return outcome{code, stdout.String(), stderr.String()}
}

type report struct {
	Model, Digest            string
	Seed                     uint64
	Ticks, Workers, Entities int
	Seconds                  float64
	Metrics                  map[string]float64
}

func (o outcome) report(t *testing.T) (r report) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &r), o.stderr)
	return r
}

func TestJSONDescribesTheFinalWorld(t *testing.T) {
	m := toy(nil)
	w := shoal.NewWorld(shoal.Seed(9))
	s := shoal.NewSchedule(w)
	m.Define(w, s, m.Defaults)
	require.NoError(t, m.Populate(w, m.Defaults))
	require.NoError(t, s.Run(t.Context(), 4))
	digest, err := w.Digest()
	require.NoError(t, err)

	got := call(t.Context(), "run toy -seed 9 -ticks 4 -workers 3 -json", m)
	assert.Zero(t, got.code)
	assert.Empty(t, got.stderr, "only a terminal gets progress")
	assert.JSONEq(t, fmt.Sprintf(`{"model": "toy", "seed": 9, "ticks": 4, "workers": 3, "entities": 6,
		"seconds": %v, "digest": "%016x", "metrics": {"rate": 0.5, "millions": 6000000}}`,
		got.report(t).Seconds, digest), got.stdout)
}

func TestDefaultsAndZeroTicks(t *testing.T) {
	r := call(t.Context(), "run -json", toy(nil)).report(t)
	assert.Equal(t, []int{1, 5, runtime.GOMAXPROCS(0), 7}, []int{int(r.Seed), r.Ticks, r.Workers, r.Entities})
	r = call(t.Context(), "run -json -ticks 0 -workers 0", toy(nil)).report(t)
	assert.Equal(t, []int{0, runtime.GOMAXPROCS(0), 2}, []int{r.Ticks, r.Workers, r.Entities})
}

func TestSecondsCoverTheTicksAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := toy(func(*shoal.Task) error { time.Sleep(time.Second); return nil })
		m.Populate = func(*shoal.World, params) error { time.Sleep(time.Hour); return nil }
		m.Metrics = func(*shoal.World, params) map[string]float64 { time.Sleep(time.Hour); return nil }
		assert.InDelta(t, 5, call(t.Context(), "run -json -workers 1", m).report(t).Seconds, 1e-9)
	})
}

func TestMetricsAlwaysMakeValidJSON(t *testing.T) {
	m := bare(struct{}{})
	assert.Contains(t, call(t.Context(), "run -json", m).stdout, `"metrics":{}`)
	m.Metrics = func(*shoal.World, struct{}) map[string]float64 {
		return map[string]float64{"a": math.NaN(), "b": math.Inf(1), "c": math.Inf(-1), "d": 1.5}
	}
	assert.Contains(t, call(t.Context(), "run -json", m).stdout, `"metrics":{"a":null,"b":null,"c":null,"d":1.5}`)
}

func TestSummary(t *testing.T) {
	assert.Regexp(t, `^toy, seed 1: 5 ticks in \d+\.\d{3} s on 1 worker
  entities  7
  millions  7000000
  rate      0\.5
  digest    [0-9a-f]{16}
$`, call(t.Context(), "run toy -workers 1", toy(nil)).stdout)
}

func TestSettings(t *testing.T) {
	for line, want := range map[string]params{
		"toy":                               {Count: 2, Rate: 0.5, hidden: 7},
		"toy -set size=big":                 {Count: 50, Rate: 2},
		"toy -set size=big -set count=100":  {Count: 100, Rate: 2},
		"-set count=0 toy -set size=big":    {Count: 0, Rate: 2},
		"-set count=1 --set=count=010 toy":  {Count: 10, Rate: 0.5, hidden: 7},
		"toy -set label=a=b -set loud=true": {Count: 2, Rate: 0.5, Label: "a=b", Loud: true, hidden: 7},
		"toy -set drift=-1e3 -set debt=-4":  {Count: 2, Rate: 0.5, Drift: -1000, Debt: -4, hidden: 7},
		"toy -set size=big -set size=small": {Count: 2, Rate: 0.5, hidden: 7},
	} {
		t.Run(line, func(t *testing.T) {
			var got params
			m := toy(nil)
			m.Populate = func(_ *shoal.World, p params) error { got = p; return nil }
			require.Empty(t, call(t.Context(), "run "+line, bare(struct{}{}), m).stderr)
			assert.Equal(t, want, got)
			assert.Equal(t, toy(nil).Sizes, m.Sizes)
		})
	}
}

func TestSizeIsAPlainParameterWithoutSizes(t *testing.T) {
	type sized struct {
		Size int `param:"size"`
	}
	m := bare(sized{})
	m.Metrics = func(_ *shoal.World, p sized) map[string]float64 { return map[string]float64{"size": float64(p.Size)} }
	assert.Contains(t, call(t.Context(), "run -json -set size=3", m).stdout, `"size":3`)

	m.Sizes = map[string]sized{"one": {1}}
	assert.Contains(t, call(t.Context(), "list", m).stderr, `"size" is taken by Sizes`)
}

func TestBadCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"walk":                        `unknown command "walk"; choose from: list, run, verify, plan, watch, sweep, merge, work, help`,
		"run":                         `no model given; choose from: toy, bare`,
		"run tyo":                     `unknown model "tyo"; choose from: toy, bare`,
		"list tyo":                    `unknown model "tyo"; choose from: toy, bare`,
		"run toy bare":                `unexpected argument "bare"`,
		"sweep toy -agents a.parquet": `in a sweep -agents takes no file`,
		"run toy size=big":            `write -set size=big`,
		"run toy -tick 1":             `unknown flag "-tick"; choose from: -agents, -check, -cpuprofile, -csv, -every, -follow, -from, -gif, -json, -limit, -load, -plot, -save, -save-every, -seed, -set, -stats, -ticks, -trace, -workers`,
		"run toy -ticks":              `needs an argument: -ticks`,
		"run toy -ticks -1":           `-ticks: want a whole number, 0 or more`,
		"run toy -seed -1":            `-seed: want a whole number from 0 to 18446744073709551615`,
		"run toy -workers -1":         `-workers: want a whole number from 1 to 4096`,
		"run toy -workers 4097":       `-workers: want a whole number from 1 to 4096`,
		"run toy -set count":          `want name=value`,
		"run toy -set hidden=1":       `unknown parameter "hidden"; choose from: size, count, rate, drift, debt, label, loud`,
		"run bare -set size=big":      `unknown parameter "size"; bare has none`,
		"run toy -set size=vast":      `unknown size "vast"; choose from: big, small`,
		"run toy -set count=101":      `"101" for parameter count: want a whole number from 0 to 100`,
		"run toy -set count=-1":       `from 0 to 100`,
		"run toy -set count=1.5":      `from 0 to 100`,
		"run toy -set count=":         `from 0 to 100`,
		"run toy -set debt=1":         `want a whole number, 0 or less`,
		"run toy -set rate=-0.1":      `want a finite number, 0 or more`,
		"run toy -set rate=NaN":       `want a finite number`,
		"run toy -set drift=-Inf":     `want a finite number`,
		"run toy -set drift=1e999":    `want a finite number`,
		"run toy -set loud=yes -json": `want true or false`,
	} {
		t.Run(line, func(t *testing.T) {
			got := call(t.Context(), line, toy(nil), bare(struct{}{}))
			assert.Equal(t, 2, got.code)
			assert.Empty(t, got.stdout)
			assert.Regexp(t, "^sim: .*\n$", got.stderr)
			assert.Contains(t, got.stderr, want)
		})
	}
}

func TestUsage(t *testing.T) {
	none := call(t.Context(), "", toy(nil))
	assert.Equal(t, 2, none.code)
	assert.Contains(t, none.stderr, "sim run [MODEL] [-seed N]")
	assert.Contains(t, none.stderr, "Models: toy")
	for _, line := range []string{"-h", "--help", "help", "run -h", "run toy -h", "list -h"} {
		assert.Equal(t, outcome{stdout: none.stderr}, call(t.Context(), line, toy(nil)), line)
	}
}

func TestList(t *testing.T) {
	all := call(t.Context(), "list", toy(nil), bare(struct{}{}))
	assert.Zero(t, all.code)
	for _, line := range []string{
		`toy: a toy \(5 ticks\)`,
		`size +small +big, small .*`,
		`count +2 +a whole number from 0 to 100 +entities at the start`,
		`label +"" +any text`,
		`size +count +rate +drift +debt +label +loud`,
		`big +50 +2 +0 +0 +false`,
		`bare \(0 ticks\)`,
	} {
		assert.Regexp(t, `(?m)^ *`+line+` *$`, all.stdout)
	}
	assert.Equal(t, "bare (0 ticks)\n", call(t.Context(), "list bare", toy(nil), bare(struct{}{})).stdout)
}

func TestInterruptReportsTheTicksCompleted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := toy(func(t *shoal.Task) error {
		if t.Tick() == 2 {
			cancel()
		}
		return nil
	})
	m.Ticks = shoal.Forever
	got := call(ctx, "run -json", m)
	assert.Equal(t, 130, got.code)
	assert.Equal(t, "sim: interrupted after 3 ticks\n", got.stderr)
	assert.Equal(t, 3, got.report(t).Ticks)
	assert.Equal(t, call(t.Context(), "run -json -ticks 3", toy(nil)).report(t).Digest, got.report(t).Digest)
}

func TestFailuresPrintNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	assert.Equal(t, outcome{code: 1, stderr: "sim: shoal: system \"grow\" failed in tick 0: context canceled\n"},
		call(ctx, "run -json", toy(func(*shoal.Task) error { cancel(); return ctx.Err() })))

	m := toy(nil)
	m.Populate = func(*shoal.World, params) error { return errors.New("no room") }
	assert.Equal(t, outcome{code: 1, stderr: "sim: setting up toy: no room\n"}, call(t.Context(), "run", m))
}

func TestOutputThatCannotBeWrittenIsAFailure(t *testing.T) {
	_, closed := io.Pipe()
	require.NoError(t, closed.Close())
	var stderr strings.Builder
	assert.Equal(t, 1, runner.Run(t.Context(), []string{"sim", "run"}, closed, &stderr, toy(nil)))
	assert.Contains(t, stderr.String(), "writing the output")
}

func TestBadModels(t *testing.T) {
	type (
		slice struct {
			A []int `param:"a"`
		}
		private struct {
			a int `param:"a"`
		}
		twice struct {
			A, B int `param:"a"`
		}
		misnamed struct {
			A int `param:"a=b"`
		}
		badBound struct {
			A int `param:"a" min:"0.5"`
		}
		crossed struct {
			A int `param:"a" min:"2" max:"1"`
		}
		boundedText struct {
			A string `param:"a" max:"1"`
		}
	)
	badSize := toy(nil)
	badSize.Sizes["big"] = params{Rate: math.NaN()}
	for want, models := range map[string][]runner.Runnable{
		"has no models":                      nil,
		"two models are named toy":           {toy(nil), toy(nil)},
		"needs a Name":                       {runner.Model[params]{}},
		"has no Define":                      {runner.Model[params]{Name: "x"}},
		"use a struct":                       {bare(0)},
		"field A has type []int":             {bare(slice{})},
		"must be exported":                   {bare(private{a: 1})},
		"two parameters are named a":         {bare(twice{})},
		`parameter name "a=b"`:               {bare(misnamed{})},
		`has min "0.5"; give a whole number`: {bare(badBound{})},
		"has min 2 above max 1":              {bare(crossed{})},
		"min and max are for numbers":        {bare(boundedText{})},
		`in Defaults, invalid value "101"`:   {bare(params{Count: 101})},
		`in size big, invalid value "NaN"`:   {badSize},
	} {
		got := call(t.Context(), "list", models...)
		assert.Equal(t, 1, got.code, want)
		assert.Contains(t, got.stderr, want)
	}
}
