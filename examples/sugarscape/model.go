package sugarscape

import (
	"image/color"
	"slices"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

// Params are the model's parameters.
type Params struct {
	Width     int    `param:"width" start:"true" min:"1" max:"67108864" help:"cells from west to east; a landscape brings its own"`
	Height    int    `param:"height" start:"true" min:"1" max:"67108864" help:"cells from north to south; a landscape brings its own"`
	Agents    int    `param:"agents" start:"true" min:"0" max:"100000000" help:"agents at the start"`
	Vision    int    `param:"vision" start:"true" min:"1" max:"100" help:"the most cells that an agent sees in each direction"`
	Landscape string `param:"landscape" start:"true" file:"true" help:"an ESRI ASCII raster, table or PNG of capacities; none gives two hills"`
}

var sizes = map[string]Params{
	"small": {Width: 50, Height: 50, Agents: 400, Vision: 6},
	"large": {Width: 250, Height: 250, Agents: 10_000, Vision: 6},
	"huge":  {Width: 2500, Height: 2500, Agents: 1_000_000, Vision: 6},
}

// Model describes the model to the runner.
var Model = runner.Model[Params]{
	Name: "sugarscape", About: "agents go to the most sugar in sight, and starve without it",
	Ticks: 100, Defaults: sizes["small"], Sizes: sizes,
	Derive: derive, Define: define, Memory: memory, Populate: populate, Metrics: metrics, Draw: draw,
}

// memory is a little under the measured bytes for each cell and agent.
func memory(p Params) (defined, populated, running int64) {
	cells := int64(p.Width) * int64(p.Height)
	agents := min(int64(p.Agents), cells) // populate refuses more
	return 9 * cells, 9*cells + 48*agents, 9*cells + 80*agents
}

func metrics(w *shoal.World, _ Params) map[string]float64 {
	wealth := shoal.NewComponent[Wealth](w)
	all := make([]Wealth, 0, w.Len())
	for c := range w.Query(wealth).Chunks() {
		all = append(all, wealth.In(c)...)
	}
	if len(all) == 0 {
		return map[string]float64{"agents": 0, "wealth": 0, "gini": 0}
	}
	slices.Sort(all)
	n, total, gaps := float64(len(all)), 0.0, 0.0 // gaps are between the richer and the poorer of each pair
	for poorer, own := range all {
		total, gaps = total+float64(own), gaps+float64(float64(2*poorer+1-len(all))*float64(own))
	}
	return map[string]float64{"agents": n, "wealth": total / n, "gini": gaps / (n * total)}
}

func draw(w *shoal.World, p Params, c *runner.Canvas) {
	land, cell := NewLand(w, p), shoal.NewComponent[shoal.Cell](w)
	most := slices.Max(land.Capacity.Cells())
	c.View(0, 0, float64(p.Width), float64(p.Height))
	for i, sugar := range land.Sugar.Cells() {
		if at := land.Cell(i); sugar > 0 {
			shade := 1 + uint8(7*sugar/most) // few, since a GIF has few colours
			c.Rect(float64(at.X), float64(at.Y), 1, 1, color.RGBA{R: 30 * shade, G: 25 * shade, B: 5 * shade, A: 255})
		}
	}
	for chunk := range w.Query(cell).Chunks() {
		for i, at := range cell.In(chunk) {
			c.Owner(chunk.Entities()[i])
			c.Rect(float64(at.X), float64(at.Y), 1, 1, color.RGBA{G: 114, B: 230, A: 255})
		}
	}
}
