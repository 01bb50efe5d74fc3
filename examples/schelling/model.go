package schelling

import (
	"image/color"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

// Params are the model's parameters.
type Params struct {
	Width     int `param:"width" min:"1" max:"20000" help:"cells from west to east"`
	Height    int `param:"height" min:"1" max:"20000" help:"cells from north to south"`
	Agents    int `param:"agents" start:"true" min:"0" max:"100000000" help:"agents, half in each group"`
	Radius    int `param:"radius" min:"0" max:"20000" help:"how many cells an agent looks in each direction"`
	Threshold int `param:"threshold" min:"0" help:"neighbours of its own group that make an agent happy"`
}

var sizes = map[string]Params{
	"small": {40, 40, 1000, 1, 3},
	"large": {100, 100, 8000, 2, 8},
	"huge":  {1118, 1118, 1_000_000, 2, 8},
}

// Model describes the model to the runner.
var Model = runner.Model[Params]{
	Name: "schelling", About: "agents of two groups move until they live among their own",
	Ticks: 20, Defaults: sizes["large"], Sizes: sizes,
	Define: define, Memory: memory, Populate: populate, Metrics: metrics, Draw: draw,
}

// memory is a little under the measured bytes for each cell, agent and vacancy.
func memory(p Params) (defined, populated, running int64) {
	cells := int64(p.Width) * int64(p.Height)
	agents := min(int64(p.Agents), cells) // populate refuses more
	return cells, cells + 35*agents, cells + 40*agents + 8*(cells-agents)
}

func metrics(w *shoal.World, _ Params) map[string]float64 {
	happy, n := shoal.NewComponent[Happy](w), 0
	for c := range w.Query(happy).Chunks() {
		for _, content := range happy.In(c) {
			if content {
				n++
			}
		}
	}
	return map[string]float64{"happy": float64(n)}
}

func draw(w *shoal.World, p Params, c *runner.Canvas) {
	colours := [...]color.Color{1: color.RGBA{R: 230, G: 159, A: 255}, 2: color.RGBA{G: 114, B: 178, A: 255}}
	c.View(0, 0, float64(p.Width), float64(p.Height))
	cell, group := shoal.NewComponent[shoal.Cell](w), shoal.NewComponent[Group](w)
	for chunk := range w.Query(cell, group).Chunks() {
		groups := group.In(chunk)
		for i, at := range cell.In(chunk) {
			c.Owner(chunk.Entities()[i])
			c.Rect(float64(at.X), float64(at.Y), 1, 1, colours[groups[i]])
		}
	}
}
