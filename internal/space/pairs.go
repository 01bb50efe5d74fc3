package space

import (
	"slices"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Pairs lists the pairs of points that are within the radius and a skin. The lists
// serve until some point is half the skin from its anchor, where it was when they
// were made: until then no unlisted pair can have come within the radius.
//
// The anchors fix the order of the pairs, and so the rounding of sums over them.
// They are saved, and the lists are made from them when a task needs one.
//
// Its steps run first, and then each task opens its own list. The caller keeps
// these stages apart.
type Pairs struct {
	Anchors []Point[struct{}]
	kept    listing `shoal:"-"`
}

type listing struct {
	anchors Index[struct{}]
	sorter  Sorter[struct{}]
	roll    roll // of the present points
	caller  caller
	present []uint32    // for each anchor, the index of its entity's present point
	stale   atomic.Bool // the anchors do not suit the present points
	lists   []list      // by task
}

// PairSteps returns the steps that bring p up to date with the points of x, whose
// metric is m. They fail unless each point has an entity of its own.
func PairSteps[P any](p *Pairs, workers int, m Metric, skin float64, x *Index[P]) []step.Step {
	k := &p.kept
	wide := m.within(m.radius + skin)
	for _, period := range m.period[:3] {
		wide = m.within(beyond(wide.radius, period))
	}
	call := k.caller.steps(workers, &k.roll, func() (column[entity.ID], int) {
		if len(x.points) == 0 {
			return column[entity.ID]{}, 0
		}
		return columnOf(x.points, &x.points[0].Entity), len(x.points)
	})
	match := func(_, _, from, to int) error {
		if !k.follow(&x.grid, skin/2, from, to) {
			k.stale.Store(true)
		}
		return nil
	}
	check := overStretches(func() int {
		k.anchors.Ensure(wide, p.Anchors)
		k.present = buffer.Resize(k.present, len(x.points))
		k.stale.Store(len(p.Anchors) != len(x.points))
		return len(x.points) * oneIf(!k.stale.Load())
	}, match)
	put := overStretches(func() int {
		p.Anchors = nil // the sort overwrites them, and a failed tick may cut it short
		k.sorter.Begin(workers, (len(x.points)+stretch-1)/stretch)
		return len(x.points)
	}, func(_, task, from, to int) error {
		for i := from; i < to; i++ {
			k.sorter.Put(task, to-from, x.points[i].At).Entity = x.points[i].Entity
		}
		return nil
	})
	rematch := overStretches(func() int {
		p.Anchors = k.anchors.Points()
		return len(x.points)
	}, match)
	renew := slices.Concat([]step.Step{put}, k.sorter.Steps(wide, &k.anchors), []step.Step{rematch})
	for i, s := range renew {
		renew[i].Start = func() (tasks, size int) {
			if !k.stale.Load() {
				return 0, 0
			}
			return s.Start()
		}
	}
	return slices.Concat(call, []step.Step{check}, renew)
}

// follow finds the present points of some anchors, and reports whether all are
// there and have drifted no further than allowed.
func (k *listing) follow(g *grid, allowed float64, from, to int) bool {
	for i := from; i < to; i++ {
		anchor := &k.anchors.points[i]
		at := k.roll.find(anchor.Entity)
		if uint(at) >= uint(g.size) || !g.metric.holds(&anchor.At) { // a loaded anchor may be from another box
			return false
		}
		if s := g.sites.at(at); s.Entity != anchor.Entity || !(g.metric.gap(&anchor.At, &s.At).squared <= allowed*allowed) {
			return false
		}
		k.present[i] = at
	}
	return true
}

// BeginPairs readies p for so many tasks, and r for their results. It spares r its
// steps, since p has found the entities already.
func BeginPairs[R any](p *Pairs, tasks int, r *Results[R]) {
	p.kept.lists = buffer.Extend(p.kept.lists, tasks)
	r.Begin(len(p.Anchors))
	r.kept.roll, p.kept.roll, r.kept.of = p.kept.roll, r.kept.roll, identity(r.Items)
}

// Valid reports whether each anchor has an entity of its own, as it may not in a file.
func (p *Pairs) Valid() bool {
	return distinct(len(p.Anchors), func(i int) entity.ID { return p.Anchors[i].Entity })
}

// distinct reports whether n entities each have a slot of their own, and none is zero.
func distinct(n int, at func(i int) entity.ID) bool {
	slots := make([]uint32, n)
	for i := range slots {
		if slots[i] = at(i).Index(); at(i) == (entity.ID{}) {
			return false
		}
	}
	slices.Sort(slots)
	return len(slices.Compact(slots)) == n
}

// Trim gives back the memory that is not in use.
func (p *Pairs) Trim() { *p = Pairs{Anchors: slices.Clone(p.Anchors)} }
