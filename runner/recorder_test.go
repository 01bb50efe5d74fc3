package runner_test

import (
	"context"
	"encoding/xml"
	"errors"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"math"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

// allFiles plots as SVG, since a PNG takes most of a second under the race detector.
const allFiles = " -csv a.csv -plot a.svg -gif a.gif"

// filmed is toy in a new current folder, with a picture whose colour tells the tick.
func filmed(t *testing.T, tick func(t *shoal.Task) error) runner.Model[params] {
	t.Chdir(t.TempDir())
	m := toy(tick)
	m.Metrics = func(w *shoal.World, _ params) map[string]float64 { return map[string]float64{"n": float64(w.Len())} }
	m.Draw = func(w *shoal.World, _ params, c *runner.Canvas) {
		c.View(0, 0, 8, 1)
		c.Rect(-1e30, -1e30, 2e30, 2e30, color.RGBA{R: uint8(w.Tick() >> 8), G: uint8(w.Tick()), A: 0xff})
	}
	return m
}

func contents(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func filmedTicks(t *testing.T) (ticks []int) {
	t.Helper()
	film, err := gif.DecodeAll(strings.NewReader(contents(t, "a.gif")))
	require.NoError(t, err)
	for _, frame := range film.Image {
		r, g, _, _ := frame.At(0, 0).RGBA()
		ticks = append(ticks, int(r&0xff00|g>>8))
	}
	return ticks
}

func TestEveryEndingKeepsTheRecording(t *testing.T) {
	for name, c := range map[string]struct {
		ticks string
		at    uint64
		err   error
		code  int
	}{
		"length": {ticks: " -ticks 2", at: 9}, "stop": {at: 1, err: shoal.ErrStop},
		"interrupt": {at: 1, code: 130}, "failure": {at: 2, err: errors.New("no"), code: 1},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			m := filmed(t, func(t *shoal.Task) error {
				if t.Tick() != c.at {
					return nil
				} else if c.err == nil {
					cancel()
				}
				return c.err
			})
			m.Ticks = shoal.Forever
			for _, name := range []string{"a.csv", "a.svg", "a.gif"} {
				require.NoError(t, os.WriteFile(name, []byte(strings.Repeat("old", 99)), 0o600))
			}
			got := call(ctx, "run -json"+c.ticks+allFiles, m)
			require.Equal(t, c.code, got.code, got.stderr)
			assert.Equal(t, "tick,n\n0,2\n1,3\n2,4\n", contents(t, "a.csv"))
			assert.Equal(t, []int{0, 1, 2}, filmedTicks(t))
			assert.Regexp(t, `(?s)^<\?xml.*>toy, seed 1<.*</svg>\s*$`, contents(t, "a.svg"))
			if c.code != 1 {
				assert.Equal(t, call(t.Context(), "run -json -ticks 2", toy(nil)).report(t).Digest, got.report(t).Digest)
			}
		})
	}
}

func TestAPlotAsPNG(t *testing.T) {
	m := filmed(t, nil)
	write(t, "a.png", "old")
	require.Zero(t, call(t.Context(), "run -ticks 2 -plot a.png", m).code)
	_, err := png.Decode(strings.NewReader(contents(t, "a.png")))
	require.NoError(t, err)
}

func TestAFalseStartSparesExistingFiles(t *testing.T) {
	m := filmed(t, func(*shoal.Task) error { return errors.New("no") })
	for _, name := range []string{"a.csv", "a.svg", "a.gif"} {
		require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
	}
	unpopulated, viewless := m, m
	unpopulated.Populate = func(*shoal.World, params) error { return errors.New("no room") }
	viewless.Draw = func(_ *shoal.World, _ params, c *runner.Canvas) { c.Dot(0, 0, color.White) }
	for want, m := range map[string]runner.Model[params]{"tick 0": m, "no room": unpopulated, "must call View": viewless} {
		assert.Contains(t, call(t.Context(), "run"+allFiles, m).stderr, want)
		assert.Equal(t, "oldoldold", contents(t, "a.csv")+contents(t, "a.svg")+contents(t, "a.gif"), want)
	}
	assert.Zero(t, call(t.Context(), "run -ticks 0"+allFiles, m).code)
	assert.Equal(t, "tick,n\n0,2\n", contents(t, "a.csv"))
}

