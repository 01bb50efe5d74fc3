package shoal

// RandomCell returns any cell, each equally likely.
func (l Lattice) RandomCell(r *Rand) Cell { return Cell{r.IntN(l.Width), r.IntN(l.Height)} }

// RandomNeighbour returns one of the cells of Moore(c, 1), each equally likely,
// or c if it is the only cell.
func (l Lattice) RandomNeighbour(c Cell, r *Rand) Cell {
	// A cell away from the edges has all 8, and IntN(8) is the top 3 bits of a draw.
	if l.inner(1).Contains(Cell{c.X - 1, c.Y - 1}) {
		return c.moore(r.Uint64() >> 61)
	}
	return l.axes(0).randomNeighbourAtEdge(c, r)
}

// Wander replaces each of the cells with a [Lattice.RandomNeighbour] of it. Pass one cell for each
// of the task's entities. The entity's random stream with this salt decides its step.
func (l Lattice) Wander(t *Task, cells []Cell, salt uint64) { l.axes(0).Wander(t, cells, salt) }

// Wander replaces each of the cells with a random neighbour, as [Lattice.Wander] does.
func (l AxisLattice) Wander(t *Task, cells []Cell, salt uint64) {
	entities, inner := t.entitiesFor(len(cells)), l.lattice().inner(1)
	draws := t.Float64s(salt)[:len(cells)]
	for i, c := range cells {
		if inner.Contains(Cell{c.X - 1, c.Y - 1}) {
			cells[i] = c.moore(uint64(int32(8 * draws[i])))
		} else {
			rng := t.Rand(entities[i], salt)
			cells[i] = l.randomNeighbourAtEdge(c, &rng)
		}
	}
}

// moore returns one of the 8 cells that touch c, counting row by row.
func (c Cell) moore(number uint64) Cell {
	step := &mooreSteps[number%8]
	return Cell{c.X + step.X, c.Y + step.Y}
}

// RandomCell returns any cell, each equally likely.
func (l AxisLattice) RandomCell(r *Rand) Cell { return l.lattice().RandomCell(r) }

// RandomNeighbour returns a random cell that touches c, as [Lattice.RandomNeighbour] does.
func (l AxisLattice) RandomNeighbour(c Cell, r *Rand) Cell {
	if plain := l.lattice(); plain.surrounds(c) {
		return plain.RandomNeighbour(c, r)
	}
	return l.randomNeighbourAtEdge(c, r)
}

func (l AxisLattice) randomNeighbourAtEdge(c Cell, r *Rand) Cell {
	c = l.inside(c)
	left, right := reach(l.Wrap&WrapX != 0, c.X, l.Width, 1)
	top, bottom := reach(l.Wrap&WrapY != 0, c.Y, l.Height, 1)
	columns := uint32(right - left + 1)
	others := int(columns)*(bottom-top+1) - 1
	if others == 0 {
		return c
	}
	pick := r.IntN(others)
	if pick >= -top*int(columns)-left {
		pick++ // skips c itself
	}
	return l.inside(Cell{c.X + left + int(uint32(pick)%columns), c.Y + top + int(uint32(pick)/columns)})
}

// inner returns the shape of the cells that have all their neighbours within a
// radius on the lattice. Its cell (0, 0) is the lattice's (radius, radius).
func (l Lattice) inner(radius int) Lattice {
	if radius < 0 || radius > l.Width/2 || radius > l.Height/2 {
		return Lattice{}
	}
	return Lattice{Width: l.Width - 2*radius, Height: l.Height - 2*radius}
}
