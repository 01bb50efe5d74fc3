package runner_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/memory"
	"github.com/shoal-ecs/shoal/runner"
)

// counted is toy with a metric that depends on the seed. It calls begin with the number of each run that it starts.
func counted(runs *atomic.Int64, begin func(n int64)) runner.Model[params] {
	m := toy(nil)
	populate := m.Populate
	m.Populate = func(w *shoal.World, p params) error {
		if n := runs.Add(1); begin != nil {
			begin(n)
		}
		return populate(w, p)
	}
	m.Metrics = func(w *shoal.World, p params) map[string]float64 {
		rng := w.Rand("noise")
		return map[string]float64{"size": float64(w.Len()), "noise": p.Rate * rng.Float64()}
	}
	return m
}

func sweep(t *testing.T, line string, m runner.Runnable) {
	t.Helper()
	got := call(t.Context(), "sweep "+line, m)
	require.Zero(t, got.code, got.stderr)
}

// tree returns every file in a folder, the hidden ones too.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[path] = contents(t, filepath.Join(dir, path))
		}
		return err
	}))
	return files
}

// columns reads a CSV file.
func columns(t *testing.T, path string) map[string][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(contents(t, path))).ReadAll()
	require.NoError(t, err)
	table := map[string][]string{}
	for i, name := range rows[0] {
		require.NotContains(t, table, name)
		table[name] = nil
		for _, row := range rows[1:] {
			table[name] = append(table[name], row[i])
		}
	}
	return table
}

// repeat checks each row of a sweep against the run command.
func repeat(t *testing.T, dir, flags string, m runner.Runnable) {
	t.Helper()
	runs := columns(t, dir+"/runs.csv")
	require.NotEmpty(t, runs["digest"])
	for i, digest := range runs["digest"] {
		line := flags + " -seed " + runs["seed"][i]
		for column, cells := range runs {
			if name, ok := strings.CutPrefix(column, "param_"); ok {
				line += " -set " + name + "=" + cells[i]
			}
		}
		assert.Equal(t, digest, call(t.Context(), "run -json "+line, m).report(t).Digest, line)
	}
}

func TestSweepWritesItsTables(t *testing.T) {
	t.Chdir(t.TempDir())
	sweep(t, "-out a -vary size=small,Big -vary rate=0.1:0.2:0.1 -replicates 2 -every 2", toy(nil))
	assert.True(t, strings.HasPrefix(contents(t, "a/runs.csv"), "run,point,replicate,seed,param_size,param_count,param_rate,param_drift,"+
		"param_debt,param_label,param_loud,status,ticks,digest,millions,rate\n1,1,1,72379705433980,small,2,0.1,0,0,,false,ok,5,"))
	runs := columns(t, "a/runs.csv")
	assert.Equal(t, strings.Fields("2 2 2 2 50 50 50 50"), runs["param_count"])
	assert.Equal(t, strings.Fields(strings.Repeat("72379705433980 246340808023751 ", 4)), runs["seed"])
	assert.True(t, strings.HasPrefix(contents(t, "a/series.csv"), "run,point,replicate,tick,millions,rate\n"+
		"1,1,1,0,2000000,0.1\n1,1,1,2,4000000,0.1\n1,1,1,4,6000000,0.1\n1,1,1,5,7000000,0.1\n2,1,2,0,"))
	assert.True(t, strings.HasSuffix(contents(t, "a/summary.csv"), "\n4,big,50,0.2,0,0,,false,rate,2,0.2,0,0.2,0.2\n"))
	repeat(t, "a", "", toy(nil))
}

func TestAGrownSweepRunsOnlyWhatIsNew(t *testing.T) {
	t.Chdir(t.TempDir())
	var runs atomic.Int64
	m := counted(&runs, nil)
	const larger = " -agents -vary count=1:3:1 -vary rate=1,0.5,1 -replicates 3"
	sweep(t, "-out a -agents -vary count=3,2 -replicates 2 -workers 1", m)
	sweep(t, "-out a -workers 3"+larger, m)
	sweep(t, "-out a"+larger, m)
	assert.EqualValues(t, 3*2*3, runs.Load(), "a repeated point runs once")
	sweep(t, "-out b -workers 40"+larger, m)
	assert.Equal(t, tree(t, "b"), tree(t, "a"))
	assert.Len(t, columns(t, "a/runs.csv")["run"], 27)

	file := "a/" + columns(t, "a/runs.csv")["agents"][4]
	assert.True(t, strings.HasSuffix(contents(t, file), "PAR1"))
	require.NoError(t, os.Remove(file))
	runs.Store(0)
	sweep(t, "-out a"+larger, m)
	assert.EqualValues(t, 1, runs.Load())
	assert.Equal(t, tree(t, "b"), tree(t, "a"))
}

