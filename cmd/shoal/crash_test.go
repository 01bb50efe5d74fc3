//go:build linux || darwin

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	fileLimit = "SHOAL_TEST_FILE_LIMIT"
	endless   = " -ticks 2000000000"
	// meadow is quick, so that a run that saves every tick spends most of its time saving.
	meadow = "wolfsheep -set size=small"
)

// A limit on the size of its files gives a child what amounts to a full disk.
func init() {
	if size, err := strconv.ParseUint(os.Getenv(fileLimit), 10, 64); err == nil {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}); err != nil {
			panic(err)
		}
	}
}

// underWay starts a child, and returns once it has changed a file.
func underWay(t *testing.T, line, file string) *exec.Cmd {
	t.Helper()
	before := contents(t, file)
	child := command(t, line)
	require.NoError(t, child.Start())
	require.Eventually(t, func() bool {
		now, err := os.ReadFile(file)
		return err == nil && string(now) != before
	}, time.Minute, time.Millisecond)
	return child
}

func drafts(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob(".*")
	require.NoError(t, err)
	return names
}

// finish resumes the run in a and a.csv, and compares it with an unbroken one.
func finish(t *testing.T) {
	t.Helper()
	ticks := fmt.Sprint(" -ticks ", strings.Count(contents(t, "a.csv"), "\n")+2)
	got := run(t, "-load a -save a -csv a.csv -workers 3"+ticks)
	assert.Positive(t, got.Resumed)
	assert.Equal(t, run(t, meadow+" -csv whole.csv -workers 1"+ticks).Digest, got.Digest)
	assert.Equal(t, contents(t, "whole.csv"), contents(t, "a.csv"))
	assert.Empty(t, drafts(t))
}

func TestKillsLoseNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	run(t, meadow+" -ticks 1 -save a -csv a.csv")
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		// Each child also proves that the checkpoint and the CSV that the last one left can be continued.
		child := underWay(t, fmt.Sprint("run -load a -save a -csv a.csv -save-every ", 1+rng.IntN(3), endless), "a")
		time.Sleep(time.Duration(rng.IntN(10_000)) * time.Microsecond)
		require.NoError(t, child.Process.Kill())
		require.EqualError(t, child.Wait(), "signal: killed")
		assert.LessOrEqual(t, len(drafts(t)), 1)
	}
	finish(t)
}

// skipIfIgnored is for tests run under nohup, whose children inherit that.
func skipIfIgnored(t *testing.T, s os.Signal) {
	t.Helper()
	if s == syscall.SIGHUP && signal.Ignored(s) {
		t.Skip("SIGHUP is ignored")
	}
}

func TestSignalsFinishTheTickAndSave(t *testing.T) {
	for signal, code := range map[os.Signal]int{syscall.SIGTERM: 143, os.Interrupt: 130, syscall.SIGHUP: 129} {
		t.Run(signal.String(), func(t *testing.T) {
			skipIfIgnored(t, signal)
			t.Chdir(t.TempDir())
			require.NoError(t, os.WriteFile("a.csv", nil, 0o600))
			child := underWay(t, "run "+meadow+" -save a -csv a.csv"+endless, "a.csv")
			require.NoError(t, child.Process.Signal(signal))
			require.EqualError(t, child.Wait(), fmt.Sprint("exit status ", code))
			last := strings.Count(contents(t, "a.csv"), "\n") - 2
			assert.Equal(t, last, run(t, fmt.Sprint("-load a -ticks ", last)).Resumed)
			finish(t)
		})
	}
}

func TestAFullDiskKeepsTheLastCheckpoint(t *testing.T) {
	t.Chdir(t.TempDir())
	run(t, meadow+" -ticks 3 -save a -csv a.csv")
	saved := contents(t, "a")
	for _, c := range []struct {
		limit       int
		flags, want string
	}{
		{len(contents(t, "a.csv")) + 3, "-csv a.csv -ticks 9", "-csv a.csv: file too large"},
		{0, "-ticks 9", "-save a: tick 9 was not saved: file too large; the file still holds what it held before"},
		{len(saved) / 2, "-csv a.csv -save-every 5" + endless, "-save a: tick 5 was not saved: file too large"},
		{0, "-ticks 9 -trace t", "-trace t: file too large"},
	} {
		t.Setenv(fileLimit, strconv.Itoa(c.limit))
		_, stderr, code := shoal(t, "run -load a -save a "+c.flags)
		assert.Equal(t, 1, code)
		assert.Contains(t, stderr, c.want)
		assert.Equal(t, saved, contents(t, "a"))
		assert.Empty(t, drafts(t))
	}
	finish(t)
}
