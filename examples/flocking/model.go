package flocking

import (
	"image/color"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

// Params are the model's parameters.
type Params struct {
	Birds  int     `param:"birds" start:"true" min:"0" max:"100000000" help:"birds in the sky"`
	Width  float64 `param:"width" start:"true" min:"1" max:"1e9" help:"length of the sky from west to east"`
	Height float64 `param:"height" start:"true" min:"1" max:"1e9" help:"length of the sky from north to south"`
	Sight  float64 `param:"sight" min:"0.001" max:"1e9" help:"how far a bird sees"`
}

var sizes = map[string]Params{
	"small": {200, 100, 100, 5},
	"large": {400, 150, 150, 15},
	"huge":  {1_000_000, 7500, 7500, 15},
}

// Model describes the model to the runner.
var Model = runner.Model[Params]{
	Name: "flocking", About: "birds steer by those they see, on a torus",
	Ticks: 100, Defaults: sizes["large"], Sizes: sizes,
	Define: define, Memory: memory, Populate: populate, Metrics: metrics, Draw: draw,
}

// memory is a little under the measured bytes for each bird.
func memory(p Params) (defined, populated, running int64) {
	return 0, 62 * int64(p.Birds), 250 * int64(p.Birds)
}

func metrics(w *shoal.World, _ Params) map[string]float64 {
	birds, sum := shoal.NewComponent[Bird](w), shoal.Vec{}
	for c := range w.Query(birds).Chunks() {
		for _, b := range birds.In(c) {
			sum = sum.Add(b.Velocity)
		}
	}
	return map[string]float64{"alignment": sum.Len() / float64(max(birds.Count(), 1))}
}

func draw(w *shoal.World, p Params, c *runner.Canvas) {
	c.View(0, 0, p.Width, p.Height)
	birds := shoal.NewComponent[Bird](w)
	for chunk := range w.Query(birds).Chunks() {
		for i, b := range birds.In(chunk) {
			c.Owner(chunk.Entities()[i])
			// Birds with one heading have one colour.
			c.Dot(b.At.X, b.At.Y, color.RGBA{R: uint8(120 + float64(100*b.Velocity.X)), G: 90, B: uint8(120 + float64(100*b.Velocity.Y)), A: 255})
		}
	}
}
