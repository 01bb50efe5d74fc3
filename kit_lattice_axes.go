package shoal

import (
	"fmt"
	"iter"
)

// AxisLattice is a [Lattice] that wraps on some axes only, such as a cylinder, and
// has walls across the others. It is a plain value.
type AxisLattice struct {
	Width, Height int
	Wrap          Axes
}

// lattice returns one that differs from l at most in having more walls.
func (l AxisLattice) lattice() Lattice {
	return Lattice{l.Width, l.Height, l.Wrap&(WrapX|WrapY) == WrapX|WrapY}
}

// Len returns the number of cells.
func (l AxisLattice) Len() int { return l.Width * l.Height }

// Contains reports whether c lies between the edges.
func (l AxisLattice) Contains(c Cell) bool {
	return Lattice{Width: l.Width, Height: l.Height}.Contains(c)
}

// Index returns c's number, counting row by row. A cell beyond an edge wraps around if that axis
// wraps. Otherwise Index panics.
func (l AxisLattice) Index(c Cell) int { return l.indexOr(c, AxisLattice.indexBeyond) }

// indexOr is written out as [Lattice.indexOr] is, since a conversion to that would be too much to inline.
func (l AxisLattice) indexOr(c Cell, beyond func(AxisLattice, Cell) int) int {
	if uint(c.X) < uint(l.Width) && uint(c.Y) < uint(l.Height) {
		return c.Y*l.Width + c.X
	}
	return beyond(l, c)
}

func (l AxisLattice) indexBeyond(c Cell) int {
	c = l.wrap(c)
	return c.Y*l.Width + c.X
}

// Cell returns the cell with this [AxisLattice.Index].
func (l AxisLattice) Cell(index int) Cell { return Lattice{Width: l.Width}.Cell(index) }

// Inside returns c wrapped around the axes that wrap, and whether it is then between the walls.
func (l AxisLattice) Inside(c Cell) (Cell, bool) {
	if l.Wrap&WrapX != 0 {
		c.X = modulo(c.X, l.Width)
	}
	if l.Wrap&WrapY != 0 {
		c.Y = modulo(c.Y, l.Height)
	}
	return c, l.Contains(c)
}

// inside is Inside for a cell that must not be beyond a wall.
func (l AxisLattice) inside(c Cell) Cell {
	if l.Contains(c) {
		return c
	}
	return l.wrap(c)
}

func (l AxisLattice) wrap(c Cell) Cell {
	if l.Wrap&WrapX == 0 && uint(c.X) >= uint(l.Width) || l.Wrap&WrapY == 0 && uint(c.Y) >= uint(l.Height) {
		panic(fmt.Sprintf("shoal: cell (%d, %d) is off the %d×%d lattice; check with Contains, or set Wrap",
			c.X, c.Y, l.Width, l.Height))
	}
	return Cell{modulo(c.X, l.Width), modulo(c.Y, l.Height)}
}

// Moore yields the other cells in a square of this radius around c, as [Lattice.Moore] does.
func (l AxisLattice) Moore(c Cell, radius int) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		if plain := l.lattice(); radius == 1 && plain.surrounds(c) {
			plain.Moore(c, 1)(yield)
		} else {
			l.around(c, radius, false)(yield)
		}
	}
}

// VonNeumann yields the other cells within radius steps of c, as [Lattice.VonNeumann] does.
func (l AxisLattice) VonNeumann(c Cell, radius int) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		if plain := l.lattice(); radius == 1 && plain.surrounds(c) {
			plain.VonNeumann(c, 1)(yield)
		} else {
			l.around(c, radius, true)(yield)
		}
	}
}

// around yields any neighbourhood, at an edge too.
func (l AxisLattice) around(c Cell, radius int, diamond bool) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		c := l.inside(c)
		top, bottom := reach(l.Wrap&WrapY != 0, c.Y, l.Height, radius)
		for dy := top; dy <= bottom; dy++ {
			across, y := radius, modulo(c.Y+dy, l.Height)
			if diamond {
				across -= max(dy, -dy)
			}
			left, right := reach(l.Wrap&WrapX != 0, c.X, l.Width, across)
			for dx := left; dx <= right; dx++ {
				if (dx != 0 || dy != 0) && !yield(Cell{modulo(c.X+dx, l.Width), y}) {
					return
				}
			}
		}
	}
}

// reach returns the offsets from a coordinate, within radius, that lead to
// distinct cells of an axis.
func reach(wraps bool, at, size, radius int) (least, most int) {
	if wraps {
		return -min(radius, (size-1)/2), min(radius, size/2)
	}
	return -min(radius, at), min(radius, size-1-at)
}

// modulo returns the place from 0 up to size that at wraps to.
func modulo(at, size int) int {
	if uint(at) < uint(size) {
		return at
	}
	if at %= size; at < 0 {
		at += size
	}
	return at
}