func TestBadFilesFailBeforeSetUp(t *testing.T) {
	m := filmed(t, nil)
	m.Populate = func(*shoal.World, params) error { return errors.New("too late") }
	for line, want := range map[string]string{
		"-csv a.csv -gif no/a.gif": "-gif no/a.gif: its folder does not exist",
		"-csv .":                   "it is a folder",
		"-csv -json":               "want a file's name",
		"-plot a.jpg":              "ends in .png or .svg",
		"-csv a.png -plot ./a.png": "-csv and -plot both name",
	} {
		assert.Contains(t, call(t.Context(), "run "+line, m).stderr, want)
	}
	assert.Contains(t, call(t.Context(), "run -gif a.gif", toy(nil)).stderr, "toy has no Draw function")
	assert.Contains(t, call(t.Context(), "run -csv a.csv", bare(struct{}{})).stderr, "bare has no Metrics function")
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestChangedMetricsEndTheRun(t *testing.T) {
	m := filmed(t, nil)
	m.Metrics = func(w *shoal.World, _ params) map[string]float64 { return map[string]float64{"aab"[w.Tick():][:1]: 1} }
	for _, line := range []string{"run -csv a.csv", "run -plot a.svg"} {
		got := call(t.Context(), line, m)
		assert.Equal(t, 1, got.code)
		assert.Contains(t, got.stderr, `changed from ["a"] to ["b"] at tick 2`)
	}
	assert.Equal(t, "tick,a\n0,1\n1,1\n", contents(t, "a.csv"))
	assert.FileExists(t, "a.svg")
}

func TestALongRunHasFewEvenFrames(t *testing.T) {
	require.Zero(t, call(t.Context(), "run -ticks 303 -gif a.gif", filmed(t, nil)).code)
	var want []int
	for tick := 0; tick < 303; tick += 4 {
		want = append(want, tick)
	}
	assert.Equal(t, append(want, 303), filmedTicks(t))
}

func TestALongPlotOfAwkwardMetrics(t *testing.T) {
	m := filmed(t, nil)
	m.Metrics = func(w *shoal.World, _ params) map[string]float64 {
		x, spike := float64(w.Tick()), 0.0
		if x == 1235 {
			spike = 777_000
		}
		return map[string]float64{
			"<b>&$x^2$\x00": spike, "nan": math.NaN(), "gaps": 1 / math.Mod(x, 2), "flat": 1e20,
			"vast": math.Sin(x) * 1e300, "tiny": x * 5e-324, "close": 1 + x*1e-16,
		}
	}
	require.Zero(t, call(t.Context(), "run -ticks 5000 -plot a.SVG", m).code)
	var texts []string
	for d := xml.NewDecoder(strings.NewReader(contents(t, "a.SVG"))); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
	assert.Subset(t, texts, []string{"<b>&$x^2$ ", "toy, seed 1", "5000", "600000"})
	assert.NotContains(t, contents(t, "a.SVG"), "NaN")
}

func TestSecondsLeaveOutRecording(t *testing.T) {
	m := filmed(t, func(*shoal.Task) error { time.Sleep(time.Second); return nil })
	m.Metrics = func(*shoal.World, params) map[string]float64 { time.Sleep(time.Hour); return nil }
	m.Draw = func(_ *shoal.World, _ params, c *runner.Canvas) { time.Sleep(time.Hour); c.View(0, 0, 1, 1) }
	synctest.Test(t, func(t *testing.T) {
		assert.InDelta(t, 5, call(t.Context(), "run -json -workers 1 -csv a.csv -gif a.gif", m).report(t).Seconds, 1e-9)
	})
}

func TestShapesLandInTheView(t *testing.T) {
	m := filmed(t, nil)
	red, blue := color.RGBA{R: 0xff, A: 0xff}, color.RGBA{B: 0xff, A: 0xff}
	m.Draw = func(_ *shoal.World, _ params, c *runner.Canvas) {
		c.View(-4, 10, 8, 4) // 64 pixels to a unit
		c.Rect(-3, 11, 1, 2, red)
		c.Dot(0, 12, blue)
		c.Dot(math.NaN(), math.Inf(1), blue)
	}
	require.Zero(t, call(t.Context(), "run -ticks 0 -gif a.gif", m).code)
	frame, err := gif.Decode(strings.NewReader(contents(t, "a.gif")))
	require.NoError(t, err)
	empty := frame.At(0, 0)
	assert.Equal(t, []color.Color{empty, red, red, empty, blue, empty}, []color.Color{
		frame.At(63, 64), frame.At(64, 64), frame.At(127, 191), frame.At(127, 192), frame.At(256, 128), frame.At(260, 128),
	})
}

func TestVerifyCountsTheTicksOfAStoppedRun(t *testing.T) {
	m := toy(func(*shoal.Task) error { return shoal.ErrStop })
	assert.Contains(t, call(t.Context(), "verify", m).stdout, "no difference in 1 tick on")
}
