package space

import "github.com/shoal-ecs/shoal/internal/buffer"

// sweepSize is the most points that a sweep looks ahead by.
const sweepSize = 32

// A sweep has sifted for some consecutive points. Each stage of one search has to
// wait for the last, whereas the processor overlaps one stage of several.
// It belongs to one goroutine at a time.
type sweep struct {
	from, to int
	runs     []run
	hits     []uint32
	starts   [sweepSize + 1]int // of each point's hits, and one more
	inland   [sweepSize]bool
}

// advance sifts for some of the points from from up to to.
func (w *sweep) advance(g *grid, from, to int) {
	var starts [sweepSize + 1]int // of each point's runs
	runs, room, n := w.runs[:0], siftStep, 0
	// A crowd ends the sweep early, so that the hits stay in the cache.
	for ; n < min(sweepSize, to-from) && room < 1<<12; n++ {
		at := &g.sites.at(uint32(from + n)).At
		w.inland[n] = g.cells.inland(at)
		runs = g.appendRuns(runs, at, w.inland[n])
		room += g.count(runs[starts[n]:])
		starts[n+1] = len(runs)
	}
	w.from, w.to, w.runs, w.hits = from, from+n, runs, buffer.Resize(w.hits, room)
	var z sketch
	for k := range n {
		if !g.sketcher.flat() {
			z = g.z[from+k]
		}
		w.starts[k+1] = w.starts[k] + sift(g, g.xy[from+k], z, runs[starts[k]:starts[k+1]], w.hits[w.starts[k]:])
	}
}
