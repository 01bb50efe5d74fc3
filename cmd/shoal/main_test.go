package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const asCommand = "SHOAL_TEST_AS_COMMAND"

// TestMain lets the test binary stand in for the command, which saves building it.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	m.Run()
}

func command(t *testing.T, line string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, strings.Fields(line)...)
	cmd.Args[0], cmd.Env = "shoal", append(os.Environ(), asCommand+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func shoal(t *testing.T, line string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs strings.Builder
	cmd := command(t, line)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); err != nil {
		require.ErrorAs(t, err, new(*exec.ExitError))
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func TestList(t *testing.T) {
	stdout, stderr, code := shoal(t, "list")
	require.Zero(t, code, stderr)
	assert.Regexp(t, `wolfsheep: .*\(100 ticks\)`, stdout)
	assert.Regexp(t, `size +large `, stdout)
	assert.Regexp(t, `huge +2582 +2582 +666667 +333333 +10 +0.4 +0.2`, stdout)
}

func TestRun(t *testing.T) {
	stdout, stderr, code := shoal(t, "run wolfsheep -set wolves=7 -set size=small -ticks 0 -json")
	require.Zero(t, code, stderr)
	assert.Empty(t, stderr)
	var got struct {
		Entities int
		Metrics  struct{ Sheep, Wolves int }
	}
	require.NoError(t, json.Unmarshal([]byte(stdout), &got))
	assert.Equal(t, []int{67, 60, 7}, []int{got.Entities, got.Metrics.Sheep, got.Metrics.Wolves})
}

func TestBadInput(t *testing.T) {
	stdout, stderr, code := shoal(t, "run wolfsheep -set size=vast")
	assert.Equal(t, 2, code)
	assert.Empty(t, stdout)
	assert.Equal(t, "shoal: unknown size \"vast\"; choose from: huge, large, small\n", stderr)
}

func TestVerify(t *testing.T) {
	stdout, stderr, code := shoal(t, "verify wolfsheep -set size=small -ticks 10 -check")
	require.Zero(t, code, stderr)
	assert.Equal(t, "wolfsheep, seed 1: no difference in 10 ticks on 1, 2, 3 and 8 workers\n", stdout)
}
