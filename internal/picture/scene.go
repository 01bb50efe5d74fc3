package picture

import (
	"image"
	"image/color"
	"math"

	"github.com/shoal-ecs/shoal/entity"
)

const (
	// MaxShapes is the most that a scene keeps, at 28 bytes each.
	MaxShapes = 1 << 24
	// Shapes are kept in blocks, so that a growing scene copies none.
	firstBlock, largestBlock = 1 << 8, 1 << 15
)

// Bounds is a part of the model's plane. It is a plain value.
type Bounds struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// A Scene is the shapes of one call of Draw. It is immutable once [Record] has returned it.
type Scene struct {
	Bounds Bounds
	// Owned says that some shape has an owner, and Cut that there were more than MaxShapes.
	Owned, Cut  bool
	blocks      [][]shape
	last        []shape
	count, dots int
}

// A shape is a rectangle or, without a width, a dot. It is measured from the corner of the bounds.
type shape struct {
	x, y, width, height float32
	fill                color.RGBA
	owner               entity.ID
}

func (s *Scene) add(next shape) {
	if len(s.last) == cap(s.last) {
		if s.Cut = s.count >= MaxShapes; s.Cut {
			return
		}
		s.blocks = append(s.blocks, s.last)
		s.last = make([]shape, 0, min(max(s.count, firstBlock), largestBlock))
	}
	s.last, s.count = append(s.last, next), s.count+1
	s.Owned = s.Owned || next.owner != entity.ID{}
}

// addRect clips a rectangle that reaches far beyond the bounds, whose near edge would be lost in a float32.
func (s *Scene) addRect(x, y, width, height float64, fill color.RGBA, owner entity.ID) {
	if across, down := s.Bounds.Width, s.Bounds.Height; width > across || height > down {
		right, bottom := min(x+width, across), min(y+height, down)
		x, y = max(x, 0), max(y, 0)
		width, height = right-x, bottom-y
	}
	if float32(width) > 0 && float32(height) > 0 {
		s.add(shape{float32(x), float32(y), float32(width), float32(height), fill, owner})
	}
}

// A Camera says how a scene fills a screen. It is a plain value.
type Camera struct {
	// Width and Height are in pixels, of which Density make one of the size that a dot is measured in.
	Width, Height int
	Density       float64
	// X and Y are the point in the middle, as shares of the bounds. At a Zoom of 1 the bounds just fit.
	X, Y, Zoom float64
}

// place returns the pixels per unit, and where on the screen the corner of the bounds is.
func (s *Scene) place(c Camera) (scale, left, top float64) {
	scale = c.Zoom * min(float64(c.Width)/s.Bounds.Width, float64(c.Height)/s.Bounds.Height)
	return scale, float64(c.Width)/2 - c.X*s.Bounds.Width*scale, float64(c.Height)/2 - c.Y*s.Bounds.Height*scale
}

// dotWidth shrinks the dots of a crowd, which would otherwise hide each other.
func (s *Scene) dotWidth(c Camera, scale float64) int {
	const cover = 0.3
	roomy := scale * math.Sqrt(cover*s.Bounds.Width*s.Bounds.Height/float64(s.dots+1))
	return max(round(min(roomy, dotWidth*c.Density)), 1)
}

// Paint fills pixels, which has the camera's size. What lies outside the bounds is transparent.
func (s *Scene) Paint(pixels *image.RGBA, c Camera) {
	clear(pixels.Pix)
	scale, left, top := s.place(c)
	area := image.Rect(round(left), round(top), round(left+s.Bounds.Width*scale), round(top+s.Bounds.Height*scale)).Intersect(pixels.Rect)
	if area.Empty() {
		return
	}
	inside := &image.RGBA{Pix: pixels.Pix[pixels.PixOffset(area.Min.X, area.Min.Y):], Stride: pixels.Stride, Rect: image.Rectangle{Max: area.Size()}}
	r := raster{inside, discRows(s.dotWidth(c, scale))}
	r.clear()
	left, top = left-float64(area.Min.X), top-float64(area.Min.Y)
	margin := float64(len(r.disc))
	right, bottom := float64(area.Dx())+margin, float64(area.Dy())+margin
	for _, block := range s.blocks {
		for i := range block {
			next := &block[i]
			x, y := left+float64(next.x)*scale, top+float64(next.y)*scale
			switch width, height := float64(next.width)*scale, float64(next.height)*scale; {
			case x > right || y > bottom || x+width < -margin || y+height < -margin:
			case width == 0:
				r.dot(x, y, next.fill)
			default:
				r.rect(x, y, width, height, next.fill)
			}
		}
	}
}

// Pick returns the owner of the shape that is nearest to a pixel, if one is within a
// fingertip. Of shapes that cover the pixel, it takes the one on top.
func (s *Scene) Pick(c Camera, pixelX, pixelY float64) (owner entity.ID) {
	const reach = 12
	scale, left, top := s.place(c)
	x, y, least := (pixelX-left)/scale, (pixelY-top)/scale, reach*c.Density/scale
	for _, block := range s.blocks {
		for i := range block {
			next := &block[i]
			across := max(float64(next.x)-x, x-float64(next.x+next.width), 0)
			if across > least || next.owner == (entity.ID{}) {
				continue
			}
			if distance := math.Hypot(across, max(float64(next.y)-y, y-float64(next.y+next.height), 0)); distance <= least {
				owner, least = next.owner, distance
			}
		}
	}
	return owner
}

// Find returns the middle of an entity's first shape, as shares of the bounds.
func (s *Scene) Find(e entity.ID) (x, y float64, found bool) {
	if e == (entity.ID{}) {
		return 0, 0, false
	}
	for _, block := range s.blocks {
		for i := range block {
			if next := &block[i]; next.owner == e {
				x, y = float64(next.x+next.width/2)/s.Bounds.Width, float64(next.y+next.height/2)/s.Bounds.Height
				return x, y, x >= 0 && x <= 1 && y >= 0 && y <= 1
			}
		}
	}
	return 0, 0, false
}
