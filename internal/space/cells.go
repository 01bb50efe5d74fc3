// Package space cuts continuous space into numbered cells, and finds the cells
// that a ball touches.
package space

import "math"

// Cells numbers the cells of a box. Along x they are narrow and numbered in
// sequence, so that a ball covers a few long runs of them with little to spare.
//
// Cells keep their size however large the box is. Where there would be too
// many, the numbers repeat instead, and a distance test weeds out the strangers.
// So a crowd in a vast box is still spread over many cells.
//
// It is plain data, safe for concurrent reading.
type Cells struct {
	Axes   [3]Axis
	Radius float64
}

// Axis is one direction of [Cells].
type Axis struct {
	Period  float64 // 0 unless the axis wraps
	Density float64 // cells per unit of length
	Cells   int64   // across the box; a multiple of Numbers
	Numbers int64
}

const (
	// No axis has its numbers cut below fewestNumbers, which any ball fits in.
	fewestNumbers = 16
	mostCells     = 1 << 40
	// slack widens a search beyond any rounding of a cell's edge.
	slack = 1e-9
)

// New returns the cells for about so many points, searched with one radius.
func New(size [3]float64, wrap bool, radius float64, points int) Cells {
	c := Cells{Radius: radius}
	for i, perRadius := range [3]float64{4, 1, 1} {
		n := int64(min(max(size[i]/radius*perRadius, 1), mostCells))
		c.Axes[i] = Axis{Cells: n, Numbers: n}
	}
	for budget := float64(min(max(points, 1<<13), 1<<28)) * 2; ; {
		widest, total := &c.Axes[0], 1.0
		for i := range c.Axes {
			if total *= float64(c.Axes[i].Numbers); c.Axes[i].Numbers > widest.Numbers {
				widest = &c.Axes[i]
			}
		}
		if total <= budget || widest.Numbers < 2*fewestNumbers {
			break
		}
		widest.Numbers /= 2
	}
	for i := range c.Axes {
		a := &c.Axes[i]
		if size[i] == 0 {
			continue
		}
		a.Cells -= a.Cells % a.Numbers
		a.Density = float64(a.Cells) / size[i]
		if wrap {
			a.Period = size[i]
		}
	}
	return c
}

// Len returns how many numbers there are.
func (c *Cells) Len() int { return int(c.Axes[0].Numbers * c.Axes[1].Numbers * c.Axes[2].Numbers) }

// Number returns the number of the cell of a finite point, which on an axis
// that wraps must be inside the box.
func (c *Cells) Number(p [3]float64) int {
	var number int64
	for i := 2; i >= 0; i-- {
		a := &c.Axes[i]
		cell := a.cell(p[i])
		if a.Period > 0 {
			cell = min(cell, a.Cells-1)
		}
		number = number*a.Numbers + a.number(cell)
	}
	return int(number)
}

func (a *Axis) cell(x float64) int64 {
	const far = 1 << 60
	switch x *= a.Density; {
	case x > far:
		return far
	case x > -far:
		return int64(math.Floor(x))
	case x < 0:
		return -far
	}
	return 0 // an overflowed coordinate on a flat axis
}

func (a *Axis) number(cell int64) int64 {
	if uint64(cell) < uint64(a.Numbers) {
		return cell
	}
	return (cell%a.Numbers + a.Numbers) % a.Numbers
}

// span returns the cells within reach of x, but no number twice.
func (a *Axis) span(x, reach float64) (first, last int64, whole bool) {
	first, last = a.cell(x-reach), a.cell(x+reach)
	if last-first >= a.Numbers {
		return 0, a.Numbers - 1, true
	}
	return first, last, false
}

// view returns where x is as seen from the stored points of a cell, and how far
// it is from that cell at least.
func (a *Axis) view(x float64, cell int64, whole bool, margin float64) (seen, gap float64) {
	if !whole && a.Density > 0 {
		at := x * a.Density
		if gap = float64(cell) - at; gap < 0 {
			gap = at - float64(cell+1)
		}
		if gap = gap/a.Density - margin; !(gap > 0) || math.Abs(at) > mostCells {
			gap = 0
		}
	}
	return a.image(x, cell), gap
}

func (a *Axis) image(x float64, cell int64) float64 {
	switch {
	case cell < 0:
		return x + a.Period
	case cell >= a.Cells:
		return x - a.Period
	}
	return x
}

// marginOf returns more than the rounding error of coordinates up to x.
func marginOf(x float64) float64 { return x * 0x1p-48 }

// Run is the cells with the numbers from From up to To.
type Run struct {
	From, To int
	// Centre is the ball's centre as seen from those cells' points.
	Centre [3]float64
}

// Ball appends to runs those that hold every point within the radius of p, no
// cell twice. It also returns a distance from a run's centre that no such point
// is beyond, however its own distance was rounded.
func (c *Cells) Ball(runs []Run, p [3]float64) (_ []Run, reach float64) {
	x, y, z := &c.Axes[0], &c.Axes[1], &c.Axes[2]
	margin := slack*c.Radius + marginOf(math.Abs(p[0])+math.Abs(p[1])+math.Abs(p[2])+x.Period+y.Period+z.Period)
	reach = c.Radius + margin
	firstZ, lastZ, wholeZ := z.span(p[2], reach)
	firstY, lastY, wholeY := y.span(p[1], reach)
	// A ball that meets itself round the box sees a cell from no single side.
	blind := wholeZ && z.Period > 0 || wholeY && y.Period > 0
	for k := firstZ; k <= lastZ; k++ {
		seenZ, gapZ := z.view(p[2], k, wholeZ, margin)
		for j := firstY; j <= lastY; j++ {
			seenY, gapY := y.view(p[1], j, wholeY, margin)
			left := reach*reach - gapY*gapY - gapZ*gapZ
			if left < 0 {
				continue
			}
			row := (z.number(k)*y.Numbers + y.number(j)) * x.Numbers
			first, last, whole := x.span(p[0], math.Sqrt(left)+margin)
			blind = blind || whole && x.Period > 0
			for first <= last {
				from := x.number(first)
				n := min(last-first+1, x.Numbers-from)
				runs = append(runs, Run{int(row + from), int(row + from + n), [3]float64{x.image(p[0], first), seenY, seenZ}})
				first += n
			}
		}
	}
	if blind {
		reach = math.Inf(1)
	}
	return runs, reach
}