func TestAnInterruptedSweepGoesOn(t *testing.T) {
	t.Chdir(t.TempDir())
	var runs atomic.Int64
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := counted(&runs, func(n int64) {
		if n == 4 {
			refuseSweep(t, 1, "in use by another sweep", "sweep -out a", toy(nil))
			cancel()
		}
	})
	s := runner.Sweep{Out: "a", Replicates: 6, Workers: 1, Seed: 1}
	err := s.Run(ctx, m)
	require.ErrorIs(t, err, context.Canceled)
	assert.EqualError(t, err, "interrupted with 3 runs to go; the tables hold the finished ones, and the same command goes on")
	assert.Len(t, columns(t, "a/runs.csv")["run"], 3)
	require.NoError(t, s.Run(t.Context(), m))
	assert.EqualValues(t, 7, runs.Load())
	sweep(t, "-out b -replicates 6", m)
	assert.Equal(t, tree(t, "b"), tree(t, "a"))
}

func TestADamagedJournalCostsOnlyItsRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	var runs atomic.Int64
	m := counted(&runs, nil)
	sweep(t, "-out a -replicates 5", m)
	whole := tree(t, "a")
	journal := whole["journal"]
	for damaged, lost := range map[string]int{
		journal[:len(journal)-1]: 1, journal[:3]: 5, journal + strings.Repeat("\x00", 100): 0, journal[:40] + "?" + journal[41:]: 1,
	} {
		write(t, "a/journal", damaged)
		runs.Store(0)
		sweep(t, "-out a -replicates 5", m)
		assert.EqualValues(t, lost, runs.Load())
		assert.Equal(t, whole, tree(t, "a"))
	}
}

func refuseSweep(t *testing.T, code int, want, line string, m runner.Runnable) {
	t.Helper()
	got := call(t.Context(), line, m)
	assert.Equal(t, code, got.code, line)
	assert.Contains(t, got.stderr, want, line)
}

func TestOtherFoldersAreLeftAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	const line = "sweep -out a -vary count=1,2 -replicates 2 "
	require.Zero(t, call(t.Context(), line, toy(nil)).code)
	require.NoError(t, os.CopyFS("newer", os.DirFS("a")))
	write(t, "newer/manifest.json", strings.Replace(contents(t, "a/manifest.json"), `"version": 1`, `"version": 2`, 1))
	require.NoError(t, os.Mkdir("site", 0o777))
	write(t, "site/manifest.json", `{"name": "an app"}`)
	before := tree(t, ".")
	for flags, want := range map[string]string{
		"-seed 2": "its -seed is 1, not 2", "-ticks 6": "its -ticks is 5", "-every 2": "its -every is 1", "-agents": "its -agents is false",
		"-replicates 1": "can only grow", "-set rate=3": "lacks its point 1 (count=1 rate=0.5", "-part 1/2": "the whole sweep, not part 1/2",
		"-out .": "not a sweep's", "-out site": "not a sweep's", "-out newer": "has format 2", "-out a/runs.csv": "-out a/runs.csv: ",
	} {
		refuseSweep(t, 1, want, line+flags, toy(nil))
	}
	rebuilt := runner.Sweep{Out: "a", Seed: 1, Version: "v2"}.Run(t.Context(), toy(nil))
	assert.ErrorContains(t, rebuilt, "its build of the program is")
	assert.ErrorContains(t, rebuilt, "not v2; repeat that sweep's command with the program that began it")
	assert.Equal(t, before, tree(t, "."))
}

func TestABadDesignRunsNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	m := toy(nil)
	m.Memory = func(p params) (_, _, _ int64) { return 0, 0, int64(p.Count/100) << 61 }
	for flags, want := range map[string]string{
		"-vary count=99:101:1": `"101" for parameter count`, "-vary size=vast": "unknown size", "-vary count=1 -set count=2": "both set and varied",
		"-vary count=1,2 -replicates 6e6": "has 12000000 runs", "-part 0/2": "from 1 to N", "-part 3/2": "from 1 to N", "-set label=\xff": "not UTF-8",
	} {
		refuseSweep(t, 2, want, "sweep -out a "+flags, m)
	}
	refuseSweep(t, 2, "add -out DIR", "sweep", m)
	if memory.Available().Bytes < 1<<61 {
		refuseSweep(t, 1, "of memory", "sweep -out a -vary count=1,100,2", m)
	}
	assert.NoDirExists(t, "a")
}

