package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A param is the values that a parameter takes. It is not changed after its sort.
type param struct {
	name   string
	column int
	levels []string // the first distinct values
	more   bool     // whether there are others
	text   bool     // whether any is no number
	extent
	points int
}

func (p *param) add(cell string) {
	p.points++
	v := value(cell)
	p.extent.add(v)
	p.text = p.text || math.IsNaN(v)
	if slices.Contains(p.levels, cell) {
		return
	}
	if p.more = len(p.levels) == maxLevels; !p.more {
		p.levels = append(p.levels, strings.Clone(cell))
	}
}

// sort orders numbers. Texts keep the design's order.
func (p *param) sort() {
	if p.text = p.text || p.low == p.high; !p.text {
		slices.SortStableFunc(p.levels, func(a, b string) int { return cmp.Compare(value(a), value(b)) })
	}
}

// repeats reports whether points share their values, as in a grid and not in a sample.
func (p *param) repeats() bool { return p.text || !p.more && p.points >= 2*len(p.levels) }

// gaps returns the extent of the steps between its numbers.
func (p *param) gaps() (gaps extent) {
	for i := 1; i < len(p.levels); i++ {
		gaps.add(value(p.levels[i]) - value(p.levels[i-1]))
	}
	return gaps
}

// chosen reports whether its numbers look typed in, being short or evenly spaced, and not drawn at random.
func (p *param) chosen() bool {
	gaps := p.gaps()
	long := slices.ContainsFunc(p.levels, func(level string) bool { return len(level) > 10 })
	return !p.text && !p.more && (!long && len(p.levels) <= 12 || gaps.high < 1.01*gaps.low)
}

// ranked reports whether its values stand at equal steps on an axis: texts, and
// numbers such as 0.001, 0.01, 0.1 and 1, which would crowd together.
func (p *param) ranked() bool { return p.text || p.chosen() && 50*p.gaps().low < p.high-p.low }

// place returns where a cell stands on the parameter's axis, or NaN for one of too many texts.
func (p *param) place(cell string) float64 {
	if !p.ranked() {
		return value(cell)
	}
	if i := slices.Index(p.levels, cell); i >= 0 {
		return float64(i)
	}
	return math.NaN()
}

func (p *param) axis() axis {
	if p.ranked() {
		return rankedAxis(p.name, p.labels())
	}
	whole := !slices.ContainsFunc(p.levels, func(level string) bool { return strings.ContainsAny(level, ".e") })
	a := numberAxis(p.name, p.padded(), whole)
	if p.chosen() && len(p.levels) <= 7 && 8*p.gaps().low >= p.high-p.low {
		a.ticks = nil
		for _, level := range p.levels {
			a.ticks = append(a.ticks, tick{value(level), p.label(level)})
		}
	}
	return a
}

func (p *param) label(cell string) string {
	if !p.text && len(cell) > 10 && strings.Contains(cell, ".") {
		return short(value(cell))
	}
	return cmp.Or(clip(plain(cell), 40), `""`)
}

func (p *param) labels() (labels []string) {
	for _, level := range p.levels {
		labels = append(labels, p.label(level))
	}
	return labels
}

// plain drops the apostrophe that keeps a spreadsheet from taking a cell for a formula.
func plain(cell string) string {
	if len(cell) > 1 && cell[0] == '\'' && strings.ContainsAny(cell[1:2], "=+-@") {
		return cell[1:]
	}
	return cell
}

func (p *param) summary() string {
	switch {
	case p.text && p.more:
		return strings.Join(p.labels(), ", ") + " and more"
	case p.more:
		return fmt.Sprintf("from %s to %s", short(p.low), short(p.high))
	case !p.text && len(p.levels) > 12:
		return fmt.Sprintf("%d values from %s to %s", len(p.levels), short(p.low), short(p.high))
	}
	return strings.Join(p.labels(), ", ")
}

// leftOut has a sentence if the parameter has more texts than are shown.
func (p *param) leftOut(shown int) []string {
	if !p.text || !p.more && len(p.levels) <= shown {
		return nil
	}
	return []string{fmt.Sprintf("Only the first %d values of %s are shown.", shown, p.name)}
}

// classes sorts a parameter's values into a few: its levels, or equal ranges. It is immutable.
type classes struct {
	*param
	names  []string
	ranges bool
}

// classes keeps up to so many levels apart, and else makes so many ranges.
func (p *param) classes(levels, ranges int) classes {
	if p.text || (p.repeats() || p.chosen()) && len(p.levels) <= levels {
		return classes{p, p.labels()[:min(levels, len(p.levels))], false}
	}
	c := classes{param: p, ranges: true}
	edge := func(i int) string { return short(p.low + (p.high-p.low)*float64(i)/float64(ranges)) }
	for i := range ranges {
		c.names = append(c.names, edge(i)+" to "+edge(i+1))
	}
	return c
}

// of returns the class of a row, or -1.
func (c classes) of(row []string) int {
	if c.ranges {
		return min(len(c.names)-1, int((value(row[c.column])-c.low)/(c.high-c.low)*float64(len(c.names))))
	}
	return slices.Index(c.levels[:len(c.names)], row[c.column])
}

func (c classes) legend() (labels []string) {
	for _, name := range c.names {
		if !c.ranges {
			name = "= " + name
		}
		labels = append(labels, c.name+" "+name)
	}
	return labels
}
