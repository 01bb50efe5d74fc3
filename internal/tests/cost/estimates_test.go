// These models are large and have one worker, so the race detector would only make them slow.

//go:build !race

package cost_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/flocking"
	"github.com/shoal-ecs/shoal/examples/life"
	"github.com/shoal-ecs/shoal/examples/lj"
	"github.com/shoal-ecs/shoal/examples/schelling"
	"github.com/shoal-ecs/shoal/examples/sir"
	"github.com/shoal-ecs/shoal/examples/sugarscape"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/runner"
)

// checkEstimate compares with the live heap, which a real peak always exceeds.
func checkEstimate[P any](t *testing.T, m runner.Model[P], p P) {
	t.Helper()
	_, populated, running := m.Memory(p)
	before, w := fixture.LiveHeap(), shoal.NewWorld()
	s := shoal.NewSchedule(w, shoal.Workers(1))
	compare := func(stage string, estimate int64) {
		ratio := float64(estimate) / float64(fixture.LiveHeap()-before)
		assert.True(t, ratio > 0.5 && ratio < 1.25, "%s %v, %s: the estimate is %.2f of the heap; update the model's Memory", m.Name, p, stage, ratio)
	}
	m.Define(w, s, p)
	require.NoError(t, m.Populate(w, p))
	compare("populated", populated)
	require.NoError(t, s.Run(t.Context(), 1))
	compare("running", running)
	runtime.KeepAlive(s)
}

func TestMemoryEstimatesFollowTheHeap(t *testing.T) {
	if runtime.GOARCH == "386" || runtime.GOARCH == "arm" {
		t.Skip("the estimates are for 64-bit cells")
	}
	blocks := filepath.Join(t.TempDir(), "blocks.rle")
	require.NoError(t, os.WriteFile(blocks, []byte(strings.Repeat(strings.Repeat(strings.Repeat("2ob", 150)+"$", 2)+"$", 150)), 0o600))
	checkEstimate(t, life.Model, life.Params{Pattern: blocks})
	checkEstimate(t, lj.Model, lj.Params{Cells: 18})
	checkEstimate(t, flocking.Model, flocking.Params{Birds: 100_000, Width: 5000, Height: 5000, Sight: 15})
	checkEstimate(t, schelling.Model, schelling.Params{Width: 600, Height: 600, Agents: 150_000, Radius: 1, Threshold: 1})
	checkEstimate(t, sir.Model, sir.Params{Nodes: 50_000, Degree: 10, Infected: 10})
	checkEstimate(t, sugarscape.Model, sugarscape.Params{Width: 800, Height: 800, Agents: 100_000, Vision: 6})
	checkEstimate(t, wolfsheep.Model, wolfsheep.Params{Width: 800, Height: 800, Sheep: 200_000, Wolves: 100_000, Regrowth: 10, SheepBirth: 0.4, WolfBirth: 0.2})
}
