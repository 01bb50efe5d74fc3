package shoal

import (
	"fmt"
	"iter"
	"math"
)

// Cell is a place on a [Lattice]. It can serve as a component and as a key.
type Cell struct{ X, Y int }

// Lattice is the shape of a grid: cells from (0, 0) up to (Width, Height), with
// walls or, if Wrap is set, joined into a torus. It is a plain value.
type Lattice struct {
	Width, Height int
	Wrap          bool
}

// Len returns the number of cells.
func (l Lattice) Len() int { return l.Width * l.Height }

// Contains reports whether c lies between the edges.
func (l Lattice) Contains(c Cell) bool {
	return uint(c.X) < uint(l.Width) && uint(c.Y) < uint(l.Height)
}

// Index returns c's number, counting row by row. On a torus, a cell beyond the edges wraps around.
// Otherwise Index panics for such a cell.
func (l Lattice) Index(c Cell) int { return l.indexOr(c, 0, Lattice.indexBeyond) }

// indexOn is Index for a lattice on which these axes wrap too.
func (l Lattice) indexOn(c Cell, wraps Axes) int { return l.indexOr(c, wraps, Lattice.indexBeyond) }

// indexOr takes its slow path as a parameter, since the compiler counts a call of
// one as cheap enough to inline.
func (l Lattice) indexOr(c Cell, wraps Axes, beyond func(Lattice, Cell, Axes) int) int {
	if uint(c.X) < uint(l.Width) && uint(c.Y) < uint(l.Height) {
		return c.Y*l.Width + c.X
	}
	return beyond(l, c, wraps)
}

//go:noinline
func (l Lattice) indexBeyond(c Cell, wraps Axes) int { return l.axes(wraps).indexBeyond(c) }

// axes returns l with these axes wrapping too. All that happens at an edge is left to that.
func (l Lattice) axes(wraps Axes) AxisLattice {
	if l.Wrap {
		wraps = WrapX | WrapY
	}
	return AxisLattice{l.Width, l.Height, wraps}
}

// Cell returns the cell with this [Lattice.Index].
func (l Lattice) Cell(index int) Cell {
	if uint(index|l.Width) <= math.MaxInt32 { // a narrow division takes as little as a third of the time
		y := int(uint32(index) / uint32(l.Width))
		return Cell{index - y*l.Width, y}
	}
	return Cell{index % l.Width, index / l.Width}
}

// mooreSteps lead from a cell to the 8 that touch it, row by row.
var mooreSteps = [...]Cell{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}

// Moore yields the other cells within a square of this radius around c, each once, row by row. With
// radius 1 those are the 8 that touch it.
func (l Lattice) Moore(c Cell, radius int) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		if x, y := c.X, c.Y; radius == 1 && l.surrounds(c) {
			_ = yield(Cell{x - 1, y - 1}) && yield(Cell{x, y - 1}) && yield(Cell{x + 1, y - 1}) &&
				yield(Cell{x - 1, y}) && yield(Cell{x + 1, y}) &&
				yield(Cell{x - 1, y + 1}) && yield(Cell{x, y + 1}) && yield(Cell{x + 1, y + 1})
		} else {
			l.axes(0).around(c, radius, false)(yield)
		}
	}
}

// VonNeumann yields the other cells that are at most radius steps from c along the axes, each once,
// row by row. With radius 1 those are the 4 that share an edge with it.
func (l Lattice) VonNeumann(c Cell, radius int) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		if x, y := c.X, c.Y; radius == 1 && l.surrounds(c) {
			_ = yield(Cell{x, y - 1}) && yield(Cell{x - 1, y}) && yield(Cell{x + 1, y}) && yield(Cell{x, y + 1})
		} else {
			l.axes(0).around(c, radius, true)(yield)
		}
	}
}

// surrounds reports whether c and all that touch it lie between the edges.
func (l Lattice) surrounds(c Cell) bool {
	return c.X > 0 && c.Y > 0 && c.X < l.Width-1 && c.Y < l.Height-1
}

// mustSuit panics unless l is a valid shape for a part, which has the shape held.
func (l Lattice) mustSuit(id partID, held Lattice) {
	switch {
	case l.Width < 1 || l.Height < 1 || l.Width > (math.MaxInt32-1)/l.Height:
		panic(fmt.Sprintf("shoal: the %v is %d×%d; give it at least one cell, and under 2³¹", id, l.Width, l.Height))
	case l != held:
		panic(fmt.Sprintf("shoal: the world has the %v as %+v, not %+v; give this one its own name", id, held, l))
	}
}
