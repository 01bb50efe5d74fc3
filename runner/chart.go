package runner

import (
	"fmt"
	"image/color"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	maxPanels, panelsDown   = 36, 6
	panelWidth, panelHeight = vg.Length(560), vg.Length(115)
)

// inks are from Okabe and Ito's palette, which colour-blind readers can tell apart.
var inks = []color.RGBA{{0x00, 0x9e, 0x73, 0xff}, {0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0xcc, 0x79, 0xa7, 0xff}}

// A chart plots metrics against ticks, a panel for each because their scales
// differ. It belongs to one goroutine.
type chart struct {
	title       string
	svg         bool
	names       []string
	series      []series
	first, last uint64
}

func (c *chart) add(tick uint64, metrics map[string]float64) error {
	names := slices.Sorted(maps.Keys(metrics))
	switch {
	case c.names == nil && (len(names) == 0 || len(names) > maxPanels):
		return fmt.Errorf("a plot takes 1 to %d metrics, and the model gives %d; use -csv", maxPanels, len(names))
	case c.names == nil:
		c.names, c.series, c.first = names, make([]series, len(names)), tick
	case !slices.Equal(names, c.names):
		return fmt.Errorf("the metrics changed from %q to %q at tick %d; give the same ones every time, "+
			"with NaN for a missing value", c.names, names, tick)
	}
	for i, name := range names {
		c.series[i].add(tick, metrics[name])
	}
	c.last = tick
	return nil
}

func (c *chart) encode(w io.Writer) error {
	across := (len(c.names) + panelsDown - 1) / panelsDown
	down := (len(c.names) + across - 1) / across
	panels := make([][]*plot.Plot, down)
	for row := range panels {
		panels[row] = make([]*plot.Plot, across)
	}
	for i := range c.names {
		panels[i/across][i%across] = c.panel(i, i+across >= len(c.names))
	}

	width, height := vg.Length(across)*panelWidth, vg.Length(max(down, 2))*panelHeight+60
	var surface vg.CanvasWriterTo = vgsvg.New(width, height)
	if !c.svg {
		surface = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))}
	}
	page := draw.New(surface)
	page.SetColor(color.White)
	page.Fill(page.Path())
	heading := panels[0][0].Title.TextStyle
	heading.Font.Size = 14
	page.FillText(heading, vg.Point{X: width / 2, Y: height - 8}, printable(c.title))
	tiles := draw.Tiles{Rows: down, Cols: across, PadTop: 34, PadBottom: 8, PadLeft: 10, PadRight: 16, PadX: 20, PadY: 8}
	for row, places := range plot.Align(panels, tiles, page) {
		for i, place := range places {
			if p := panels[row][i]; p != nil {
				p.Draw(place)
			}
		}
	}
	_, err := surface.WriteTo(w)
	return err
}

func (c *chart) panel(i int, lowest bool) *plot.Plot {
	p, ink := plot.New(), inks[i%len(inks)]
	p.Title.Text, p.Title.Padding = printable(c.names[i]), 3
	p.Title.TextStyle.Font.Variant, p.Title.TextStyle.Font.Size = "Sans", 11
	if lowest {
		p.X.Label.Text = "tick"
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font.Variant, axis.Label.TextStyle.Font.Size = "Sans", 10
		axis.Tick.Label.Font.Variant, axis.Tick.Label.Font.Size = "Sans", 9
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = color.Gray{Y: 140}, color.Gray{Y: 140}, 3, 0
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	for _, stroke := range c.series[i].strokes() {
		if len(stroke) == 1 {
			p.Add(&plotter.Scatter{XYs: stroke, GlyphStyle: draw.GlyphStyle{Color: ink, Radius: 2, Shape: draw.CircleGlyph{}}})
		} else {
			p.Add(&plotter.Line{XYs: stroke, LineStyle: draw.LineStyle{Color: ink, Width: 1.4}})
		}
	}

	if p.Y.Min > p.Y.Max { // nothing to plot
		p.Y.Min, p.Y.Max = 0, 0
	}
	size, margin := max(-p.Y.Min, p.Y.Max), (p.Y.Max-p.Y.Min)/20
	if size < 1/largestPlotted {
		margin = 1
	} else if margin < size*1e-13 { // constant, but for rounding
		margin = size / 20
	}
	p.Y.Min, p.Y.Max = p.Y.Min-margin, p.Y.Max+margin
	p.X.Min, p.X.Max = float64(c.first), float64(max(c.last, c.first+1))
	p.X.Tick.Marker, p.Y.Tick.Marker = roundMarks(10, 1), roundMarks(5, 0)
	return p
}

// roundMarks marks an axis in at most so many steps of 1, 2 or 5 times a power
// of ten. The library's own marks fall between ticks, and spell out 1e300.
func roundMarks(most, leastStep float64) plot.TickerFunc {
	return func(low, high float64) (marks []plot.Tick) {
		rough := max((high-low)/most, leastStep)
		power := math.Pow(10, math.Floor(math.Log10(rough)))
		step := 10 * power
		for _, k := range []float64{5, 2, 1} {
			if k*power >= rough {
				step = k * power
			}
		}
		for i := 0.0; i <= most; i++ {
			if v := (math.Ceil(low/step) + i) * step; v <= high {
				tidy, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 15, 64), 64)
				marks = append(marks, plot.Tick{Value: v, Label: formatFloat(tidy)})
			}
		}
		return marks
	}
}

// printable replaces what XML cannot hold even when escaped.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, text)
}
