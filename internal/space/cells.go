package space

import "math"

// bounds is the least box round some points. It is a plain value.
type bounds struct{ low, high Vec }

func noBounds() bounds {
	inf := math.Inf(1)
	return bounds{Vec{inf, inf, inf}, Vec{-inf, -inf, -inf}}
}

func (b *bounds) join(c bounds) {
	b.low = Vec{min(b.low.X, c.low.X), min(b.low.Y, c.low.Y), min(b.low.Z, c.low.Z)}
	b.high = Vec{max(b.high.X, c.high.X), max(b.high.Y, c.high.Y), max(b.high.Z, c.high.Z)}
}

// cells cuts space into cells about a radius wide, and gives them numbers, which
// are in sequence along x. So a ball covers a few runs of numbers.
//
// Where the points fill their bounds, each cell has its own number. Where they
// would leave most of those unused, as a line or a few clusters do, small tiles
// of cells get their first number from a hash. Cells far apart may then share a
// number, but no shape makes that likelier, and the distance weeds strangers out.
//
// It is plain data, safe for concurrent reading.
type cells struct {
	x, y, z axis
	numbers int
	bases   uint64 // how many numbers a tile may start at; 0 without hashing
}

const (
	tileX, tileY, tileZ = 16, 4, 4
	// spareNumbers lets a few points do without hashing in a roomy box.
	spareNumbers = 512
	mostNumbers  = 1 << 30
)

func newCells(m *Metric, b bounds, points int) cells {
	cut := func(origin Vec, split float64) cells {
		return cells{
			x: newAxis(m, 0, origin.X, b.low.X, b.high.X, split),
			y: newAxis(m, 1, origin.Y, b.low.Y, b.high.Y, 1),
			z: newAxis(m, 2, origin.Z, b.low.Z, b.high.Z, 1),
		}
	}
	// Narrower cells along x leave less of a run outside the ball.
	for _, try := range [...]struct{ split, perPoint float64 }{{4, 4}, {2, 4}, {1, 8}} {
		c := cut(b.low, try.split)
		total := float64(c.x.count) * float64(c.y.count) * float64(c.z.count)
		if total <= min(float64(try.perPoint*float64(points))+spareNumbers, mostNumbers) {
			c.numbers = int(total)
			return c
		}
	}
	// Measured from one far stray, all other places would round to the same.
	c := cut(Vec{}, 1)
	c.bases = min(4*uint64(points)+spareNumbers, mostNumbers)
	c.numbers = int(c.bases) + tileX*tileY*tileZ
	return c
}

// number returns the number of a place's cell.
func (c *cells) number(p *Vec) uint32 {
	if c.bases > 0 {
		return uint32(c.hashed(c.x.home(p.X), c.y.home(p.Y), c.z.home(p.Z)))
	}
	return uint32((c.z.denseHome(p.Z)*c.y.count+c.y.denseHome(p.Y))*c.x.count + c.x.denseHome(p.X))
}

// inland reports whether all that is near a place is so without going round.
func (c *cells) inland(p *Vec) bool {
	return p.X > c.x.inner && p.X < c.x.outer && p.Y > c.y.inner && p.Y < c.y.outer && p.Z > c.z.inner && p.Z < c.z.outer
}

func (c *cells) hashed(i, j, k int64) int64 {
	x, y, z := uint64(i), uint64(j), uint64(k)
	h := x/tileX*0x9e3779b97f4a7c15 + y/tileY*0xc2b2ae3d27d4eb4f + z/tileZ*0x165667b19e3779f9
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return int64(h>>32*c.bases>>32 + x%tileX + tileX*(y%tileY+tileY*(z%tileZ)))
}

// An axis is one direction of cells. They go right round it if it wraps, and
// otherwise from the lowest point to the highest.
type axis struct {
	origin       float64
	density      float64 // cells per unit of length
	reach        float64 // no near point is further off along the axis
	first, count int64
	wraps        bool
	inner, outer float64 // from between these, nothing is near round the ends
}

func newAxis(m *Metric, dimension int, origin, low, high, split float64) axis {
	period := m.period[dimension]
	a := axis{reach: beyond(m.radius, period), wraps: !math.IsInf(period, 0)}
	if a.wraps {
		a.count = int64(max(period/a.reach*split, 1))
		a.density = float64(a.count) / period
		a.inner, a.outer = a.reach, period-beyond(a.reach, period)
		return a
	}
	a.origin, a.density = origin, split/a.reach
	a.inner, a.outer = math.Inf(-1), math.Inf(1)
	a.first = a.cell(low)
	a.count = max(a.cell(high)-a.first+1, 1)
	return a
}

// cell never falls as x rises, which is all that a search relies on.
func (a *axis) cell(x float64) int64 {
	const far = 1 << 60
	if x = (x - a.origin) * a.density; x > far {
		return far
	} else if x > -far {
		return int64(math.Floor(x))
	}
	return -far
}

// home returns the cell of x, counting from the first.
func (a *axis) home(x float64) int64 { return max(min(a.cell(x)-a.first, a.count-1), 0) }

// denseHome is home for cells without hashing, whose first is 0.
func (a *axis) denseHome(x float64) int64 {
	if x = (x - a.origin) * a.density; x >= float64(a.count) {
		return a.count - 1
	} else if x > 0 {
		return int64(x)
	}
	return 0
}

// span returns the first of the cells within reach of x and how many there are,
// none twice. They go on from 0 after the last.
func (a *axis) span(x float64) (first, n int64) {
	if a.count == 1 {
		return 0, 1
	}
	first, last := a.cell(x-a.reach)-a.first, a.cell(x+a.reach)-a.first
	if !a.wraps {
		first = max(first, 0)
		return first, min(last, a.count-1) - first + 1
	}
	if n = last - first + 1; n >= a.count {
		return 0, a.count
	}
	// The limits only matter for a place that a forged file put outside the box.
	return max(min(first+first>>63&a.count, a.count-1), 0), n
}

func (a *axis) next(cell int64) int64 {
	if cell++; cell == a.count {
		return 0
	}
	return cell
}
