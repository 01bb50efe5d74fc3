package shoal

import (
	"math"

	"github.com/shoal-ecs/shoal/internal/space"
)

// Vec is a point or an offset in continuous space. In 2D, Z stays 0. It is a plain value.
//
// Its methods round their own products, so they give the same bits on every processor. If you store
// a product in a field, wrap it in float64(), or the compiler may fuse it with the addition in Add.
type Vec struct{ X, Y, Z float64 }

// Add returns v + u.
func (v Vec) Add(u Vec) Vec { return Vec{v.X + u.X, v.Y + u.Y, v.Z + u.Z} }

// Sub returns v − u.
func (v Vec) Sub(u Vec) Vec { return Vec{v.X - u.X, v.Y - u.Y, v.Z - u.Z} }

// Scale returns v times k.
func (v Vec) Scale(k float64) Vec { return Vec{float64(v.X * k), float64(v.Y * k), float64(v.Z * k)} }

// Dot returns the dot product of v and u.
func (v Vec) Dot(u Vec) float64 { return float64(v.X*u.X) + float64(v.Y*u.Y) + float64(v.Z*u.Z) }

// Len returns the length of v.
func (v Vec) Len() float64 { return math.Sqrt(v.Dot(v)) }

// finite relies on x-x being NaN for an infinite x, as for NaN itself.
func (v Vec) finite() bool { return v.Sub(v) == Vec{} }

// Box is the space from the origin to Size. If Wrap is set, it wraps around on every axis. A Size.Z
// of 0 makes it 2D. It is a plain value.
type Box struct {
	Size Vec
	Wrap bool
}

// period returns the length of each axis that wraps, and 0 for the others.
func (b Box) period() space.Vec {
	if !b.Wrap {
		return space.Vec{}
	}
	return space.Vec(b.Size)
}

// Inside returns p wrapped into the box. If the box does not wrap, it returns p unchanged.
func (b Box) Inside(p Vec) Vec {
	if !b.Wrap {
		return p
	}
	return Vec{wrapAxis(p.X, b.Size.X), wrapAxis(p.Y, b.Size.Y), wrapAxis(p.Z, b.Size.Z)}
}

func wrapAxis(x, size float64) float64 {
	if x >= 0 && x < size || size == 0 {
		return x
	}
	return wrapFar(x, size)
}

// wrapFar is apart so that wrapAxis is inlined.
func wrapFar(x, size float64) float64 {
	if x = math.Mod(x, size); x < 0 {
		x += size
	}
	if x == size {
		return 0 // rounded up from just below 0
	}
	return x
}

// Offset returns the shortest vector from one point to another.
func (b Box) Offset(from, to Vec) Vec {
	d := b.Inside(to).Sub(b.Inside(from))
	if !b.Wrap {
		return d
	}
	return Vec{space.Shortest(d.X, b.Size.X), space.Shortest(d.Y, b.Size.Y), space.Shortest(d.Z, b.Size.Z)}
}
