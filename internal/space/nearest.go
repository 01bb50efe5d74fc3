package space

import (
	"cmp"
	"math"
	"slices"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
)

// Within is [Near] with any radius from 0 up.
func Within[N shaped[P, V], V ~struct{ X, Y, Z float64 }, P any](s *Searcher[P], x *Index[P], self entity.ID, at *Vec, radius float64) []N {
	if x.size == 0 {
		return nil
	}
	hits := s.other.search(&s.sifter, &x.grid, at, radius)
	var p probe
	p.metric, p.at, p.sites, p.inland = &s.other.grid.metric, *at, x.sites, s.other.inland
	return neighbours[N](s, x, &p, self, hits)
}

// Nearest returns the k points nearest to a place, however far off, but for those of self,
// unless that is zero. They are in the order of distance, then of entity, and then of x.
func Nearest[N shaped[P, V], V ~struct{ X, Y, Z float64 }, P any](s *Searcher[P], x *Index[P], self entity.ID, at *Vec, k int) []N {
	if x.size == 0 || k == 0 {
		return nil
	}
	hits := s.other.nearest(&s.sifter, &x.grid, self, at, k)
	var p probe
	p.metric, p.at, p.sites = &s.other.grid.metric, *at, x.sites
	return neighbours[N](s, x, &p, self, hits)
}

// A ranger searches with another radius than the one that the cells were cut for.
// It belongs to one goroutine at a time.
type ranger struct {
	grid   grid // a view of the one searched, with the latest radius
	inland bool // nothing in the latest search is near by going round
	best   []candidate
}

type candidate struct {
	squared float64
	entity  uint64
	index   uint32
}

func (c candidate) compare(d candidate) int {
	if c.squared < d.squared {
		return -1
	} else if c.squared > d.squared {
		return 1
	}
	return cmp.Or(cmp.Compare(c.entity, d.entity), cmp.Compare(c.index, d.index))
}

// search returns the indices of the points within a radius of a place, and of some more.
func (r *ranger) search(s *sifter, g *grid, at *Vec, radius float64) (hits []uint32) {
	view, c := &r.grid, &r.grid.cells
	if view.version != g.version || identity(view.starts) != identity(g.starts) {
		view.metric, view.cells, view.starts, view.version = g.metric, g.cells, g.starts, g.version
	}
	if m := &view.metric; radius != m.radius {
		m.radius, m.limit = radius, limitOf(radius)
		c.x.reach, c.y.reach, c.z.reach = beyond(radius, m.period[0]), beyond(radius, m.period[1]), beyond(radius, m.period[2])
	}
	if r.inland = false; radius <= g.metric.radius {
		r.inland = g.cells.inland(at)
		s.runs = view.appendRuns(s.runs[:0], at, r.inland)
		if hits = s.sift(g, at); g.size > cached {
			prefetch(g.sites, hits)
		}
		return hits
	}
	// The sketches rule out what is beyond the cells' own radius, so they cannot help.
	if c.runsNear(at) < float64(g.size) {
		s.runs = view.anyRuns(s.runs[:0], at)
	} else {
		s.runs = append(s.runs[:0], run{0, uint32(g.size)})
	}
	s.hits = buffer.Resize(s.hits, g.count(s.runs))
	hits = s.hits[:0]
	for _, run := range s.runs {
		for i := run.from; i < run.to; i++ {
			hits = append(hits, i)
		}
	}
	return hits
}

// runsNear returns about how many runs anyRuns would look at.
func (c *cells) runsNear(at *Vec) float64 {
	if math.IsInf(c.x.reach, 0) {
		return c.x.reach
	}
	_, nx := c.x.span(at.X)
	_, ny := c.y.span(at.Y)
	_, nz := c.z.span(at.Z)
	if c.bases == 0 {
		nx = 0
	}
	return float64(max(nx, 0)/tileX+1) * float64(max(ny, 1)) * float64(max(nz, 1))
}

// nearest returns the indices for [Nearest], which are near by the metric of r.grid.
// It doubles the radius until that holds enough points, or it has seen them all.
func (r *ranger) nearest(s *sifter, g *grid, self entity.ID, at *Vec, k int) []uint32 {
	for radius := g.metric.radius; ; radius *= 2 {
		hits := r.search(s, g, at, radius)
		all := len(hits) == g.size
		if m := &r.grid.metric; all {
			m.radius, m.limit = math.NaN(), math.Inf(1) // no radius is that, so the next search sets both
		}
		if len(hits) < k && !all {
			continue
		}
		if r.rank(g.sites, hits, self, at, k); len(r.best) == k || all {
			for i, c := range r.best {
				hits[i] = c.index
			}
			return hits[:len(r.best)]
		}
	}
}

// fewest is the largest k for which keeping the best in order beats sorting all.
const fewest = 48

// rank sets r.best to the first k of the hits that are near, in order.
func (r *ranger) rank(sites column[site], hits []uint32, self entity.ID, at *Vec, k int) {
	best, m := r.best[:0], &r.grid.metric
	limit := m.limit
	for _, i := range hits {
		s := sites.at(i)
		c := candidate{m.gap(at, &s.At).squared, s.Entity.Bits(), i}
		if c.squared > limit || s.Entity == self && self != (entity.ID{}) {
			continue
		}
		if best = append(best, c); k > fewest {
			continue
		}
		n := len(best) - 1
		for ; n > 0 && (c.squared < best[n-1].squared || c.squared == best[n-1].squared && c.compare(best[n-1]) < 0); n-- {
			best[n] = best[n-1]
		}
		if best[n] = c; len(best) >= k {
			best, limit = best[:k], best[k-1].squared
		}
	}
	if k > fewest {
		slices.SortFunc(best, candidate.compare)
	}
	r.best = best[:min(k, len(best))]
}
