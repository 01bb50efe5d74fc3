package folder

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/internal/sweep/design"
)

func open(t *testing.T, dir string) *Folder {
	t.Helper()
	p, err := NewPlan(Manifest{
		Common: Common{Model: "toy", Build: "a build", Seed: 1, Ticks: 1, Every: 1, Agents: true}, Replicates: 2,
		Params: []Param{{Name: "rate"}}, Design: design.Design{{{Name: "rate", Values: []string{"0.5"}}}},
	})
	require.NoError(t, err)
	f, err := Open(dir, p)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, f.Close()) })
	return f
}

func stream(t *testing.T, agents string) *bytes.Buffer {
	t.Helper()
	var data bytes.Buffer
	r := NewRecorder(&data)
	_, err := r.Write([]byte(agents))
	require.NoError(t, errors.Join(err, r.Sample(0, map[string]float64{"n": 1}), r.Succeed(1, 0xabc, map[string]float64{"n": 2.5})))
	return &data
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func TestOnlyWholeAndAgreeingResultsAreKept(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir)
	run, _ := f.Next()
	whole := stream(t, "first").Bytes()
	for size := range whole {
		require.Error(t, f.Done(run.Key, bytes.NewReader(whole[:size])), size)
	}
	assert.ErrorIs(t, f.Done(run.Key, io.MultiReader(stream(t, "first"), iotest.ErrReader(os.ErrClosed))), os.ErrClosed)
	assert.ErrorContains(t, f.Done("../"+run.Key, stream(t, "first")), "not a run of this sweep")
	assert.Equal(t, 2, f.Left())

	// A late result replaces the verdict that its workers died, and never the other way round.
	require.NoError(t, f.Abandon(run.Key, "died"))
	require.NoError(t, f.Done(run.Key, stream(t, "first")))
	require.NoError(t, f.Abandon(run.Key, "died"))
	require.NoError(t, f.Done(run.Key, stream(t, "first")))
	assert.ErrorContains(t, f.Done(run.Key, stream(t, "other")), "two different results")
	tally, err := f.Finish()
	require.NoError(t, err)
	assert.Equal(t, Tally{Runs: 1}, tally)
	files, err := filepath.Glob(filepath.Join(dir, "agents", "*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	assert.Equal(t, "first", read(t, files[0]))
}

// The folder in testdata stands for users' stored sweeps. Never regenerate it.
func TestFormat1GoesOn(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	f := open(t, dir)
	assert.Zero(t, f.Left())
	_, err := f.Finish()
	require.NoError(t, err)
	assert.Regexp(t, `\n1,1,1,72379705433980,0.5,agents/\w{32}-1.parquet,ok,1,0000000000000abc,2.5\n2,1,2,246340808023751,0.5,,failed: died,0,,\n$`,
		read(t, dir, "runs.csv"))
	assert.Equal(t, "run,point,replicate,tick,n\n1,1,1,0,1\n", read(t, dir, "series.csv"))
}
