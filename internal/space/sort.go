package space

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Sorter gathers points from parallel tasks, and sorts them into an [Index]. The
// cells are chosen only once all are there, to suit their number and bounds.
//
// One goroutine calls Begin, each task calls Put with its own number, and then
// the steps run. The caller keeps these stages apart.
type Sorter[P any] struct {
	batches []batch[P] // by task
	dealer
}

// A dealer is the part of a [Sorter] that does not depend on the payload.
type dealer struct {
	workers int
	sorter  group.Sorter[ticket] // by the number of the cell
	sorted  group.Index[ticket]
	before  []uint32 // how many points the tasks before each one put
}

// A batch is the points that one task has put.
type batch[P any] struct {
	points []Point[P]
	bounds bounds
	_      [64]byte // keeps tasks off each other's cache lines
}

// A ticket stands for a point in the buckets, so that the point moves only once.
type ticket struct{ task, row uint32 }

// Begin empties the sorter, and readies it for so many workers and tasks.
func (s *Sorter[P]) Begin(workers, tasks int) {
	s.workers, s.batches = workers, s.batches[:0]
	s.extend(tasks)
}

func (s *Sorter[P]) extend(tasks int) {
	had := len(s.batches)
	s.batches = buffer.Extend(s.batches, tasks)
	for i := had; i < tasks; i++ {
		p := &s.batches[i]
		p.points, p.bounds = p.points[:0], noBounds()
	}
}

// Put adds a point at a finite place, which is within the period of any axis that
// wraps. It returns the point, for the caller to fill in the rest. The task is
// likely to put about so many in all.
func (s *Sorter[P]) Put(task, likely int, at Vec) *Point[P] {
	p := &s.batches[task]
	if lo, hi := &p.bounds.low, &p.bounds.high; at.X < lo.X || at.X > hi.X || at.Y < lo.Y || at.Y > hi.Y || at.Z < lo.Z || at.Z > hi.Z {
		p.bounds.join(bounds{at, at})
	}
	n := len(p.points)
	if n == cap(p.points) {
		p.points = buffer.Extend(p.points, max(n+1, min(likely, stretch)))
	}
	p.points = p.points[:n+1]
	p.points[n].At = at
	return &p.points[n]
}

// PutAll returns a step that puts the points that the slice has then, after those of all tasks.
func (s *Sorter[P]) PutAll(points *[]Point[P]) step.Step {
	var first int
	return overStretches(func() int {
		first = len(s.batches)
		s.extend(first + (len(*points)+stretch-1)/stretch)
		return len(*points)
	}, func(_, task, from, to int) error {
		for i := from; i < to; i++ {
			*s.Put(first+task, to-from, (*points)[i].At) = (*points)[i]
		}
		return nil
	})
}

// Steps returns the steps that replace the points of x with those that were put.
func (s *Sorter[P]) Steps(m Metric, x *Index[P]) []step.Step {
	var lead uintptr
	if offset := unsafe.Offsetof(Point[P]{}.At); offset <= longestLead && !hasPointers(reflect.TypeFor[P]()) {
		lead = offset
	}
	return []step.Step{{
		Start: func() (tasks, size int) {
			all := noBounds()
			s.before = buffer.Resize(s.before, len(s.batches))
			for i := range s.batches {
				s.before[i] = uint32(size)
				size += len(s.batches[i].points)
				all.join(s.batches[i].bounds)
			}
			x.points = buffer.Resize(x.points, size+1) // so that there is a first
			x.metric, x.lead, x.sites, x.points = m, lead, sitesOf(x.points), x.points[:size]
			s.plan(&x.grid, all, size)
			return len(s.batches), size
		},
		Run: func(worker, task int) error {
			if points := s.batches[task].points; len(points) > 0 {
				s.deal(worker, task, &x.cells, sitesOf(points), len(points))
			}
			return nil
		},
	}, s.sorter.Flush(), {
		Start: func() (tasks, size int) { return s.sorter.SealFor(&s.sorted, nil) },
		Run: func(worker, bucket int) error {
			first, end := s.sorter.Fill(worker, bucket, &s.sorted, nil)
			batches := s.batches
			for tickets := range slices.Chunk(s.sorted.Items[first:end], 512) {
				// In a loop this short, the cache misses overlap.
				points := x.points[first:][:len(tickets)]
				for i, t := range tickets {
					points[i] = batches[t.task].points[t.row]
				}
				s.describe(&x.grid, first, tickets)
				first += len(tickets)
			}
			return nil
		},
	}, step.Serial(func() { x.of, x.whole = identity(x.points), true })}
}

// plan chooses the cells and the buckets for so many points.
func (d *dealer) plan(g *grid, b bounds, points int) {
	g.cells, g.size, g.whole = newCells(&g.metric, b, points), points, false
	g.sketcher, g.xy, g.ranks = newSketcher(&g.metric, b), buffer.Resize(g.xy, points+siftStep), buffer.Resize(g.ranks, points)
	if !g.sketcher.flat() {
		g.z = buffer.Resize(g.z, points+siftStep)
	}
	g.version++
	g.starts = buffer.Resize(g.starts, g.cells.numbers+1)
	d.sorted.Starts = g.starts
	d.sorter.Begin(d.workers, g.cells.numbers, points)
}

func (d *dealer) deal(worker, task int, c *cells, sites column[site], n int) {
	var numbers [128]uint32
	var tickets [len(numbers)]ticket
	for first := 0; first < n; first += len(numbers) {
		keys := numbers[:min(len(numbers), n-first)]
		for i := range keys {
			row := uint32(first + i)
			keys[i], tickets[i] = c.number(&sites.at(row).At), ticket{uint32(task), row}
		}
		d.sorter.PutAll(worker, uint64(task), keys, tickets[:])
	}
}

// describe fills in the sketches and ranks of the points from first on, which had these tickets.
func (d *dealer) describe(g *grid, first int, tickets []ticket) {
	s, sites, xy, ranks := &g.sketcher, g.sites, g.xy[first:][:len(tickets)], g.ranks[first:][:len(tickets)]
	for i, t := range tickets {
		at := &sites.at(uint32(first + i)).At
		xy[i], ranks[i] = s.xy(at), d.before[t.task]+t.row
		if !s.flat() {
			g.z[first+i] = s.z(at)
		}
	}
}
