package space

import (
	"cmp"
	"slices"
)

// A grid is the part of an [Index] that does not depend on the payload.
type grid struct {
	metric   Metric
	cells    cells
	sketcher sketcher
	starts   []uint32 // for each number and one more, where its points begin
	sites    column[site]
	xy, z    []sketch // of each point, with room for siftStep more; z is unused if they are flat
	ranks    []uint32 // of each point: how many were put before it
	size     int
	lead     uintptr // the bytes before each site that may be copied with it; see gatherGo
	whole    bool    // a failed tick can leave a sort unfinished
	version  uint64  // counts the sorts
}

// A run is the points from one index up to another.
type run struct{ from, to uint32 }

// count returns how many points the runs hold.
func (g *grid) count(runs []run) (n int) {
	for _, r := range runs {
		if uint(r.to) > uint(g.size) {
			panic("space: an index was searched while it was being sorted") // the assembly checks no bounds
		}
		n += int(r.to - r.from)
	}
	return n
}

// appendRuns appends those that hold all points near a place, none twice.
func (g *grid) appendRuns(runs []run, at *Vec, inland bool) []run {
	if inland && g.cells.bases == 0 {
		return g.inlandRuns(runs, at)
	}
	return g.anyRuns(runs, at)
}

func (g *grid) anyRuns(runs []run, at *Vec) []run {
	before := len(runs)
	c, starts := &g.cells, g.starts
	firstX, nx := c.x.span(at.X)
	firstY, ny := c.y.span(at.Y)
	k, nz := c.z.span(at.Z)
	if nx <= 0 {
		return runs
	}
	add := func(number, n int64) {
		if r := (run{starts[number], starts[number+n]}); r.from < r.to {
			runs = append(runs, r)
		}
	}
	ahead := min(nx, c.x.count-firstX)
	for ; nz > 0; k, nz = c.z.next(k), nz-1 {
		for j, left := firstY, ny; left > 0; j, left = c.y.next(j), left-1 {
			if c.bases == 0 {
				row := (k*c.y.count + j) * c.x.count
				if add(row+firstX, ahead); ahead < nx {
					add(row, nx-ahead)
				}
				continue
			}
			for i, left := firstX, nx; left > 0; {
				n := min(left, tileX-i%tileX, c.x.count-i)
				add(c.hashed(i, j, k), n)
				i, left = c.x.next(i+n-1), left-n
			}
		}
	}
	if c.bases > 0 {
		return runs[:before+disjoint(runs[before:])]
	}
	return runs
}

// inlandRuns is a shorter way than anyRuns, for cells without hashing and a place inland.
func (g *grid) inlandRuns(runs []run, at *Vec) []run {
	x, y, z := &g.cells.x, &g.cells.y, &g.cells.z
	from, to := x.denseHome(at.X-x.reach), x.denseHome(at.X+x.reach)+1
	firstY, lastY := y.denseHome(at.Y-y.reach), y.denseHome(at.Y+y.reach)
	var k, lastZ int64
	if z.count > 1 {
		k, lastZ = z.denseHome(at.Z-z.reach), z.denseHome(at.Z+z.reach)
	}
	for ; k <= lastZ; k++ {
		for row, last := (k*y.count+firstY)*x.count, (k*y.count+lastY)*x.count; row <= last; row += x.count {
			if r := (run{g.starts[row+from], g.starts[row+to]}); r.from < r.to {
				runs = append(runs, r)
			}
		}
	}
	return runs
}

// disjoint sorts runs and joins those that overlap, as they may if two tiles do.
// It returns how many are left.
func disjoint(runs []run) int {
	if len(runs) > 64 { // only a search with a larger radius has so many
		slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.from, b.from) })
	}
	for i, r := range runs {
		for ; i > 0 && runs[i-1].from > r.from; i-- {
			runs[i] = runs[i-1]
		}
		runs[i] = r
	}
	n := 0
	for _, r := range runs {
		if n > 0 && r.from <= runs[n-1].to {
			runs[n-1].to = max(runs[n-1].to, r.to)
		} else {
			runs[n] = r
			n++
		}
	}
	return n
}
