package shoal

import (
	"fmt"
	"iter"

	"github.com/shoal-ecs/shoal/internal/count"
)

// AtAll returns the values of some cells, in a slice that is valid until the task ends. On a large
// grid it is several times as fast as a loop that calls [GridReader.At] and acts on each value,
// because the waits for memory overlap.
func (r GridReader[T]) AtAll(t *Task, cells []Cell) []T {
	r.use.MustHold()
	values, all, shape := scratch[T](t, len(cells)), r.state.Cells, r.state.Lattice
	for i, c := range cells {
		values[i] = all[shape.indexOn(c, r.wraps)]
	}
	return values
}

// CountAround counts, for each of the cells, the [Lattice.Moore] neighbours that hold a wanted
// value. It yields each cell's index in cells, with its count. Pass one wanted value for all the
// cells, or one for each. The grid holds a value for each cell of l, as [GridReader.Cells] returns
// them. Values of one byte are counted a row at a time.
func CountAround[T comparable](l Lattice, grid []T, cells []Cell, radius int, wanted ...T) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) { countAround(l, grid, cells, radius, wanted, yield) }
}

func countAround[T comparable](l Lattice, grid []T, cells []Cell, radius int, wanted []T, yield func(int, int) bool) {
	if len(grid) != l.Len() || len(wanted) != 1 && len(wanted) != len(cells) {
		panic(fmt.Sprintf("shoal: CountAround has %d values for a %d×%d lattice, and wants %d for %d cells; "+
			"pass the Cells of a grid of that shape, and want one value or one for each cell",
			len(grid), l.Width, l.Height, len(wanted), len(cells)))
	}
	inner := l.inner(radius)
	var squares count.Batch[T]
	for i := 0; i < len(cells); {
		n := 0
		for _, c := range cells[i:min(i+count.BatchSize, len(cells))] {
			corner := Cell{c.X - radius, c.Y - radius}
			if !inner.Contains(corner) {
				break
			}
			squares.Corners[n], squares.Wanted[n] = corner.Y*l.Width+corner.X, wanted[min(i+n, len(wanted)-1)]
			n++
		}
		if squares.Count(n, grid, l.Width, radius); n == 0 {
			squares.Counts[0], n = countAtEdge(l, grid, cells[i], radius, wanted[min(i, len(wanted)-1)]), 1
		}
		for _, found := range squares.Counts[:n] {
			if !yield(i, found) {
				return
			}
			i++
		}
	}
}

func countAtEdge[T comparable](l Lattice, values []T, c Cell, radius int, v T) (n int) {
	for other := range l.Moore(c, radius) {
		if values[other.Y*l.Width+other.X] == v {
			n++
		}
	}
	return n
}
