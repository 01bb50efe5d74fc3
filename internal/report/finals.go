package report

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/shoal-ecs/shoal/internal/stats"
)

// finals are the metrics at the runs' ends, by point and by parameter. They belong to one goroutine.
type finals struct {
	all     []stats.Running // by metric, as are the innermost slices below
	ranges  []extent
	undrawn int64
	dots    []dot               // all points, or a sample
	byLevel [][][]stats.Running // by varied parameter and level
	heat    *heat               // nil unless two parameters vary
}

// A dot is a point of the design.
type dot struct {
	row     []string // of its first run, up to the status
	metrics []stats.Running
}

// addAll adds a run's cells to the metrics and any ranges, and counts those that cannot be drawn.
func addAll(metrics []stats.Running, cells []string, ranges []extent) (undrawn int64) {
	for i := range metrics {
		v := value(cells[i])
		if metrics[i].Add(v); math.IsNaN(v) {
			undrawn++
		} else if ranges != nil {
			ranges[i].add(v)
		}
	}
	return undrawn
}

func explainUndrawn(n int64) []string {
	if n == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Left out as NaN, infinite or beyond %g: %s.", largest, count(n, "value"))}
}

func newTable(rows, metrics int) [][]stats.Running {
	return slices.Collect(slices.Chunk(make([]stats.Running, rows*metrics), metrics))
}

func readFinals(s *sweep) (*finals, error) {
	n := len(s.metrics)
	if n == 0 {
		return nil, nil
	}
	f := &finals{all: make([]stats.Running, n), ranges: make([]extent, n), heat: newHeat(s)}
	for _, p := range s.varied {
		f.byLevel = append(f.byLevel, newTable(len(p.levels), n))
	}
	// Every nth point of a grid could miss whole values, so the sample is drawn, with a fixed seed.
	draws, remaining := rand.NewPCG(1, 1), s.points
	var point []stats.Running
	return f, s.eachRun(nil, func(row []string, newPoint bool) {
		if newPoint {
			if point = nil; draws.Uint64()%uint64(remaining) < uint64(maxDots-len(f.dots)) {
				point = make([]stats.Running, n)
				f.dots = append(f.dots, dot{slices.Clone(row[:s.status]), point})
			}
			remaining--
		}
		if !s.succeeded(row) {
			return
		}
		cells := s.metricCells(row)
		f.undrawn += addAll(f.all, cells, f.ranges)
		addAll(point, cells, nil)
		for i, p := range s.varied {
			if level := slices.Index(p.levels, row[p.column]); level >= 0 {
				addAll(f.byLevel[i][level], cells, nil)
			}
		}
		if f.heat != nil {
			addAll(f.heat.cell(row), cells, nil)
		}
	})
}

func markOf(at float64, runs *stats.Running, interval bool) mark {
	m := mark{at, runs.Mean(), math.NaN(), math.NaN()}
	if interval {
		m.low, m.high = runs.Interval()
	}
	return m
}

func extentOf(curves ...[]mark) (e extent) {
	for _, m := range slices.Concat(curves...) {
		if hasMean(m) {
			e.add(m.mean)
			e.add(m.low)
			e.add(m.high)
		}
	}
	return e
}

func (p *page) finals(s *sweep, f *finals) {
	for i := range s.varied {
		p.against(s, f, i)
	}
	if len(s.varied) > 0 {
		return
	}
	p.section("At the end", append([]string{"These are the metrics of each run's last tick."}, explainUndrawn(f.undrawn)...)...)
	p.printf("<div class=\"table\"><table class=\"numbers\">\n<tr><th>Metric<th>Runs<th>Mean<th>SD<th>95%% from<th>to<th>Least<th>Most\n")
	for i, runs := range f.all {
		low, high := runs.Interval()
		least, most := f.ranges[i].low, f.ranges[i].high
		if runs.N() == 0 {
			least, most = math.NaN(), math.NaN()
		}
		p.printf("<tr><td>%s", s.metrics[i])
		for _, v := range []float64{float64(runs.N()), runs.Mean(), runs.SD(), low, high, least, most} {
			p.printf("<td>%s", short(v))
		}
		p.printf("\n")
	}
	p.printf("</table></div>\n")
}

