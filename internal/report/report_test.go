package report

import (
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A study stands for a sweep. Its zero fields mean one point, replicate and metric.
type study struct {
	params, metrics   []string
	points            [][]string
	replicates, ticks int
	value             func(run, tick, metric int) float64
	fails             func(run int) bool
}

func (s study) write(t *testing.T) (dir string) {
	if s.points == nil {
		s.points = [][]string{nil}
	}
	if s.metrics == nil {
		s.metrics = []string{"sheep"}
	}
	if s.value == nil {
		s.value = func(run, tick, metric int) float64 { return float64(run*tick+run*run%7*40+metric) / 3 }
	}
	header := []string{"run", "point", "replicate", "seed"}
	for _, name := range s.params {
		header = append(header, "param_"+name)
	}
	runs := [][]string{slices.Concat(header, []string{"status", "ticks", "digest"}, s.metrics)}
	series := [][]string{append([]string{"run", "point", "replicate", "tick"}, s.metrics...)}
	for point, values := range s.points {
		for replicate := range max(1, s.replicates) {
			run, status, cells := len(runs), "ok", []string(nil)
			numbers := []string{strconv.Itoa(run), strconv.Itoa(point + 1), strconv.Itoa(replicate + 1)}
			for tick := range s.ticks + 1 {
				cells = nil
				for metric := range s.metrics {
					cells = append(cells, fmt.Sprint(s.value(run, tick, metric)))
				}
				series = append(series, slices.Concat(numbers, []string{strconv.Itoa(tick)}, cells))
			}
			if s.fails != nil && s.fails(run) {
				status, cells = "failed: <b>no grass", make([]string, len(cells))
			}
			runs = append(runs, slices.Concat(numbers, []string{"1"}, values, []string{status, strconv.Itoa(s.ticks), "0"}, cells))
		}
	}
	dir = t.TempDir()
	for name, rows := range map[string][][]string{"runs.csv": runs, "series.csv": series} {
		var text strings.Builder
		require.NoError(t, csv.NewWriter(&text).WriteAll(rows))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text.String()), 0o600))
	}
	return dir
}

func (s study) page(t *testing.T) string {
	var page strings.Builder
	require.NoError(t, Write(&page, s.write(t), "<b>model", s.params))
	for _, bad := range []string{"%!", "M-", `="-`} {
		assert.False(t, strings.Contains(page.String(), bad), bad)
	}
	assert.NotContains(t, page.String(), "<b>")
	assert.NotContains(t, page.String(), "://")
	return page.String()
}

func grid(across, up int) (points [][]string) {
	for i := range across * up {
		points = append(points, []string{strconv.Itoa(i / up), strconv.Itoa(i % up)})
	}
	return points
}

func names(n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf("<b>name %d", i))
	}
	return all
}

func sample(points, params int) (all [][]string) {
	for i := range points {
		all = append(all, nil)
		for p := range params {
			all[i] = append(all[i], fmt.Sprint(float64((i+1)*(7919+p*p*1733)%10007)/10007))
		}
	}
	return all
}

func TestEveryShapeOfSweep(t *testing.T) {
	ab := []string{"a", "b"}
	odd := []float64{math.NaN(), math.Inf(1), -math.MaxFloat64, 5e-324, 0}
	for name, c := range map[string]struct {
		study
		charts int
		says   []string
	}{
		"one run":    {study{}, 1, []string{"1 run at 1 point", "A line is one run.", "<td>sheep<td>1<td>13.33<td>–"}},
		"no metrics": {study{metrics: []string{}, params: ab, points: grid(2, 2)}, 0, []string{"no metrics"}},
		"all failed": {study{replicates: 30, fails: func(int) bool { return true }}, 0, []string{"first 20 of 30 failed", "&lt;b&gt;no grass"}},
		"grid":       {study{params: ab, points: grid(3, 2), replicates: 3, ticks: 9}, 4, []string{"a = 2, b = 1", "by a and b", "95% interval"}},
		"long":       {study{replicates: 2, ticks: 1500}, 1, []string{"One recorded tick in 8"}},
		"sample":     {study{params: ab, points: sample(50, 2)}, 4, []string{"pooled in 4 equal ranges"}},
		"large grid": {study{params: ab, points: grid(100, 30)}, 4, []string{"1,000 dots out of 3,000 points"}},
		"texts": {study{params: []string{"<b>"}, points: slices.Collect(slices.Chunk(names(40), 1))}, 2,
			[]string{"first 32 values of &lt;b&gt;", "first 8 values of &lt;b&gt;"}},
		"decades": {study{params: ab[:1], points: [][]string{{"1"}, {"0.001"}, {"0.01"}, {"0.1"}}}, 2, []string{"0.001, 0.01, 0.1, 1", "not to scale"}},
		"wide": {study{params: names(9), metrics: names(20), points: sample(1200, 9)}, 16 * 8,
			[]string{"first 16 of 20 metrics", "first 6 of 9 varied"}},
		"odd values": {study{params: ab, points: grid(2, 2), metrics: names(5), value: func(_, _, metric int) float64 { return odd[metric] }}, 8,
			[]string{"No value can be drawn", "12 values"}},
	} {
		t.Run(name, func(t *testing.T) {
			page := c.page(t)
			assert.Equal(t, c.charts, strings.Count(page, "<svg"))
			assert.Less(t, len(page), 2<<20)
			for _, want := range c.says {
				assert.True(t, strings.Contains(page, want), want)
			}
		})
	}
}

