// Package picture turns what a model draws into pixels: at once, for a GIF, or
// through a scene that can be painted later at any size, for the viewer.
package picture

import (
	"image"
	"image/color"
	"math"
)

// faintest is the least share of a pixel that a rectangle colours, so that none vanishes.
const faintest = 0.1

// Background is the colour of an empty picture.
var Background = color.RGBA{0x10, 0x18, 0x24, 0xff}

// A raster paints opaque pixels, whose top left is at (0, 0). It belongs to one goroutine.
type raster struct {
	*image.RGBA
	disc []int // how far each row of a dot is set in from its square
}

// discRows returns the shape of a dot that is so many pixels wide.
func discRows(width int) []int {
	rows, radius := make([]int, width), float64(width)/2
	for y := range rows {
		rise := float64(y) + 0.5 - radius
		rows[y] = int(radius - math.Sqrt(radius*radius-rise*rise) + 0.49)
	}
	return rows
}

func (r raster) rect(left, top, width, height float64, fill color.RGBA) {
	x0, x1 := span(left, width)
	y0, y1 := span(top, height)
	r.paint(x0, y0, x1, y1, fill, max(min(width, 1)*min(height, 1), faintest))
}

func (r raster) dot(x, y float64, fill color.RGBA) {
	width := len(r.disc)
	left, top := round(x-float64(width)/2), round(y-float64(width)/2)
	if width == 1 && fill.A == 0xff { // as the dots of a crowd are, so a call of paint would be most of the work
		r.SetRGBA(left, top, fill)
		return
	}
	for row, inset := range r.disc {
		r.paint(left+inset, top+row, left+width-inset, top+row+1, fill, 1)
	}
}

// span returns the pixels, at least one, that a stretch covers.
func span(start, length float64) (from, to int) {
	if length < 1 {
		from = round(start + length/2 - 0.5)
		return from, from + 1
	}
	return round(start), round(start + length)
}

// round brings far places to well off any picture, where they fit an int.
func round(pixels float64) int {
	const far = 1 << 20
	switch {
	case pixels > far:
		return far
	case pixels > -far:
		return int(pixels+far+0.5) - far
	}
	return -far
}

func (r raster) paint(x0, y0, x1, y1 int, fill color.RGBA, opacity float64) {
	x0, y0, x1, y1 = max(x0, 0), max(y0, 0), min(x1, r.Rect.Max.X), min(y1, r.Rect.Max.Y)
	if x0 >= x1 || y0 >= y1 {
		return
	}
	kept := 1 - opacity*float64(fill.A)/0xff
	mix := func(under, over uint8) uint8 {
		return uint8(min(int(float64(under)*kept+float64(over)*opacity+0.5), 0xff))
	}
	var first []byte
	for y := y0; y < y1; y++ {
		row := r.Pix[y*r.Stride+4*x0 : y*r.Stride+4*x1]
		switch {
		case kept > 0:
			for ; len(row) >= 4; row = row[4:] {
				row[0], row[1], row[2] = mix(row[0], fill.R), mix(row[1], fill.G), mix(row[2], fill.B)
			}
		case len(first) > 64:
			copy(row, first)
		default:
			for first = row; len(row) >= 4; row = row[4:] {
				*(*[4]byte)(row) = [4]byte{fill.R, fill.G, fill.B, 0xff}
			}
		}
	}
}

func (r raster) clear() { r.paint(0, 0, r.Rect.Max.X, r.Rect.Max.Y, Background, 1) }
