package runner

import (
	"image/color"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/picture"
)

// Canvas is what a [Model]'s Draw function paints on. Coordinates are the
// model's own, with x to the right and y downwards. It starts dark, and later
// shapes cover earlier ones. Shapes with a NaN coordinate are left out.
//
// A Canvas belongs to that one call of Draw.
type Canvas picture.Surface

func (c *Canvas) surface() *picture.Surface { return (*picture.Surface)(c) }

// View sets the part of the plane that is shown. Call it before any shape. The first frame's view
// gives a GIF its proportions; later views are scaled to fit.
func (c *Canvas) View(x, y, width, height float64) { c.surface().View(x, y, width, height) }

// Owner says that the shapes drawn from now on belong to the entity e, so that the viewer can
// select it by a click, and follow it. Pass the zero handle for shapes that belong to no entity.
func (c *Canvas) Owner(e shoal.Entity) { c.surface().Owner(e) }

// Rect fills the rectangle from (x, y) to (x+width, y+height). A rectangle smaller than a pixel
// tints that pixel.
func (c *Canvas) Rect(x, y, width, height float64, fill color.Color) {
	c.surface().Rect(x, y, width, height, toRGBA(fill))
}

// Dot marks a point with a disc five pixels wide, whatever the view. The viewer draws smaller dots
// when there are many, until you zoom in.
func (c *Canvas) Dot(x, y float64, fill color.Color) { c.surface().Dot(x, y, toRGBA(fill)) }

// toRGBA never allocates, unlike color.RGBAModel.
func toRGBA(c color.Color) color.RGBA {
	r, g, b, a := c.RGBA()
	return color.RGBA{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8), uint8(a >> 8)}
}
