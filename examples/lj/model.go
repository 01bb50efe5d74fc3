package lj

import (
	"image/color"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

// Params are the model's parameters.
type Params struct {
	Cells int `param:"cells" start:"true" min:"3" max:"200" help:"unit cells, of 4 atoms, along each side of the box"`
}

// Model describes the model to the runner.
var Model = runner.Model[Params]{
	Name: "lj", About: "a Lennard-Jones crystal melts, in a periodic box",
	Ticks: 100, Defaults: Params{Cells: 20},
	Define: define, Memory: memory, Populate: populate, Metrics: metrics, Draw: draw,
}

// memory is a little under the measured bytes for each atom. Most of a tick's are its pairs.
func memory(p Params) (defined, populated, running int64) {
	atoms := int64(p.atoms())
	return 24 * atoms, 170 * atoms, 700 * atoms
}

func metrics(w *shoal.World, _ Params) map[string]float64 {
	motion, energy := shoal.NewComponent[Motion](w), shoal.NewComponent[Potential](w)
	var kinetic, potential float64
	for c := range w.Query(motion, energy).Chunks() {
		energies := energy.In(c)
		for i, m := range motion.In(c) {
			kinetic += float64(m.Velocity.Dot(m.Velocity) / 2)
			potential += float64(energies[i])
		}
	}
	n := float64(motion.Count())
	return map[string]float64{
		"potential": potential / n, "kinetic": kinetic / n, "total": (potential + kinetic) / n,
		"temperature": temperature(kinetic, motion.Count()),
	}
}

// draw shows a slice, one unit cell thick, since the whole box would be a blur. Fast atoms are red, and slow ones blue.
func draw(w *shoal.World, p Params, c *runner.Canvas) {
	side, motion := p.box().Size.X, shoal.NewComponent[Motion](w)
	c.View(0, 0, side, side)
	for chunk := range w.Query(motion).Chunks() {
		for i, m := range motion.In(chunk) {
			if m.At.Z > spacing*3/4 && m.At.Z < spacing*7/4 {
				heat := uint8(min(m.Velocity.Len()*2, 7)) // few, since a GIF has few colours
				c.Owner(chunk.Entities()[i])
				c.Dot(m.At.X, m.At.Y, color.RGBA{R: 70 + 26*heat, G: 150 - 8*heat, B: 255 - 28*heat, A: 255})
			}
		}
	}
}
