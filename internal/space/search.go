package space

import (
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
)

// Searcher is the scratch space of searches. It belongs to one goroutine at a
// time, and what a search returns is good until the next.
type Searcher[P any] struct {
	sifter
	sweep sweep
	other ranger
	found []found[P]
	_     [64]byte // keeps workers off each other's cache lines
}

type found[P any] struct {
	payload  P
	sighting sighting
}

// A sifter is the part of a [Searcher] that does not depend on the payload.
type sifter struct {
	runs []run
	hits []uint32
}

// aim sets s.runs to where the points near a place may be, and reports whether it is inland.
func (s *sifter) aim(g *grid, at *Vec) (inland bool) {
	inland = g.cells.inland(at)
	s.runs = g.appendRuns(s.runs[:0], at, inland)
	return inland
}

// sift returns the indices in s.runs of the points that are near a place, and of a few more.
func (s *sifter) sift(g *grid, at *Vec) []uint32 {
	s.hits = buffer.Resize(s.hits, g.count(s.runs)+siftStep)
	return s.hits[:sift(g, g.sketcher.xy(at), g.sketcher.z(at), s.runs, s.hits)]
}

// cached is about how many points stay in a core's cache.
const cached = 1 << 13

// shaped is the constraint on a caller's own type of neighbour.
type shaped[P any, V ~struct{ X, Y, Z float64 }] interface {
	~struct {
		Payload P
		Offset  V
		Squared float64
		Entity  entity.ID
	}
}

// Near returns the points near a place, but for those of self, unless that is zero.
func Near[N shaped[P, V], V ~struct{ X, Y, Z float64 }, P any](s *Searcher[P], x *Index[P], self entity.ID, at *Vec) []N {
	if x.size == 0 {
		return nil
	}
	var p probe
	p.metric, p.at, p.sites, p.inland = &x.metric, *at, x.sites, s.aim(&x.grid, at)
	hits := s.sift(&x.grid, at)
	if x.size > cached {
		prefetch(x.sites, hits)
	}
	return neighbours[N](s, x, &p, self, hits)
}

// Around is [Near] from the point i of x, for a caller that goes through the
// points from from up to to in order.
func Around[N shaped[P, V], V ~struct{ X, Y, Z float64 }, P any](s *Searcher[P], x *Index[P], from, i, to int) []N {
	w := &s.sweep
	if i == from || i == w.to {
		w.advance(&x.grid, i, to)
	}
	point, k := &x.points[i], i-w.from
	var p probe
	p.metric, p.at, p.sites, p.inland = &x.metric, point.At, x.sites, w.inland[k]
	return neighbours[N](s, x, &p, point.Entity, w.hits[w.starts[k]:w.starts[k+1]])
}

// neighbours returns those of the hits that are near.
func neighbours[N shaped[P, V], V ~struct{ X, Y, Z float64 }, P any](s *Searcher[P], x *Index[P], p *probe, self entity.ID, hits []uint32) []N {
	if len(hits) >= len(s.found) {
		s.found = make([]found[P], len(hits)+len(hits)/4+1)
	}
	all := s.found
	n := gather(p, hits, self, x.lead, columnOf(all, &all[0].sighting))
	if x.lead == 0 && unsafe.Sizeof(all[0].payload) > 0 {
		for k, i := range hits[:n] {
			all[k].payload = x.points[i].Payload
		}
	}
	// The constraint gives N the layout of found, and the cast saves a copy.
	return unsafe.Slice((*N)(unsafe.Pointer(&all[0])), n)
}
