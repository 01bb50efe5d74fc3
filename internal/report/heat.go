package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/shoal-ecs/shoal/internal/stats"
)

const (
	maxTitled   = 256 // cells of a map that name their values when pointed at
	maxNumbered = 6   // rows and columns of one that has them written in
)

// ramp is five colours of viridis, which reads alike in grey and to the colour-blind.
var ramp = [...][3]int{{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}

const (
	shadesPerStop = 64
	shades        = shadesPerStop * (len(ramp) - 1)
)

// shade returns a colour from 0 to shades.
func shade(n int) string {
	stop := min(n/shadesPerStop, len(ramp)-2)
	var rgb [3]byte
	for i := range rgb {
		rgb[i] = byte(ramp[stop][i] + (ramp[stop+1][i]-ramp[stop][i])*(n-stop*shadesPerStop)/shadesPerStop)
	}
	return fmt.Sprintf("#%x", rgb)
}

// A heat is the final metrics by the first two varied parameters. It belongs to one goroutine.
type heat struct {
	across, up classes
	cells      [][]stats.Running // row by row, and then by metric
}

func newHeat(s *sweep) *heat {
	if len(s.varied) < 2 {
		return nil
	}
	// About three points of a sample fall in a cell.
	ranges := min(max(int(math.Sqrt(float64(s.points)/3)), 2), 20)
	h := &heat{across: s.varied[0].classes(maxLevels, ranges), up: s.varied[1].classes(maxLevels, ranges)}
	h.cells = newTable(len(h.across.names)*len(h.up.names), len(s.metrics))
	return h
}

// cell returns nil for a run that the map leaves out.
func (h *heat) cell(row []string) []stats.Running {
	if x, y := h.across.of(row), h.up.of(row); x >= 0 && y >= 0 {
		return h.cells[y*len(h.across.names)+x]
	}
	return nil
}

// tiled is an axis that the classes divide evenly.
func (c classes) tiled() axis {
	if c.ranges {
		return numberAxis(c.name, c.extent, false)
	}
	return rankedAxis(c.name, c.names)
}

func (p *page) heatMaps(s *sweep, f *finals) {
	h := f.heat
	if h == nil {
		return
	}
	sentences := []string{"A cell is the mean of its runs at their last tick, and a blank one has no value."}
	if s.allVaried > 2 {
		sentences = append(sentences, "It pools the values of the other parameters.")
	}
	for _, c := range []classes{h.across, h.up} {
		if c.ranges {
			sentences = append(sentences, fmt.Sprintf("The values of %s are pooled in %d equal ranges.", c.name, len(c.names)))
		}
	}
	p.section(fmt.Sprintf("At the end, by %s and %s", h.across.name, h.up.name),
		slices.Concat(sentences, h.across.leftOut(maxLevels), h.up.leftOut(maxLevels))...)
	p.charts(s.metrics, func(metric int) {
		var means extent
		for _, cell := range h.cells {
			means.add(cell[metric].Mean())
		}
		if !means.filled {
			p.noValues()
			return
		}
		key := numberAxis("", means, false)
		c := p.chart(s.metrics[metric], h.across.tiled(), h.up.tiled(), 76)
		c.key(key)
		c.tiles(h, metric, key)
		p.printf("</svg>\n")
	})
}

// key draws the scale of colours above the plot.
func (c chart) key(key axis) {
	const steps = 32
	width := c.right - c.left
	for i := range steps {
		from, to := c.left+width*i/steps, c.left+width*(i+1)/steps
		c.printf(`<rect x="%d" y="36" width="%d" height="18" fill="%s"/>`, from, to-from, shade(shades*i/(steps-1)))
	}
	room := letterWidth * (key.letters() + 1)
	for i, t := range key.ticks {
		if x := c.left + key.scale(t.at, width); i%(1+len(key.ticks)*room/width) == 0 {
			c.printf(`<path class="axis" d="M%d 29v7"/><text x="%d" y="23">%s</text>`, x, min(x, chartWidth-room/2), t.label)
		}
	}
	c.printf("\n")
}

func (c chart) tiles(h *heat, metric int, key axis) {
	columns, rows := len(h.across.names), len(h.up.names)
	x := func(column int) int { return c.left + (c.right-c.left)*column/columns }
	y := func(row int) int { return c.bottom - (c.bottom-c.top)*row/rows }
	numbered := rows <= maxNumbered && columns <= maxNumbered && !slices.ContainsFunc(h.cells, func(cell []stats.Running) bool {
		return letterWidth*len(short(cell[metric].Mean()))+8 > x(1)-x(0)
	})
	for i, cell := range h.cells {
		runs, column, row := &cell[metric], i%columns, i/columns
		if runs.N() == 0 {
			continue
		}
		n := key.scale(runs.Mean(), shades)
		c.printf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s">`, x(column), y(row+1), x(column+1)-x(column), y(row)-y(row+1), shade(n))
		if len(h.cells) <= maxTitled {
			c.printf("<title>%s %s, %s %s: %s (%s)</title>", h.across.name, h.across.names[column], h.up.name, h.up.names[row],
				short(runs.Mean()), count(runs.N(), "run"))
		}
		c.printf("</rect>")
		if ink := "on-dark"; numbered {
			if n > shades/2 {
				ink = "on-light"
			}
			c.printf(`<text class="%s" x="%d" y="%d">%s</text>`, ink, (x(column)+x(column+1))/2, (y(row)+y(row+1))/2+8, short(runs.Mean()))
		}
		c.printf("\n")
	}
}
