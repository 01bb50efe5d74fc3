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

// Index returns c's number, counting row by row. A cell beyond the edges wraps
// round on a torus, and otherwise panics.
func (l Lattice) Index(c Cell) int { return l.indexOr(c, Lattice.indexBeyond) }

// indexOr takes its slow path as a parameter, since the compiler counts a call of
// one as cheap enough to inline.
func (l Lattice) indexOr(c Cell, beyond func(Lattice, Cell) int) int {
	if uint(c.X) < uint(l.Width) && uint(c.Y) < uint(l.Height) {
		return c.Y*l.Width + c.X
	}
	return beyond(l, c)
}

//go:noinline
func (l Lattice) indexBeyond(c Cell) int {
	c = l.wrap(c)
	return c.Y*l.Width + c.X
}

// Cell reverses [Lattice.Index].
func (l Lattice) Cell(index int) Cell {
	if uint(index|l.Width) <= math.MaxInt32 { // a narrow division takes as little as a third of the time
		y := int(uint32(index) / uint32(l.Width))
		return Cell{index - y*l.Width, y}
	}
	return Cell{index % l.Width, index / l.Width}
}

func (l Lattice) wrap(c Cell) Cell {
	if !l.Wrap {
		panic(fmt.Sprintf("shoal: cell (%d, %d) is off the %d×%d lattice; check with Contains, or set Wrap",
			c.X, c.Y, l.Width, l.Height))
	}
	return Cell{modulo(c.X, l.Width), modulo(c.Y, l.Height)}
}

// modulo returns the place from 0 up to size that at wraps to. It divides only for a place that is over a lap away.
func modulo(at, size int) int {
	if at < -size || at-size >= size {
		at %= size
	}
	switch {
	case at < 0:
		return at + size
	case at >= size:
		return at - size
	}
	return at
}

// inside returns c wrapped into the lattice.
func (l Lattice) inside(c Cell) Cell {
	if l.Contains(c) {
		return c
	}
	return l.wrap(c)
}

// reach returns the offsets from a coordinate, within radius, that lead to
// distinct cells of an axis.
func (l Lattice) reach(at, size, radius int) (least, most int) {
	if l.Wrap {
		return -min(radius, (size-1)/2), min(radius, size/2)
	}
	return -min(radius, at), min(radius, size-1-at)
}

// Moore yields the other cells within a square of this radius round c, each
// once, row by row. With radius 1 those are the 8 that touch it.
func (l Lattice) Moore(c Cell, radius int) iter.Seq[Cell] { return l.around(c, radius, false) }

// VonNeumann yields the other cells within so many steps along the axes from c,
// each once, row by row. With radius 1 those are the 4 that share an edge with it.
func (l Lattice) VonNeumann(c Cell, radius int) iter.Seq[Cell] { return l.around(c, radius, true) }

// The steps from a cell to those that touch it, and to those that share an edge with it.
var (
	mooreSteps      = [...]Cell{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}
	vonNeumannSteps = [...]Cell{{0, -1}, {-1, 0}, {1, 0}, {0, 1}}
)

// around calls yield in one place only, so that the compiler inlines the body of the caller's loop.
func (l Lattice) around(c Cell, radius int, diamond bool) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		steps := mooreSteps[:]
		if diamond {
			steps = vonNeumannSteps[:]
		}
		var rest *survey
		if radius != 1 || c.X < 1 || c.Y < 1 || c.X >= l.Width-1 || c.Y >= l.Height-1 {
			rest = new(survey) // stays on the stack
			steps = rest.start(l, c, radius, diamond)
		}
		for {
			for _, step := range steps {
				if !yield(Cell{c.X + step.X, c.Y + step.Y}) {
					return
				}
			}
			if rest == nil || rest.dy > rest.bottom {
				return
			}
			steps = rest.more()
		}
	}
}

// A survey lists the steps to the cells of any neighbourhood, some at a time. It
// belongs to one goroutine.
type survey struct {
	lattice        Lattice
	from, centre   Cell // as given, and wrapped
	radius, bottom int
	diamond        bool
	dx, dy         int // the offset to go on from
	steps          [24]Cell
}

//go:noinline
func (s *survey) start(l Lattice, c Cell, radius int, diamond bool) []Cell {
	s.lattice, s.from, s.centre, s.radius, s.diamond, s.dx = l, c, l.inside(c), radius, diamond, math.MinInt
	if radius < 0 {
		s.dy = 1
		return nil
	}
	s.dy, s.bottom = l.reach(s.centre.Y, l.Height, radius)
	return s.more()
}

func (s *survey) more() []Cell {
	l, n := s.lattice, 0
	for ; s.dy <= s.bottom; s.dx, s.dy = math.MinInt, s.dy+1 {
		across := s.radius
		if s.diamond {
			across -= max(s.dy, -s.dy)
		}
		left, right := l.reach(s.centre.X, l.Width, across)
		down := modulo(s.centre.Y+s.dy, l.Height) - s.from.Y
		for dx := max(left, s.dx); dx <= right; dx++ {
			if n == len(s.steps) {
				s.dx = dx
				return s.steps[:]
			}
			if dx != 0 || s.dy != 0 {
				s.steps[n] = Cell{modulo(s.centre.X+dx, l.Width) - s.from.X, down}
				n++
			}
		}
	}
	return s.steps[:n]
}

// mustSuit panics unless l is a valid shape for h, which has the shape held.
func (l Lattice) mustSuit(id holdingID, held Lattice) {
	switch {
	case l.Width < 1 || l.Height < 1 || l.Width > (math.MaxInt32-1)/l.Height:
		panic(fmt.Sprintf("shoal: the %v is %d×%d; give it at least one cell, and under 2³¹", id, l.Width, l.Height))
	case l != held:
		panic(fmt.Sprintf("shoal: the world has the %v as %+v, not %+v; give this one its own name", id, held, l))
	}
}
