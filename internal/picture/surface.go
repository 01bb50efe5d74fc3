package picture

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/shoal-ecs/shoal/entity"
)

const (
	maxSide, minSide = 512, 96 // of a GIF, in pixels
	dotWidth         = 5
)

var (
	errNoView = errors.New("the model's Draw must call View before it paints")
	fullDot   = discRows(dotWidth)
)

// A Surface underlies runner.Canvas, which documents its methods. The zero
// Surface paints the frames of a GIF. It belongs to one goroutine.
type Surface struct {
	pixels      *image.RGBA // nil until the first view, which fixes its size
	scene       *Scene      // if set, it takes the shapes in place of pixels
	x, y, scale float64     // the point at the top left, and pixels or the scene's units per unit; 0 without a view
	owner       entity.ID
	err         error // the first misuse
}

// View sets the part of the plane that is shown.
func (s *Surface) View(x, y, width, height float64) {
	scale := maxSide / max(width, height)
	if sum := x + y + width + height + scale; width <= 0 || height <= 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
		s.err = fmt.Errorf("the model's Draw called View(%v, %v, %v, %v); give finite numbers and a positive size", x, y, width, height)
		return
	}
	var across, down float64
	if s.scene != nil {
		if s.scale == 0 {
			s.scene.Bounds = Bounds{x, y, width, height}
		}
		across, down = s.scene.Bounds.Width, s.scene.Bounds.Height
	} else {
		s.allocate(width, height, scale)
		across, down = float64(s.pixels.Rect.Dx()), float64(s.pixels.Rect.Dy())
	}
	s.scale = min(across/width, down/height)
	s.x, s.y = x-(across/s.scale-width)/2, y-(down/s.scale-height)/2
}

func (s *Surface) allocate(width, height, scale float64) {
	if s.pixels != nil {
		return
	}
	if scale > 2 {
		scale = math.Floor(scale) // so that a grid's cells are all one size
	}
	s.pixels = image.NewRGBA(image.Rect(0, 0, max(round(width*scale), minSide), max(round(height*scale), minSide)))
	raster{RGBA: s.pixels}.clear()
}

// Owner says whose the next shapes are.
func (s *Surface) Owner(e entity.ID) { s.owner = e }

// Rect fills a rectangle.
func (s *Surface) Rect(x, y, width, height float64, fill color.RGBA) {
	left, top, ok := s.project(x, y)
	switch width, height = width*s.scale, height*s.scale; {
	case !ok || !(width > 0 && height > 0):
	case s.scene != nil:
		s.scene.addRect(left, top, width, height, fill, s.owner)
	default:
		raster{RGBA: s.pixels}.rect(left, top, width, height, fill)
	}
}

// Dot marks a point.
func (s *Surface) Dot(x, y float64, fill color.RGBA) {
	switch left, top, ok := s.project(x, y); {
	case !ok:
	case s.scene != nil:
		s.scene.dots++
		s.scene.add(shape{x: float32(left), y: float32(top), fill: fill, owner: s.owner})
	default:
		raster{s.pixels, fullDot}.dot(left, top, fill)
	}
}

func (s *Surface) project(x, y float64) (left, top float64, ok bool) {
	if s.scale == 0 && s.err == nil {
		s.err = errNoView
	}
	left, top = (x-s.x)*s.scale, (y-s.y)*s.scale
	return left, top, s.err == nil && !math.IsNaN(left+top)
}

// Render has draw paint a fresh frame of a GIF, which is good until the next call.
func (s *Surface) Render(draw func(*Surface)) (*image.RGBA, error) {
	if s.scale = 0; s.pixels != nil {
		raster{RGBA: s.pixels}.clear()
	}
	if draw(s); s.scale == 0 && s.err == nil {
		s.err = errNoView
	}
	return s.pixels, s.err
}

// Record returns what draw paints as a scene.
func Record(draw func(*Surface)) (*Scene, error) {
	s := Surface{scene: new(Scene)}
	if _, err := s.Render(draw); err != nil {
		return nil, err
	}
	s.scene.blocks = append(s.scene.blocks, s.scene.last)
	return s.scene, nil
}