func TestFailuresAreRows(t *testing.T) {
	t.Chdir(t.TempDir())
	m := toy(nil)
	m.Populate = nil
	m.Define = func(_ *shoal.World, s *shoal.Schedule, p params) {
		if p.Count == 1 {
			panic(fmt.Sprintf("at %p", &p))
		}
		s.Add("act", func(sys *shoal.System) {
			sys.Once(at(2, func() error {
				if p.Count == 2 {
					panic("boom")
				}
				return map[int]error{3: errors.New("two\nlines"), 4: shoal.ErrStop}[p.Count]
			}))
		})
	}
	for range 2 {
		refuseSweep(t, 1, "3 of 5", "sweep -out a -vary count=1:5:1", m)
	}
	runs := columns(t, "a/runs.csv")
	const system = `failed: shoal: system "act" failed in tick 2: `
	assert.Equal(t, []string{"failed: panic: at 0x…", system + "panic: boom", system + "two lines", "ok", "ok"}, runs["status"])
	assert.Equal(t, strings.Fields("0 2 2 3 5"), runs["ticks"])
	assert.Equal(t, []string{"", "", "", "0.5", "0.5"}, runs["rate"])
	assert.Equal(t, strings.Fields("0 0 0 0 0 0 1 1 1 1"), columns(t, "a/summary.csv")["n"])
	assert.ErrorIs(t, runner.Sweep{Out: "b", Set: []string{"count=2"}}.Run(t.Context(), m), runner.ErrFailedRuns)
}

func TestAwkwardNamesAndText(t *testing.T) {
	t.Chdir(t.TempDir())
	m := toy(nil)
	m.Metrics = func(w *shoal.World, p params) map[string]float64 {
		metrics := map[string]float64{"seed": 1, "metric_seed": 2, "param_rate": 3, "=x": 4, "'=x": 5, "": math.Inf(1)}
		if p.Loud && w.Tick() > 0 {
			metrics["late"] = 7
		}
		return metrics
	}
	sweep(t, `-out a -ticks 1 -vary loud=false,true -set label==1+"1",2 -set drift=-1`, m)
	runs := columns(t, "a/runs.csv")
	for column, want := range map[string]string{
		"metric_seed": "1", "metric_metric_seed": "2", "metric_param_rate": "3", "'=x": "4", "metric_'=x": "5", "metric_": "Inf",
		"late": "NaN", "param_label": `'=1+"1",2`, "param_drift": "-1",
	} {
		assert.Equal(t, want, runs[column][0], column)
	}
	assert.Equal(t, strings.Fields("NaN NaN NaN 7"), columns(t, "a/series.csv")["late"])

	sweep(t, "-out b", bare(struct{}{}))
	assert.Equal(t, []string{"ok"}, columns(t, "b/runs.csv")["status"])
}

func TestPartsMergeIntoTheWholeSweep(t *testing.T) {
	t.Chdir(t.TempDir())
	var runs atomic.Int64
	m := counted(&runs, nil)
	const design = " -agents -vary count=1,2,1,3 -replicates 3"
	for part := 1; part <= 3; part++ {
		sweep(t, fmt.Sprintf("-out p%d -part %[1]d/3 %s -replicates 2", part, design), m)
		sweep(t, fmt.Sprintf("-out p%d -part %[1]d/3 %s", part, design), m)
	}
	assert.EqualValues(t, 9, runs.Load())
	sweep(t, "-out whole"+design, m)
	sweep(t, "-out other -part 3/3 -seed 2"+design, m)
	require.NoError(t, os.CopyFS("begun", os.DirFS("p2")))
	write(t, "begun/journal", "")

	refuseSweep(t, 1, "part 2/3 in begun is unfinished (missing runs: 3, 4, 11)", "merge -out a p1 begun", m)
	refuseSweep(t, 1, "part 3/3 was not given (missing runs: ", "merge -out a p1 p2", m)
	refuseSweep(t, 1, "another sweep than p1: its -seed is 2, not 1", "merge -out a p1 p2 other", m)
	refuseSweep(t, 1, "p4 holds no sweep", "merge -out a p1 p4", m)
	refuseSweep(t, 1, "holds part 1/3", "merge -out p1 p1 p2 p3", m)
	assert.NoDirExists(t, "a")
	refuseSweep(t, 0, "", "merge -out a p3 p1 p2 p1", bare(struct{}{}))
	assert.Equal(t, tree(t, "whole"), tree(t, "a"))
}

