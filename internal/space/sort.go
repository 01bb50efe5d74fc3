package space

import (
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/shoal-ecs/shoal/commands"
)

// Sorter gathers points from parallel tasks, and sorts them into an [Index]. The
// cells are chosen only once all are there, to suit their number and bounds.
//
// One goroutine calls Begin, each task calls Put with its own number, and then
// the steps run. The caller keeps these stages apart.
type Sorter[P any] struct {
	parts []part[P] // by task
	dealer
}

// A dealer is the part of a [Sorter] that does not depend on the payload.
type dealer struct {
	queue   commands.Queue[ticket]
	shift   uint       // from a cell's number to its bucket
	offsets []int      // of each bucket's points, and one more
	before  []uint32   // how many points the tasks before each one put
	sorted  [][]ticket // by worker
}

type part[P any] struct {
	points []Point[P]
	bounds bounds
	_      [64]byte // keeps tasks off each other's cache lines
}

// A ticket stands for a point in the buckets, so that the point moves only once.
type ticket struct{ number, part, row uint32 }

// Begin empties the sorter, and readies it for so many workers and tasks.
func (s *Sorter[P]) Begin(workers, tasks int) {
	s.queue.Buffer(workers - 1)
	s.parts, s.sorted = extend(s.parts, tasks), extend(s.sorted, workers)
	for i := range s.parts {
		p := &s.parts[i]
		p.points, p.bounds = p.points[:0], noBounds()
	}
}

// Put adds a point at a finite place, which is within the period of any axis that
// wraps. It returns the point, for the caller to fill in the rest. The task is
// likely to put about so many in all.
func (s *Sorter[P]) Put(task, likely int, at Vec) *Point[P] {
	p := &s.parts[task]
	if lo, hi := &p.bounds.low, &p.bounds.high; at.X < lo.X || at.X > hi.X || at.Y < lo.Y || at.Y > hi.Y || at.Z < lo.Z || at.Z > hi.Z {
		p.bounds.join(bounds{at, at})
	}
	n := len(p.points)
	if n == cap(p.points) {
		p.points = extend(p.points, max(n+1, min(likely, stretch)))
	}
	p.points = p.points[:n+1]
	p.points[n].At = at
	return &p.points[n]
}

// Steps returns the steps that replace the points of x with those that were put.
func (s *Sorter[P]) Steps(m Metric, x *Index[P]) []Step {
	var lead uintptr
	if offset := unsafe.Offsetof(Point[P]{}.At); offset <= longestLead && !hasPointers(reflect.TypeFor[P]()) {
		lead = offset
	}
	return []Step{{
		Start: func() (tasks, size int) {
			all := noBounds()
			s.before = Resize(s.before, len(s.parts))
			for i := range s.parts {
				s.before[i] = uint32(size)
				size += len(s.parts[i].points)
				all.join(s.parts[i].bounds)
			}
			x.points = Resize(x.points, size+1) // so that there is a first
			x.metric, x.lead, x.sites, x.points = m, lead, sitesOf(x.points), x.points[:size]
			s.plan(&x.grid, all, size)
			return len(s.parts), size
		},
		Run: func(worker, task int) error {
			if points := s.parts[task].points; len(points) > 0 {
				s.deal(worker, task, &x.cells, sitesOf(points), len(points))
			}
			return nil
		},
	}, {
		Start: func() (tasks, size int) { return s.seal(), x.size },
		Run: func(worker, bucket int) error {
			first, parts := s.offsets[bucket], s.parts
			for tickets := range slices.Chunk(s.sort(worker, bucket, x.starts), 512) {
				// In a loop this short, the cache misses overlap.
				points := x.points[first:][:len(tickets)]
				for i, t := range tickets {
					points[i] = parts[t.part].points[t.row]
				}
				s.describe(&x.grid, first, tickets)
				first += len(tickets)
			}
			return nil
		},
	}, Serial(func() { x.of, x.whole = identity(x.points), true })}
}

// plan chooses the cells and the buckets for so many points.
func (d *dealer) plan(g *grid, b bounds, points int) {
	g.cells, g.size, g.whole = newCells(&g.metric, b, points), points, false
	g.sketcher, g.xy, g.ranks = newSketcher(&g.metric, b), Resize(g.xy, points+siftStep), Resize(g.ranks, points)
	if !g.sketcher.flat() {
		g.z = Resize(g.z, points+siftStep)
	}
	g.version++
	g.starts = Resize(g.starts, g.cells.numbers+1)
	g.starts[0] = 0
	// Few enough buckets that dealing stays in the cache. Their number never shows in a result.
	d.shift = uint(bits.Len(uint((g.cells.numbers - 1) / min(1+points/2048, 64+points>>16))))
	d.offsets = Resize(d.offsets, (g.cells.numbers-1)>>d.shift+2)
	d.queue.Reset()
}

func (d *dealer) deal(worker, task int, c *cells, sites column[site], n int) {
	buffer := d.queue.Buffer(worker)
	for row := range uint32(n) {
		number := c.number(&sites.at(row).At)
		buffer.Push(int(number>>(d.shift&31)), uint64(task), ticket{number, uint32(task), row})
	}
}

func (d *dealer) seal() (buckets int) {
	total := 0
	for bucket := range d.offsets {
		d.offsets[bucket] = total
		total += d.queue.Len(bucket)
	}
	return len(d.offsets) - 1
}

// sort orders one bucket's tickets by counting, and fills in the starts of its numbers.
func (d *dealer) sort(worker, bucket int, starts []uint32) []ticket {
	// ends[k] goes from number k's count, to its start, to its end: the next one's start.
	buffer, ends := d.queue.Buffer(worker), starts[1:]
	own := ends[bucket<<d.shift:]
	own = own[:min(1<<d.shift, len(own))]
	clear(own)
	for _, tickets := range buffer.Merge(bucket) {
		for _, t := range tickets {
			ends[t.number]++
		}
	}
	first := uint32(d.offsets[bucket])
	at := first
	for k, count := range own {
		own[k], at = at, at+count
	}
	sorted := Resize(d.sorted[worker], int(at-first))
	for _, tickets := range buffer.Merge(bucket) {
		for _, t := range tickets {
			end := &ends[t.number]
			sorted[*end-first] = t
			*end++
		}
	}
	d.sorted[worker] = sorted
	return sorted
}

// describe fills in the sketches and ranks of the points from first on, which had these tickets.
func (d *dealer) describe(g *grid, first int, tickets []ticket) {
	s, sites, xy, ranks := &g.sketcher, g.sites, g.xy[first:][:len(tickets)], g.ranks[first:][:len(tickets)]
	for i, t := range tickets {
		at := &sites.at(uint32(first + i)).At
		xy[i], ranks[i] = s.xy(at), d.before[t.part]+t.row
		if !s.flat() {
			g.z[first+i] = s.z(at)
		}
	}
}
