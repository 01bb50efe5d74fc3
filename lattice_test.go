package shoal_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

// tinyLattices are small enough for a neighbourhood to meet itself round a torus.
func tinyLattices() (all []shoal.Lattice) {
	for i := range 5 * 5 * 2 {
		all = append(all, shoal.Lattice{Width: 1 + i%5, Height: 1 + i/5%5, Wrap: i >= 25})
	}
	return all
}

func neighboursByBruteForce(l shoal.Lattice, c shoal.Cell, near func(dx, dy int) bool) (cells []shoal.Cell) {
	gap := func(a, b, size int) int {
		d := max(a-b, b-a)
		if l.Wrap {
			return min(d, size-d)
		}
		return d
	}
	for i := range l.Len() {
		if other := l.Cell(i); other != c && near(gap(c.X, other.X, l.Width), gap(c.Y, other.Y, l.Height)) {
			cells = append(cells, other)
		}
	}
	return cells
}

func TestNeighbourhoodsMatchBruteForce(t *testing.T) {
	for _, l := range tinyLattices() {
		byIndex := func(a, b shoal.Cell) int { return l.Index(a) - l.Index(b) }
		for i := range l.Len() {
			c := l.Cell(i)
			require.Equal(t, i, l.Index(c))
			for _, radius := range []int{-1, 0, 1, 2, 3, math.MaxInt} {
				square := neighboursByBruteForce(l, c, func(dx, dy int) bool { return max(dx, dy) <= radius })
				diamond := neighboursByBruteForce(l, c, func(dx, dy int) bool { return dx+dy <= radius })
				require.Equal(t, square, slices.SortedFunc(l.Moore(c, radius), byIndex), "%+v %v %d", l, c, radius)
				require.Equal(t, diamond, slices.SortedFunc(l.VonNeumann(c, radius), byIndex), "%+v %v %d", l, c, radius)
			}
		}
	}
}

func TestRandomNeighbourIsUniformOverMoore(t *testing.T) {
	r := shoal.NewWorld().Rand("walk")
	for _, l := range tinyLattices() {
		for _, c := range []shoal.Cell{{}, l.Cell(l.Len() / 2), l.Cell(l.Len() - 1)} {
			counts := map[shoal.Cell]int{}
			for range 800 {
				counts[l.RandomNeighbour(c, &r)]++
			}
			want := slices.Collect(l.Moore(c, 1))
			if l.Len() == 1 {
				want = []shoal.Cell{c}
			}
			require.ElementsMatch(t, want, slices.Collect(maps.Keys(counts)), "%+v %v", l, c)
			if len(counts) > 1 {
				assertUniform(t, slices.Collect(maps.Values(counts)))
			}
		}
	}
}

func TestRandomCellIsUniform(t *testing.T) {
	l, r := shoal.Lattice{Width: 5, Height: 3}, shoal.NewWorld().Rand("scatter")
	counts := make([]int, l.Len())
	for range 6000 {
		counts[l.Index(l.RandomCell(&r))]++
	}
	assertUniform(t, counts)
}

func TestCellBeyondTheEdgeWrapsOrPanics(t *testing.T) {
	l, off := shoal.Lattice{Width: 4, Height: 3}, shoal.Cell{X: -5, Y: 7}
	assert.False(t, l.Contains(off))
	assert.ErrorContains(t, panicOf(func() { l.Index(off) }), "off the 4×3 lattice")
	l.Wrap = true
	assert.Equal(t, shoal.Cell{X: 3, Y: 1}, l.Cell(l.Index(off)))
}
