package wolfsheep

import (
	"image/color"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

// Params are the model's parameters.
type Params struct {
	Width      int     `param:"width" min:"1" max:"20000" help:"cells from west to east"`
	Height     int     `param:"height" min:"1" max:"20000" help:"cells from north to south"`
	Sheep      int     `param:"sheep" start:"true" min:"0" max:"100000000" help:"sheep at the start"`
	Wolves     int     `param:"wolves" start:"true" min:"0" max:"100000000" help:"wolves at the start"`
	Regrowth   int     `param:"regrowth" min:"1" max:"30000" help:"ticks that eaten grass takes to grow"`
	SheepBirth float64 `param:"sheep-birth" min:"0" max:"1" help:"chance that a sheep breeds in a tick"`
	WolfBirth  float64 `param:"wolf-birth" min:"0" max:"1" help:"chance that a wolf breeds in a tick"`
}

var sizes = map[string]Params{
	"small": {25, 25, 60, 40, 20, 0.2, 0.1},
	"large": {100, 100, 1000, 500, 10, 0.4, 0.2},
	"huge":  {2582, 2582, 666_667, 333_333, 10, 0.4, 0.2},
}

// Model describes the model to the runner.
var Model = runner.Model[Params]{
	Name: "wolfsheep", About: "sheep graze and wolves eat sheep, on a grid with walls",
	Ticks: 100, Defaults: sizes["large"], Sizes: sizes,
	Define: define, Memory: memory, Populate: populate, Metrics: metrics, Draw: draw,
}

// memory is a little under the measured bytes for each cell, animal and birth.
func memory(p Params) (defined, populated, running int64) {
	grass, sheep, wolves := 2*int64(p.Width)*int64(p.Height), int64(p.Sheep), int64(p.Wolves)
	births := int64(float64(p.Sheep)*p.SheepBirth) + int64(float64(p.Wolves)*p.WolfBirth)
	return grass, grass + 40*(sheep+wolves), grass + 80*sheep + 56*wolves + 90*births
}

func metrics(w *shoal.World, p Params) map[string]float64 {
	grown := 0
	for _, wait := range pasture(w, p).Cells() {
		if wait == 0 {
			grown++
		}
	}
	return map[string]float64{
		"sheep":  float64(shoal.NewComponent[Sheep](w).Count()),
		"wolves": float64(shoal.NewComponent[Wolf](w).Count()),
		"grass":  float64(grown),
	}
}

// draw shows grass as green and bare earth as brown, sheep as white and wolves as orange.
func draw(w *shoal.World, p Params, c *runner.Canvas) {
	var earth, green color.Color = color.RGBA{0x2e, 0x28, 0x1e, 0xff}, color.RGBA{0x2f, 0x63, 0x38, 0xff}
	c.View(0, 0, float64(p.Width), float64(p.Height))
	c.Rect(0, 0, float64(p.Width), float64(p.Height), earth)
	grass := pasture(w, p)
	for i, wait := range grass.Cells() {
		if at := grass.Cell(i); wait == 0 {
			c.Rect(float64(at.X), float64(at.Y), 1, 1, green)
		}
	}
	drawAnimals[Sheep](w, c, color.RGBA{0xf5, 0xf2, 0xe8, 0xff})
	drawAnimals[Wolf](w, c, color.RGBA{0xff, 0x8a, 0x1e, 0xff})
}

func drawAnimals[S any](w *shoal.World, c *runner.Canvas, coat color.Color) {
	cell := shoal.NewComponent[shoal.Cell](w)
	for chunk := range w.Query(cell, shoal.NewComponent[S](w)).Chunks() {
		for i, at := range cell.In(chunk) {
			c.Owner(chunk.Entities()[i])
			c.Rect(float64(at.X)+0.2, float64(at.Y)+0.2, 0.6, 0.6, coat)
		}
	}
}