func TestPairsOfRunsGetNoBars(t *testing.T) {
	for replicates, want := range map[int]bool{2: false, 3: true} {
		page := study{params: []string{"a", "b"}, points: grid(2, 2), replicates: replicates}.page(t)
		assert.Equal(t, want, strings.Contains(page, "Its bar"), replicates)
	}
}

func TestCellsAndCurvesAreMeansOfTheRunsThatSucceeded(t *testing.T) {
	s := study{
		params: []string{"a", "b"}, points: grid(2, 2), replicates: 3, ticks: 600,
		value: func(run, tick, _ int) float64 { return float64(run * tick) }, fails: func(run int) bool { return run == 6 },
	}
	assert.Contains(t, s.page(t), "<title>a 0, b 1: 2,700 (2 runs)</title>")
	sweep, err := readSweep(s.write(t), s.params)
	require.NoError(t, err)
	h, err := readHistory(sweep)
	require.NoError(t, err)
	require.Len(t, h.moments, 151)
	for i, m := range h.marks(1, 0) {
		assert.Equal(t, []float64{float64(4 * i), float64(18 * i)}, []float64{m.at, m.mean})
	}
}

func TestARunThatStopsBetweenRecordedTicksMakesNoSpike(t *testing.T) {
	h := &history{stride: 1, ranges: make([]extent, 1)}
	for _, run := range [][]string{{"0", "7"}, {"0", "10", "20"}, {"0", "10", "13"}} {
		for i, tick := range run {
			h.add(0, i, []string{tick, tick})
		}
	}
	require.Len(t, h.moments, 3)
	for i, m := range h.marks(0, 0) {
		assert.Equal(t, []float64{float64(10 * i), float64(10 * i)}, []float64{m.at, m.mean})
	}
}

func TestMissingAndBrokenFiles(t *testing.T) {
	dir := study{}.write(t)
	assert.ErrorContains(t, Write(io.Discard, dir, "", []string{"a"}), "no column param_a")
	_, closed := io.Pipe()
	require.NoError(t, closed.Close())
	assert.ErrorIs(t, Write(closed, dir, "", nil), io.ErrClosedPipe)

	series := filepath.Join(dir, "series.csv")
	require.NoError(t, os.WriteFile(series, []byte("run,tick,sheep\n7,0,1\n"), 0o600))
	assert.ErrorContains(t, Write(io.Discard, dir, "", nil), "series.csv has run 7")
	require.NoError(t, os.Remove(series))
	var page strings.Builder
	require.NoError(t, Write(&page, dir, "", nil))
	assert.Contains(t, page.String(), "No series was recorded.")
	assert.ErrorIs(t, Write(io.Discard, t.TempDir(), "", nil), os.ErrNotExist)
}

func labelsOf(a axis) (labels []string) {
	for _, t := range a.ticks {
		labels = append(labels, t.label)
	}
	return labels
}

func TestTicksAreRound(t *testing.T) {
	for want, e := range map[string][2]float64{
		"0 20 40 60 80 100": {0, 100}, "0.10 0.15 0.20 0.25 0.30": {0.1, 0.3}, "-1,000 0 1,000 2,000 3,000": {-1500, 3200},
		"0 5.0e6 1.0e7 1.5e7 2.0e7": {0, 2e7}, "-1.0 -0.5 0 0.5 1.0": {0, 0},
	} {
		assert.Equal(t, want, strings.Join(labelsOf(numberAxis("", extent{e[0], e[1], true}, false)), " "))
	}
	draws := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var e extent
		e.add(draws.NormFloat64() * math.Pow10(draws.IntN(260)-130))
		e.add(e.low * (1 + draws.NormFloat64()*math.Pow10(draws.IntN(20)-17)))
		labels := labelsOf(numberAxis("", e, false))
		assert.InDelta(t, 5, len(labels), 3)
		assert.Equal(t, labels, slices.Compact(slices.Clone(labels)))
	}
}

// The sum holds on every processor. It leaves out the style, which has no arithmetic.
func TestBytesArePinned(t *testing.T) {
	sum := sha256.New()
	for _, points := range [][][]string{grid(3, 2), sample(1100, 2)} {
		_, body, _ := strings.Cut(study{params: []string{"a", "b"}, points: points, replicates: 3, ticks: 3}.page(t), "<body>")
		_, _ = io.WriteString(sum, body)
	}
	assert.Equal(t, "15f276179fc29f7f", fmt.Sprintf("%.8x", sum.Sum(nil)))
}
