package runner

import "image/color"

// Canvas is what a [Model]'s Draw function paints on. Coordinates are the
// model's own, with x to the right and y downwards, and later shapes cover
// earlier ones. It belongs to that one call of Draw.
type Canvas struct {
	view   box
	shapes []shape
}

type box struct{ x, y, width, height float64 }

type shape struct {
	box
	color color.Color
}

// View sets the part of the plane that is shown. Call it first.
func (c *Canvas) View(x, y, width, height float64) { c.view = box{x, y, width, height} }

// Rect fills the rectangle from (x, y) to (x+width, y+height).
func (c *Canvas) Rect(x, y, width, height float64, fill color.Color) {
	c.shapes = append(c.shapes, shape{box{x, y, width, height}, fill})
}

// Dot marks a point with a disc a few pixels wide.
func (c *Canvas) Dot(x, y float64, fill color.Color) {
	c.shapes = append(c.shapes, shape{box{x: x, y: y}, fill})
}
