package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/runner"
)

// inProcess runs a command line that must work, more quickly than a child would.
func inProcess(t *testing.T, line string) string {
	t.Helper()
	var out, errs strings.Builder
	require.Zero(t, runner.Run(t.Context(), strings.Fields("shoal "+line), &out, &errs, models...), "%s: %s", line, &errs)
	return out.String()
}

type state struct {
	Ticks, Resumed int
	Digest         string
}

func run(t *testing.T, line string) (s state) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(inProcess(t, "run -json "+line)), &s))
	return s
}

func contents(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func TestEveryModelResumesExactly(t *testing.T) {
	settings := map[string]string{
		"wolfsheep": "", "flocking": "", "schelling": "-set size=small", "lj": "-set cells=4", "life": "", "sugarscape": "",
		"sir": "-set size=small -set rewire=0.3",
	}
	names := regexp.MustCompile(`(?m)^(\w+): `).FindAllStringSubmatch(inProcess(t, "list"), -1)
	require.Len(t, names, len(models))
	for _, match := range names {
		t.Run(match[1], func(t *testing.T) {
			t.Chdir(t.TempDir())
			start := match[1] + " -seed 7 " + settings[match[1]]
			want := run(t, start+" -ticks 12 -workers 1 -csv whole.csv")
			run(t, start+" -ticks 0 -workers 2 -csv parts.csv -save a")
			run(t, "-load a -ticks 5 -workers 3 -csv parts.csv -save a -save-every 2")
			got := run(t, "-load a -ticks 12 -workers 8 -csv parts.csv")
			assert.Equal(t, state{12, 5, want.Digest}, got)
			assert.Equal(t, contents(t, "whole.csv"), contents(t, "parts.csv"))
		})
	}
}

func TestSugarscapeResumesWithoutItsLandscape(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("land.csv", []byte("0,1,2,3\n4,5,4,3\n2,9,1,0\n"), 0o600))
	const start = "sugarscape -set landscape=land.csv -set agents=5"
	want := run(t, start+" -ticks 9")
	run(t, start+" -ticks 4 -save a")
	require.NoError(t, os.Remove("land.csv"))
	assert.Equal(t, want.Digest, run(t, start+" -ticks 9 -load a").Digest)
	assert.Equal(t, want.Digest, run(t, "-from a -ticks 9").Digest)
}

func TestLifeResumesWithoutItsPatternFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("glider.cells", []byte(".O.\n..O\nOOO\n"), 0o600))
	want := run(t, "life -set pattern=glider.cells -ticks 9")
	run(t, "life -set pattern=glider.cells -ticks 4 -save a")
	require.NoError(t, os.Remove("glider.cells"))
	assert.Equal(t, want.Digest, run(t, "life -set pattern=glider.cells -ticks 9 -load a").Digest)
}
