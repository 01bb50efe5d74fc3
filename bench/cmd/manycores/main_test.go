package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestItProjectsEveryModelAndSaysSo(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(strings.Fields("-size large -ticks 3 -rounds 2 -workers 1,64 -jobs"), &out))
	for _, model := range []string{"wolfsheep", "flocking", "schelling", "sugarscape", "sir"} {
		assert.Regexp(t, model+`, large, 3 ticks\n.*projected.*\n +1 +1\.00 +1\.00 .*\d\n +64 +\d`, out.String())
	}
	assert.Contains(t, out.String(), "memory bandwidth")
	assert.Contains(t, out.String(), "sheep walk")
}

func TestBadFlagsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"-workers 2,x": "-workers", "-workers 0": "-workers", "-only (": "-only", "-only whales": "no model",
		"-rounds 0": "-rounds", "-ticks 1": "-ticks", "-size vast": `no size "vast"`, "flocking": "use -only",
	} {
		assert.ErrorContains(t, run(strings.Fields(args), new(strings.Builder)), want, args)
	}
}
