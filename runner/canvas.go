package runner

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
)

const (
	maxSide, minSide = 512, 96 // of a canvas, in pixels
	// faintest is the least share of a pixel that a rectangle colours, so that none vanishes.
	faintest = 0.1
)

var background = color.RGBA{0x10, 0x18, 0x24, 0xff}

// Canvas is what a [Model]'s Draw function paints on. Coordinates are the
// model's own, with x to the right and y downwards. It starts dark, and later
// shapes cover earlier ones. Shapes with a NaN coordinate are left out.
//
// A Canvas belongs to that one call of Draw.
type Canvas struct {
	pixels      *image.RGBA // nil until the first view, which fixes its size
	x, y, scale float64     // the point at the top left, and pixels per unit; 0 without a view
	err         error       // the first misuse
}

// View sets the part of the plane that is shown. Call it before any shape. The
// first frame's view gives the picture its proportions; later ones are fitted in.
func (c *Canvas) View(x, y, width, height float64) {
	scale := maxSide / max(width, height)
	if sum := x + y + width + height + scale; width <= 0 || height <= 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
		c.err = fmt.Errorf("the model's Draw called View(%v, %v, %v, %v); give finite numbers and a positive size", x, y, width, height)
		return
	}
	if c.pixels == nil {
		if scale > 2 {
			scale = math.Floor(scale) // so that a grid's cells are all one size
		}
		c.pixels = image.NewRGBA(image.Rect(0, 0, max(round(width*scale), minSide), max(round(height*scale), minSide)))
		c.clear()
	}
	across, down := float64(c.pixels.Rect.Dx()), float64(c.pixels.Rect.Dy())
	c.scale = min(across/width, down/height)
	c.x, c.y = x-(across/c.scale-width)/2, y-(down/c.scale-height)/2
}

// Rect fills the rectangle from (x, y) to (x+width, y+height). One that is
// smaller than a pixel tints it.
func (c *Canvas) Rect(x, y, width, height float64, fill color.Color) {
	left, top, ok := c.project(x, y)
	width, height = width*c.scale, height*c.scale
	if !ok || !(width > 0 && height > 0) {
		return
	}
	x0, x1 := span(left, width)
	y0, y1 := span(top, height)
	c.paint(image.Rect(x0, y0, x1, y1), fill, max(min(width, 1)*min(height, 1), faintest))
}

// Dot marks a point with a disc five pixels wide, whatever the view.
func (c *Canvas) Dot(x, y float64, fill color.Color) {
	left, top, ok := c.project(x, y)
	if !ok {
		return
	}
	at := image.Pt(round(left-0.5), round(top-0.5))
	for _, part := range []image.Rectangle{image.Rect(-1, -2, 2, -1), image.Rect(-2, -1, 3, 2), image.Rect(-1, 2, 2, 3)} {
		c.paint(part.Add(at), fill, 1)
	}
}

var errNoView = errors.New("the model's Draw must call View before it paints")

func (c *Canvas) project(x, y float64) (left, top float64, ok bool) {
	if c.scale == 0 && c.err == nil {
		c.err = errNoView
	}
	left, top = (x-c.x)*c.scale, (y-c.y)*c.scale
	return left, top, c.err == nil && !math.IsNaN(left+top)
}

// span returns the pixels, at least one, that a stretch covers.
func span(start, length float64) (from, to int) {
	if length < 1 {
		from = round(start + length/2 - 0.5)
		return from, from + 1
	}
	return round(start), round(start + length)
}

// round brings far places to just off the canvas, where they fit an int.
func round(pixels float64) int { return int(math.Floor(min(max(pixels, -maxSide), 2*maxSide) + 0.5)) }

func (c *Canvas) paint(area image.Rectangle, fill color.Color, opacity float64) {
	area = area.Intersect(c.pixels.Rect)
	r, g, b, a := fill.RGBA()
	kept := 1 - opacity*float64(a)/0xffff
	mix := func(under uint8, over uint32) uint8 {
		return uint8(min(float64(under)*kept+float64(over)/0x101*opacity+0.5, 0xff))
	}
	if kept == 0 && area.Dx() > 8 { // a wide, opaque area is filled a row at a time
		draw.Draw(c.pixels, area, image.NewUniform(color.RGBA{mix(0, r), mix(0, g), mix(0, b), 0xff}), image.Point{}, draw.Src)
		return
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			old := c.pixels.RGBAAt(x, y)
			c.pixels.SetRGBA(x, y, color.RGBA{mix(old.R, r), mix(old.G, g), mix(old.B, b), 0xff})
		}
	}
}

func (c *Canvas) clear() {
	draw.Draw(c.pixels, c.pixels.Rect, image.NewUniform(background), image.Point{}, draw.Src)
}

// render has picture paint a fresh frame, which is good until the next call.
func (c *Canvas) render(picture func(*Canvas)) (*image.RGBA, error) {
	if c.scale = 0; c.pixels != nil {
		c.clear()
	}
	if picture(c); c.scale == 0 && c.err == nil {
		c.err = errNoView
	}
	return c.pixels, c.err
}
