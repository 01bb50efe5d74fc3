package shoal

import "github.com/shoal-ecs/shoal/internal/space"

// Axes says which axes of an [AxisBox] or an [AxisLattice] wrap around. Combine several with |. It
// is a plain value.
type Axes uint8

// The axes that can wrap. A lattice has no Z.
const (
	WrapX Axes = 1 << iota
	WrapY
	WrapZ
)

// AxisBox is a [Box] that wraps on some axes only, such as a channel. It is a plain value.
type AxisBox struct {
	Size Vec
	Wrap Axes
}

// period returns the length of each axis that wraps, and 0 for the others.
func (b AxisBox) period() space.Vec {
	on := func(axis Axes, size float64) float64 {
		if b.Wrap&axis == 0 {
			return 0
		}
		return size
	}
	return space.Vec{X: on(WrapX, b.Size.X), Y: on(WrapY, b.Size.Y), Z: on(WrapZ, b.Size.Z)}
}

// turns returns a box that measures as b does, since an axis of size 0 does not wrap.
func (b AxisBox) turns() Box {
	period := Vec(b.period())
	return Box{period, period != Vec{}}
}

// Inside returns p wrapped into the box along the axes that wrap.
func (b AxisBox) Inside(p Vec) Vec { return b.turns().Inside(p) }

// Offset returns the shortest vector from one point to another.
func (b AxisBox) Offset(from, to Vec) Vec {
	turns := b.turns()
	d := turns.Inside(to).Sub(turns.Inside(from))
	// Shortest takes off a period at most, which is 0 for an axis that does not wrap.
	return Vec{space.Shortest(d.X, turns.Size.X), space.Shortest(d.Y, turns.Size.Y), space.Shortest(d.Z, turns.Size.Z)}
}

// NewAxisNeighbours returns w's neighbour search with this name, in a box that wraps on some axes
// only. A new one is empty.
func NewAxisNeighbours[P any](w *World, name string, box AxisBox, radius float64) Neighbours[P] {
	turns := box.turns()
	return newNeighbours(w, name, neighboursDefinition[P]{Box{box.Size, turns.Size == box.Size}, radius, turns.Size})
}

// AxisGrid is a [Grid] on a lattice that wraps on some axes only. Its own methods, its readers and
// its writers all wrap on those axes. It is an immutable value, safe to copy and to share.
type AxisGrid[T any] struct {
	AxisLattice
	Grid[T]
}

// NewAxisGrid returns w's grid with this name, on a lattice that wraps on some axes only. A new
// grid starts with zero values.
func NewAxisGrid[T any](w *World, name string, shape AxisLattice) AxisGrid[T] {
	g := NewGrid[T](w, name, shape.lattice())
	g.wraps = shape.Wrap
	return AxisGrid[T]{shape, g}
}

// AxisOccupants is [Occupants] on a lattice that wraps on some axes only. Its own methods, its
// readers and its writers all wrap on those axes. It is an immutable value, safe to copy and to
// share.
type AxisOccupants struct {
	AxisLattice
	Occupants
}

// NewAxisOccupants returns w's occupants with this name, on a lattice that wraps on some axes only.
// New occupants start empty.
func NewAxisOccupants(w *World, name string, shape AxisLattice) AxisOccupants {
	return AxisOccupants{shape, newOccupants(w, name, occupantsDefinition{shape.lattice(), shape.Wrap})}
}
