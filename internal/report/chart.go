package report

import (
	"math"
	"slices"
)

// A chart's units are about half a pixel, so that whole numbers are fine enough.
const (
	chartWidth  = 760
	plotHeight  = 380
	letterWidth = 14 // generous, since the font is the reader's
	lineHeight  = 30
)

// A chart is an SVG image being written. It belongs to one goroutine.
type chart struct {
	*page
	across, up               axis
	left, right, top, bottom int
}

// chart begins an image with its axes, leaving so much room above them.
func (p *page) chart(name string, across, up axis, top int) chart {
	c := chart{p, across, up, 20 + letterWidth*up.letters(), chartWidth - 36, top, top + plotHeight}
	if up.title != "" {
		c.left += lineHeight + 6
	}
	// Labels that do not fit side by side are slanted if they are long, and thinned out.
	count, width, below := len(across.ticks), letterWidth*(across.letters()+1), lineHeight
	slanted := count*width > c.right-c.left+width/2 && across.letters() > 5
	if slanted {
		width, below = lineHeight+10, width*3/4+10
		c.left = max(c.left, below-30)
	}
	height := c.bottom + below + lineHeight + 22
	p.printf(`<svg viewBox="0 0 %d %d" role="img" aria-label="%s by %s">`, chartWidth, height, name, across.title)
	for i, t := range up.ticks {
		if i%(1+len(up.ticks)*lineHeight/(plotHeight+lineHeight)) == 0 {
			p.printf(`<path class="grid" d="M%d %dH%d"/><text class="end" x="%d" y="%d">%s</text>`,
				c.left, c.y(t.at), c.right, c.left-12, c.y(t.at)+8, t.label)
		}
	}
	for i, t := range across.ticks {
		if i%(1+(count-1)*width/(c.right-c.left)) != 0 {
			continue
		}
		p.printf(`<path class="axis" d="M%d %dv8"/>`, c.x(t.at), c.bottom)
		if slanted {
			p.printf(`<text class="end" transform="translate(%d %d)rotate(-45)">%s</text>`, c.x(t.at)+8, c.bottom+26, t.label)
		} else {
			p.printf(`<text x="%d" y="%d">%s</text>`, min(c.x(t.at), chartWidth-width/2), c.bottom+lineHeight+4, t.label)
		}
	}
	p.printf(`<path class="axis" d="M%d %dH%d"/><text class="title" x="%d" y="%d">%s</text>`,
		c.left, c.bottom, c.right, (c.left+c.right)/2, height-10, clip(across.title, 40))
	if up.title != "" {
		p.printf(`<text class="title" transform="translate(22 %d)rotate(-90)">%s</text>`, (c.top+c.bottom)/2, clip(up.title, 28))
	}
	p.printf("\n")
	return c
}

// plot draws a chart of values within an extent, or says that there are none.
func (p *page) plot(name string, across axis, values extent, draw func(chart)) {
	if !values.filled {
		p.noValues()
		return
	}
	draw(p.chart(name, across, numberAxis("", values.padded(), false), 16))
	p.printf("</svg>\n")
}

func (p *page) noValues() { p.printf("<p class=\"empty\">No value can be drawn.</p>\n") }

func (c chart) x(v float64) int { return c.left + c.across.scale(v, c.right-c.left) }
func (c chart) y(v float64) int { return c.bottom - c.up.scale(v, c.bottom-c.top) }

// A mark is a mean with its interval. Either may be NaN. It is a plain value.
type mark struct{ at, mean, low, high float64 }

func hasMean(m mark) bool     { return !math.IsNaN(m.mean) && !math.IsNaN(m.at) }
func hasInterval(m mark) bool { return hasMean(m) && !math.IsNaN(m.low) }

// stretches returns the unbroken runs of marks that have something.
func stretches(marks []mark, has func(mark) bool) (all [][]mark) {
	for from := 0; from < len(marks); from++ {
		to := from
		for to < len(marks) && has(marks[to]) {
			to++
		}
		if to > from {
			all = append(all, marks[from:to])
		}
		from = to
	}
	return all
}

func (c chart) line(class string, marks []mark) {
	for _, stretch := range stretches(marks, hasMean) {
		if len(stretch) == 1 {
			c.dots(class, stretch)
			continue
		}
		c.printf(`<path class="line %s" d="M`, class)
		for _, m := range stretch {
			c.printf(" %d %d", c.x(m.at), c.y(m.mean))
		}
		c.printf("\"/>\n")
	}
}

func (c chart) band(class string, marks []mark) {
	for _, stretch := range stretches(marks, hasInterval) {
		if len(stretch) == 1 {
			c.whiskers(class, stretch)
			continue
		}
		c.printf(`<path class="band %s" d="M`, class)
		for _, m := range stretch {
			c.printf(" %d %d", c.x(m.at), c.y(m.high))
		}
		for _, m := range slices.Backward(stretch) {
			c.printf(" %d %d", c.x(m.at), c.y(m.low))
		}
		c.printf("z\"/>\n")
	}
}

func (c chart) whiskers(class string, marks []mark) {
	c.printf(`<path class="whisker %s" d="`, class)
	for _, m := range marks {
		if hasInterval(m) {
			c.printf("M%d %dV%d", c.x(m.at), c.y(m.low), c.y(m.high))
		}
	}
	c.printf("\"/>\n")
}

// dots draws strokes of no length, whose round ends are smaller in bytes than circles.
func (c chart) dots(class string, marks []mark) {
	c.printf(`<path class="dots %s" d="`, class)
	for _, m := range marks {
		if hasMean(m) {
			c.printf("M%d %dh0", c.x(m.at), c.y(m.mean))
		}
	}
	c.printf("\"/>\n")
}
