package wolfsheep

import (
	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

// Params are the model's parameters.
type Params struct {
	Width      int     `param:"width" min:"1" max:"20000" help:"cells from west to east"`
	Height     int     `param:"height" min:"1" max:"20000" help:"cells from north to south"`
	Sheep      int     `param:"sheep" min:"0" max:"100000000" help:"sheep at the start"`
	Wolves     int     `param:"wolves" min:"0" max:"100000000" help:"wolves at the start"`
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
	Define: Define, Populate: Populate, Metrics: metrics,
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
