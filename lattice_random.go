package shoal

// RandomCell returns any cell, each equally likely.
func (l Lattice) RandomCell(r *Rand) Cell { return Cell{r.IntN(l.Width), r.IntN(l.Height)} }

// RandomNeighbour returns one of the cells of Moore(c, 1), each equally likely,
// or c if it is the only cell.
func (l Lattice) RandomNeighbour(c Cell, r *Rand) Cell {
	c = l.inside(c)
	left, right := l.reach(c.X, l.Width, 1)
	top, bottom := l.reach(c.Y, l.Height, 1)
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
