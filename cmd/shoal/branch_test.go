package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/runner"
)

func TestBranchesDifferAndResumeExactly(t *testing.T) {
	t.Chdir(t.TempDir())
	run(t, "wolfsheep -seed 7 -ticks 5 -save a")
	digests := map[string]bool{}
	for _, flags := range []string{"", "-seed 1", "-seed 2", "-seed 2 -set sheep-birth=0.5"} {
		want := run(t, "-from a -ticks 12 -workers 1 "+flags)
		run(t, "-from a -ticks 8 -workers 3 -save b "+flags)
		assert.Equal(t, want.Digest, run(t, "-load b -ticks 12").Digest, flags)
		digests[want.Digest] = true
	}
	assert.Len(t, digests, 4)
	assert.Contains(t, digests, run(t, "wolfsheep -seed 7 -ticks 12").Digest)
}

func TestABranchNamesTheParameterThatDoesNotFit(t *testing.T) {
	t.Chdir(t.TempDir())
	run(t, "wolfsheep -ticks 1 -save a")
	for flags, want := range map[string]string{
		"-set regrowth=3 -set width=7": `does not fit width=7 \(was \d+\); leave`,
		"-set height=7 -set width=7":   `does not fit width=7 \(was \d+\), height=7 `,
		"-set regrowth=3 -set sheep=7": `cannot have sheep=7 \(was \d+\); leave`,
	} {
		var out, errs strings.Builder
		assert.Equal(t, 2, runner.Run(t.Context(), strings.Fields("shoal run -from a "+flags), &out, &errs, models...))
		assert.Regexp(t, want, errs.String())
	}
}

func TestNoBundledSystemIsUnused(t *testing.T) {
	for _, model := range []string{"wolfsheep", "flocking", "schelling", "lj -set cells=4", "life", "sir -set size=small", "sugarscape"} {
		assert.NotContains(t, inProcess(t, "run -ticks 2 "+model), "never", model)
	}
}
