package space

import "slices"

// SavedCells and SavedIndex are how snapshots of format 1 hold points: sorted
// into cells that the file describes. A file may have any cells, since an [Index]
// is made afresh from the points, and [SavedIndex.Keep] uses a single one.
//
// They are plain data.
type SavedCells struct {
	Axes [3]struct {
		Period, Density float64
		Cells, Numbers  int64
	}
	Radius float64
}

// SavedIndex is described with [SavedCells].
type SavedIndex[P any] struct {
	Starts []uint32
	Items  []Point[P]
}

// OneCell returns the cells that do not divide a space with these periods.
func OneCell(period Vec, radius float64) SavedCells {
	c := SavedCells{Radius: radius}
	for i, p := range [...]float64{period.X, period.Y, period.Z} {
		c.Axes[i].Period, c.Axes[i].Cells, c.Axes[i].Numbers = p, 1, 1
	}
	return c
}

// Period reverses [OneCell].
func (c *SavedCells) Period() Vec { return Vec{c.Axes[0].Period, c.Axes[1].Period, c.Axes[2].Period} }

// Keep makes s hold the points, without copying them, in one cell.
func (s *SavedIndex[P]) Keep(points []Point[P]) {
	s.Starts, s.Items = append(s.Starts[:0], 0, uint32(len(points))), points
}

// Valid reports whether the starts fit the points and the cells.
func (s *SavedIndex[P]) Valid(c *SavedCells) bool {
	if len(s.Starts) == 0 {
		return len(s.Items) == 0
	}
	numbers := int64(len(s.Starts) - 1)
	if s.Starts[0] != 0 || !slices.IsSorted(s.Starts) || uint64(s.Starts[numbers]) != uint64(len(s.Items)) {
		return false
	}
	for _, a := range c.Axes {
		if a.Numbers < 1 || numbers%a.Numbers != 0 {
			return len(s.Items) == 0
		}
		numbers /= a.Numbers
	}
	return numbers == 1 || len(s.Items) == 0
}