// A view is how the points are drawn against one parameter. It is immutable.
type view struct {
	*param
	colours *classes // of the only other parameter, if it has few values
	joined  bool     // whether the points of a colour are a curve
	means   bool     // whether the mean of each value is drawn over the points
	bars    bool
}

func newView(s *sweep, varied int) view {
	v := view{param: s.varied[varied]}
	if other := s.varied[max(0, 1-varied)%len(s.varied)]; s.allVaried == 2 && other.repeats() && len(other.levels) <= maxCurves {
		v.colours = new(other.classes(maxCurves, 0))
	}
	apart := s.allVaried == 1 || v.colours != nil
	v.joined = apart && !v.text && (v.chosen() || v.repeats())
	v.means = !apart && v.repeats()
	// The interval of two runs is 13 times as wide as they are apart, and would flatten the means.
	v.bars = s.runs > 2*s.points && (apart && s.points <= maxLevels*maxCurves || s.points <= 2*maxLevels && !v.means)
	return v
}

func (v view) explain(s *sweep, f *finals) []string {
	sentences := []string{"A dot is the mean of a point's runs at their last tick."}
	if s.runs == s.points {
		sentences[0] = "A dot is one run at its last tick."
	}
	if v.bars {
		sentences = append(sentences, "Its bar is that mean's 95% interval.")
	}
	if v.means {
		sentences = append(sentences, "A large dot is the mean of all runs with that value.")
	}
	if len(f.dots) < s.points {
		sentences = append(sentences, fmt.Sprintf("A random sample of %s out of %s is drawn.", count(len(f.dots), "dot"), count(s.points, "point")))
	}
	if v.ranked() && !v.text {
		sentences = append(sentences, "The values stand at equal steps, not to scale.")
	}
	return slices.Concat(sentences, v.leftOut(maxLevels), explainUndrawn(f.undrawn))
}

// curves returns the marks of each colour, from left to right.
func (v view) curves(f *finals, metric int) [][]mark {
	curves := make([][]mark, maxCurves)
	for _, d := range f.dots {
		m, colour := markOf(v.place(d.row[v.column]), &d.metrics[metric], v.bars), 0
		if v.colours != nil {
			colour = v.colours.of(d.row)
		}
		if v.colours != nil && v.text { // side by side, so that no bar hides another
			n := len(v.colours.names)
			m.at += float64(2*colour+1-n) / float64(4*n)
		}
		curves[colour] = append(curves[colour], m)
	}
	for _, marks := range curves {
		slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.at, b.at) })
	}
	return curves
}

func (p *page) against(s *sweep, f *finals, varied int) {
	v := newView(s, varied)
	p.section("At the end, by "+v.name, v.explain(s, f)...)
	if v.colours != nil {
		p.legend(v.colours.legend())
	}
	size := ""
	if v.means || len(f.dots) > 2*maxLevels {
		size = " small"
	}
	p.charts(s.metrics, func(metric int) {
		curves := v.curves(f, metric)
		var means []mark
		for i, level := range v.levels {
			if v.means {
				means = append(means, markOf(v.place(level), &f.byLevel[varied][i][metric], false))
			}
		}
		p.plot(s.metrics[metric], v.axis(), extentOf(append(curves, means)...), func(c chart) {
			for i, marks := range curves {
				if len(marks) == 0 {
					continue
				}
				if v.joined {
					c.line(colour(i), marks)
				}
				if v.bars {
					c.whiskers(colour(i), marks)
				}
				c.dots(colour(i)+size, marks)
			}
			if !v.text {
				c.line(colour(1), means)
			}
			if v.means {
				c.dots(colour(1), means)
			}
		})
	})
}
