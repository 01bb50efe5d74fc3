package kit_test

import (
	"iter"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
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
				AssertUniform(t, slices.Collect(maps.Values(counts)))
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
	AssertUniform(t, counts)
}

func TestCellBeyondTheEdgeWrapsOrPanics(t *testing.T) {
	l, off := shoal.Lattice{Width: 4, Height: 3}, shoal.Cell{X: -5, Y: 7}
	assert.False(t, l.Contains(off))
	assert.ErrorContains(t, PanicOf(func() { l.Index(off) }), "off the 4×3 lattice")
	l.Wrap = true
	assert.Equal(t, shoal.Cell{X: 3, Y: 1}, l.Cell(l.Index(off)))
}

func TestIndexAndCellAtTheExtremes(t *testing.T) {
	l := shoal.Lattice{Width: 7, Height: 3, Wrap: true}
	for _, at := range []int{math.MinInt, -8, -7, -1, 0, 6, 7, 14, math.MaxInt32, math.MaxInt} {
		assert.Equal(t, (at%3+3)%3*7+(at%7+7)%7, l.Index(shoal.Cell{X: at, Y: at}), at)
		assert.Equal(t, shoal.Cell{X: at % 7, Y: at / 7}, l.Cell(at), at)
	}
}

func TestNeighbourhoodsGoRowByRowAndStopWhenTold(t *testing.T) {
	walled := shoal.Lattice{Width: 4, Height: 4}
	for i := range walled.Len() {
		for _, cells := range []iter.Seq[shoal.Cell]{walled.Moore(walled.Cell(i), 1), walled.VonNeumann(walled.Cell(i), 1)} {
			all := slices.Collect(cells)
			assert.True(t, slices.IsSortedFunc(all, func(a, b shoal.Cell) int { return walled.Index(a) - walled.Index(b) }))
			for stop := 1; stop <= len(all); stop++ {
				calls := 0
				cells(func(shoal.Cell) bool { calls++; return calls < stop })
				assert.Equal(t, stop, calls)
			}
		}
	}
}
