//go:build linux || darwin

package main

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const experiment = "sweep " + meadow + " -ticks 10 -vary regrowth=10,20 "

func sameFiles(t *testing.T, want, got string) {
	t.Helper()
	var trees [2]map[string]string
	for i, dir := range []string{want, got} {
		trees[i] = map[string]string{}
		require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				trees[i][path] = contents(t, filepath.Join(dir, path))
			}
			return err
		}))
	}
	require.Contains(t, trees[0], "runs.csv")
	assert.Equal(t, trees[0], trees[1])
}

func TestAKilledSweepEndsWithTheSameFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	const line = experiment + "-replicates 15 -every 5 -agents -out "
	start := time.Now()
	require.NoError(t, command(t, line+"whole -workers 1").Run())
	rng, patience, killed := rand.New(rand.NewPCG(1, 2)), time.Since(start)/10, 0
	for ; ; killed++ {
		child := command(t, line+"a -workers 3")
		require.NoError(t, child.Start())
		signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM}[rng.IntN(3)]
		blow := time.AfterFunc(time.Duration(float64(patience)*rng.Float64()), func() { _ = child.Process.Signal(signal) })
		err := child.Wait()
		if blow.Stop(); err == nil {
			break
		}
		require.Contains(t, []int{-1, 143}, child.ProcessState.ExitCode())
		patience += patience / 5
	}
	assert.Positive(t, killed)
	sameFiles(t, "whole", "a")
}

func TestASweepGoesOnAfterAFullDisk(t *testing.T) {
	t.Chdir(t.TempDir())
	const line = experiment + "-ticks 30 -replicates 20 -out "
	require.NoError(t, command(t, line+"whole").Run())
	// The manifest fails, then the journal twice, and then a table.
	journal := len(contents(t, "whole/journal"))
	for _, room := range []int{100, journal / 3, journal - 1, journal} {
		child := command(t, line+"a")
		child.Env = append(child.Env, fileLimit+"="+strconv.Itoa(room))
		said, err := child.CombinedOutput()
		require.EqualError(t, err, "exit status 1")
		assert.Contains(t, string(said), "file too large")
	}
	said, err := command(t, line+"a").Output()
	require.NoError(t, err)
	assert.Contains(t, string(said), "40 runs, 0 of them new")
	sameFiles(t, "whole", "a")
}
