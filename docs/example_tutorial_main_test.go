package main

import (
	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

var model = runner.Model[Params]{
	Name: "pond", About: "bugs swim, eat, split and starve",
	Ticks: 100, Defaults: Params{Side: 50, Bugs: 100, Meal: 2},
	Define: define, Populate: populate,
	Metrics: func(w *shoal.World, _ Params) map[string]float64 {
		return map[string]float64{"bugs": float64(w.Len())}
	},
}

func main() { runner.Main(model) }
