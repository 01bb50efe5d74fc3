package report

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strconv"

	"github.com/shoal-ecs/shoal/internal/stats"
)

// A history is series.csv as a few curves for each metric. It belongs to one goroutine.
type history struct {
	labels   []string // of the curves
	pooled   *classes // how points share curves; nil if each has its own
	moments  []moment
	stride   int // a moment is kept for every so many rows of a run
	ranges   []extent
	undrawn  int64
	replicas bool // whether any curve has several runs
}

// A moment is one tick of all runs.
type moment struct {
	tick   float64
	curves [maxCurves][]stats.Running // by metric
}

func readHistory(s *sweep) (*history, error) {
	h := &history{stride: 1, ranges: make([]extent, len(s.metrics))}
	if s.points > maxCurves && len(s.varied) > 0 {
		h.pooled = new(s.varied[0].classes(maxCurves, 5))
		h.labels = h.pooled.legend()
	}
	next, stop := iter.Pull2(rows(s.dir, "series.csv"))
	defer stop()
	header, err, ok := next()
	if !ok || errors.Is(err, fs.ErrNotExist) {
		return h, nil
	} else if err != nil {
		return nil, err
	}
	tick := slices.Index(header, "tick")
	if tick < 0 || len(header) != tick+1+s.allMetrics {
		return nil, errors.New("series.csv does not have the metrics of runs.csv")
	}
	// The two files have the runs in one order, so they are read side by side.
	row, err, _ := next()
	curve := 0
	runsErr := s.eachRun(nil, func(run []string, newPoint bool) {
		if h.pooled != nil {
			curve = h.pooled.of(run)
		} else if newPoint && s.points <= maxCurves {
			curve, h.labels = len(h.labels), append(h.labels, s.describe(run))
		}
		for i := 0; row != nil && row[0] == run[0]; i++ {
			if curve >= 0 && s.succeeded(run) {
				h.add(curve, i, row[tick:])
			}
			row, err, _ = next()
		}
	})
	if err == nil && runsErr == nil && row != nil {
		err = fmt.Errorf("series.csv has run %s, which runs.csv lacks or has elsewhere", row[0])
	}
	return h, errors.Join(err, runsErr)
}

// add takes in a run's ith row, from its tick on.
func (h *history) add(curve, i int, cells []string) {
	if i == h.stride*maxMoments {
		for kept := range maxMoments / 2 {
			h.moments[kept] = h.moments[2*kept]
		}
		h.moments, h.stride = h.moments[:maxMoments/2], 2*h.stride
	}
	if i%h.stride != 0 {
		return
	}
	tick := value(cells[0])
	if i/h.stride == len(h.moments) {
		h.moments = append(h.moments, moment{tick: tick})
	}
	// Runs have the same ticks, but for the last row of one that stopped between two of them.
	m := &h.moments[i/h.stride]
	if tick < m.tick {
		return
	} else if tick > m.tick {
		*m = moment{tick: tick}
	}
	if m.curves[curve] == nil {
		m.curves[curve] = make([]stats.Running, len(h.ranges))
	} else {
		h.replicas = true
	}
	h.undrawn += addAll(m.curves[curve], cells[1:], h.ranges)
}

func (h *history) marks(curve, metric int) (marks []mark) {
	for _, m := range h.moments {
		if m.curves[curve] == nil {
			continue
		}
		runs := &m.curves[curve][metric]
		mark := markOf(m.tick, runs, h.pooled == nil)
		if h.pooled != nil {
			mark.low, mark.high = mark.mean-runs.SD(), mark.mean+runs.SD()
		}
		// The interval of two or three runs would flatten the lines. A NaN stays.
		mark.low, mark.high = max(mark.low, h.ranges[metric].low), min(mark.high, h.ranges[metric].high)
		marks = append(marks, mark)
	}
	return marks
}

func (h *history) explain(s *sweep) (sentences []string) {
	switch {
	case !h.replicas:
		sentences = append(sentences, "A line is one run.")
	case h.pooled != nil:
		sentences = append(sentences, fmt.Sprintf("The %s are pooled by %s.", count(s.points, "point"), h.pooled.name),
			"A line is the mean of the runs, and its band is one standard deviation either way, cut to the range of all runs.")
	default:
		sentences = append(sentences, "A line is the mean of a point's runs, and its band is that mean's 95% interval, cut to the range of all runs.")
	}
	if h.pooled != nil {
		sentences = append(sentences, h.pooled.leftOut(len(h.labels))...)
	}
	if s.ticks.low < s.ticks.high {
		sentences = append(sentences, "A run counts only until it ends.")
	}
	if h.stride > 1 {
		sentences = append(sentences, fmt.Sprintf("One recorded tick in %d is drawn.", h.stride))
	}
	return append(sentences, explainUndrawn(h.undrawn)...)
}

func (p *page) history(s *sweep, h *history) {
	if len(h.moments) == 0 {
		p.section("Over time", "No series was recorded.")
		return
	}
	p.section("Over time", h.explain(s)...)
	p.legend(h.labels)
	across := numberAxis("tick", extent{h.moments[0].tick, h.moments[len(h.moments)-1].tick, true}, true)
	p.charts(s.metrics, func(metric int) {
		var curves [][]mark
		for curve := range max(1, len(h.labels)) {
			curves = append(curves, h.marks(curve, metric))
		}
		p.plot(s.metrics[metric], across, extentOf(curves...), func(c chart) {
			for i, marks := range curves {
				c.band(colour(i), marks)
			}
			for i, marks := range curves {
				c.line(colour(i), marks)
			}
		})
	})
}

func colour(i int) string { return "c" + strconv.Itoa(i) }
