package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

// TestMain lets the test binary stand in for the command as its own child.
func TestMain(m *testing.M) {
	if os.Getenv(peakVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestPeaksComeFromChildren(t *testing.T) {
	f, err := comparePeaks("large", 2)
	require.NoError(t, err)
	assert.Regexp(t, `^[1-9]\d* MB over [1-9]\d* MB$`, f.detail)
	assert.ErrorContains(t, reportPeak("vast 1", io.Discard), "unset it")
}

func TestSweepRowsCheckTheirResults(t *testing.T) {
	for _, measure := range []func() (figure, error){
		func() (figure, error) { return sweepSpeedup(2, 2, 1) },
		func() (figure, error) { return sweepCost(2, 100, 1) },
		func() (figure, error) { return sweepGrowth("points", 2, 20, 1) },
	} {
		f, err := measure()
		require.NoError(t, err)
		assert.Positive(t, f.value)
	}
}

func TestAMatchChecksItsResult(t *testing.T) {
	m := match{work.Models()[1], "small", 2, 2, 3, 2}
	f, err := m.play(2)
	require.NoError(t, err)
	assert.Contains(t, f.detail, "for 6 ticks")

	working := m.model.Shoal
	m.model.Shoal = func(size string, seed uint64, workers int) (work.Simulation, error) {
		sim, err := working(size, seed, workers)
		sim.Run = func(int) error { return nil }
		return sim, err
	}
	_, err = m.play(2)
	assert.ErrorContains(t, err, "alignment")
}

func TestOnlyPicksRows(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run([]string{"-only", "plain/ref/n=1k"}, &out))
	assert.Regexp(t, `^go.*\n\nShoal's time.*\n  plain/ref/n=1k/workers=1 .* ns over .* ns\n$`, out.String())
}

func TestBadCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"-only (":                 "-only: error parsing",
		"-only speedup/wolfsheep": "needs -huge",
		"-huge-rounds 0":          "1 or more",
		"-rounds 3":               "11 or more",
		"-plot a.gif":             ".png or .svg",
		"churn":                   "use -only",
	} {
		assert.ErrorContains(t, run(strings.Fields(line), io.Discard), want, line)
	}
}

func TestStatistics(t *testing.T) {
	assert.Equal(t, figure{value: 3, spread: "[2.00, 4.00]"}, summarise([]float64{90, 2, 4, 1, 3}))
	assert.InDelta(t, 10, serialShare(1/(0.1+0.9/4), 4), 1e-9)
	assert.Equal(t, []float64{100, 0}, []float64{serialShare(0.9, 2), serialShare(2.1, 2)})
}

func TestPlotFormatFollowsTheName(t *testing.T) {
	for name, mark := range map[string]string{"a.png": "\x89PNG", "a.svg": ">churn<"} {
		file := filepath.Join(t.TempDir(), name)
		require.NoError(t, draw(file, "a machine", []speedup{{"churn", 2, 1.8}, {"churn", 3, 2.5}}))
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Contains(t, string(data), mark)
	}
}