func TestResultsThatDisagreeAreNotMerged(t *testing.T) {
	t.Chdir(t.TempDir())
	m, calls := toy(nil), 0.0
	m.Metrics = func(*shoal.World, params) map[string]float64 { calls++; return map[string]float64{"calls": calls} }
	sweep(t, "-out a", m)
	sweep(t, "-out b", m)
	refuseSweep(t, 1, "run 1 gave two different results", "merge -out c a b", m)
}

func TestSweepBranchesFromACheckpoint(t *testing.T) {
	t.Chdir(t.TempDir())
	m := walk(nil)
	define := m.Define
	m.Define = func(w *shoal.World, s *shoal.Schedule, p params) {
		define(w, s, p)
		shoal.NewGrid[uint8](w, "field", shoal.Lattice{Width: 2 - p.Debt, Height: 2})
	}
	require.Zero(t, call(t.Context(), "run -ticks 3 -seed 9 -set size=big -save start", m).code)
	sweep(t, "-out a -from start -ticks 6 -every 2 -vary rate=1,2 -replicates 2", m)
	repeat(t, "a", "-from start -ticks 6", m)
	assert.Equal(t, strings.Fields("3 4 6 3"), columns(t, "a/series.csv")["tick"][:4])
	refuseSweep(t, 2, "does not fit debt=-1", "sweep -out b -from start -ticks 6 -vary debt=0,-1", m)
	assert.NoDirExists(t, "b")
	require.NoError(t, os.Rename("start", "a.r"))
	m.Complete = func(*shoal.World, params) error { return errors.New("a.rate is wrong") }
	refuseSweep(t, 1, ": a.rate is wrong", "sweep -out c -from a.r -ticks 6", m)
	refuseSweep(t, 1, "another starting point", "sweep -out a -ticks 6", m)
}

func TestSweepWarnsOfBranchesThatMayNotDiffer(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "-save end", walk(nil))
	refuseSweep(t, 0, "the checkpoint is at tick 8, where walk ends", "sweep -out a -from end", walk(nil))
	refuseSweep(t, 0, "other values of count; what only Populate reads", "sweep -out b -from end -ticks 9 -vary count=2,3,4", walk(nil))
	assert.Empty(t, call(t.Context(), "sweep -out c -from end -ticks 9 -replicates 2", walk(nil)).stderr)
}

func TestInputFilesArePartOfTheSweep(t *testing.T) {
	t.Chdir(t.TempDir())
	type input struct {
		Map string `param:"map" file:"true"`
	}
	m := bare(input{})
	m.Populate = func(_ *shoal.World, p input) error {
		if p.Map == "moving" {
			return os.WriteFile(p.Map, []byte("longer"), 0o666)
		}
		return nil
	}
	write(t, "north", "1")
	write(t, "moving", "1")
	sweep(t, "-out a -vary map=north,", m)
	refuseSweep(t, 1, "map=south", "sweep -out a -vary map=north,,south", m)
	write(t, "north", "2")
	refuseSweep(t, 1, "the input file north had other contents", "sweep -out a -vary map=north,", m)
	refuseSweep(t, 1, "the input file moving changed", "sweep -out b -set map=moving", m)
}

func TestRunsShareCoresAndMemory(t *testing.T) {
	t.Chdir(t.TempDir())
	var started, running atomic.Int64
	together := make(chan struct{})
	sweep(t, "-out a -replicates 3 -workers 3", counted(&started, func(n int64) {
		if n == 3 {
			close(together)
		}
		<-together
	}))

	m := toy(nil)
	m.Memory = func(params) (_, _, _ int64) { return 0, 0, memory.Available().Bytes / 3 }
	m.Metrics = func(w *shoal.World, _ params) map[string]float64 {
		if w.Tick() == 0 {
			assert.EqualValues(t, 1, running.Add(1))
		} else if w.Tick() == 5 {
			running.Add(-1)
		}
		return nil
	}
	sweep(t, "-out b -replicates 20 -workers 4", m)
}

func TestNewMakesTheWorldOfRun(t *testing.T) {
	m := toy(nil)
	w, s, err := m.New(m.Sizes["big"], 4, 2)
	require.NoError(t, err)
	require.NoError(t, s.Run(t.Context(), m.Ticks))
	digest, err := w.Digest()
	require.NoError(t, err)
	assert.Equal(t, call(t.Context(), "run -json -seed 4 -set size=big", m).report(t).Digest, fmt.Sprintf("%016x", digest))
	_, _, err = m.New(params{Count: 101}, 1, 0)
	assert.ErrorContains(t, err, "parameter count")
}
