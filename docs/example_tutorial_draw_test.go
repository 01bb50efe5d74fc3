package main

import (
	"image/color"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

func draw(w *shoal.World, p Params, c *runner.Canvas) {
	c.View(0, 0, float64(p.Side), float64(p.Side))
	cells := shoal.NewComponent[shoal.Cell](w)
	for chunk := range w.Query(cells).Chunks() {
		for i, at := range cells.In(chunk) {
			c.Owner(chunk.Entities()[i])
			c.Rect(float64(at.X), float64(at.Y), 1, 1, color.White)
		}
	}
}
