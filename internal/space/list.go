package space

import (
	"math/bits"

	"github.com/shoal-ecs/shoal/internal/buffer"
)

// A list has the pairs whose earlier anchor is one of a task's own. It belongs to that task.
type list struct {
	version  uint64 // of the anchors
	from, to int
	members  []uint32 // the anchors in its pairs: its own, and then later ones
	others   []uint32 // positions in members
	starts   []int    // of the others of each of its own, and one more
}

// Walker goes through a task's pairs. It belongs to one goroutine at a time, and
// what a call returns is good until that call is made again.
type Walker struct {
	// Batch has the measures that Measure made last.
	Batch Batch

	list     *list
	grid     *grid
	sifter   sifter
	position positions
	present  []uint32
	sites    []site // of the members, side by side
}

// Open readies w for the pairs of a task, which has the anchors from from up to to.
// It returns the members of those pairs, as indices of the points of x. The
// task's own come first, and the rest are some other tasks' own.
func Open[P any](w *Walker, p *Pairs, x *Index[P], task, from, to int) []uint32 {
	return w.open(&p.kept, &x.grid, task, from, to)
}

func (w *Walker) open(k *listing, g *grid, task, from, to int) []uint32 {
	l := &k.lists[task]
	if l.version != k.anchors.version || l.from != from || l.to != to {
		w.fill(l, &k.anchors.grid, from, to)
	}
	w.list, w.grid = l, g
	w.present, w.sites = buffer.Resize(w.present, len(l.members)), buffer.Resize(w.sites, len(l.members))
	for i, anchor := range l.members {
		at := k.present[anchor]
		w.present[i], w.sites[i] = at, *g.sites.at(at)
	}
	return w.present
}

func (w *Walker) fill(l *list, anchors *grid, from, to int) {
	clear(w.position.slots)
	members, others, starts := l.members[:0], l.others[:0], append(l.starts[:0], 0)
	for i := from; i < to; i++ {
		members = append(members, uint32(i))
	}
	for i := uint32(from); i < uint32(to); i++ {
		at := &anchors.sites.at(i).At
		w.sifter.aim(anchors, at)
		w.sifter.runs = after(w.sifter.runs, i)
		hits := w.sifter.sift(anchors, at)
		w.position.reserve(members[to-from:], to-from, len(hits))
		for n, j := range hits {
			if j < uint32(to) {
				hits[n] = j - uint32(from)
				continue
			}
			slot := w.position.slot(j)
			if slot.anchor == 0 {
				*slot, members = position{j, uint32(len(members))}, append(members, j)
			}
			hits[n] = slot.member
		}
		others = append(others, hits...)
		starts = append(starts, len(others))
	}
	var padding [measureStep]uint32 // see measureGo
	others = append(others, padding[:]...)
	*l = list{anchors.version, from, to, members, others, starts}
}

// positions is a hash table of the later members of the list being made. A map
// would take a third of the time of making it.
type positions struct{ slots []position }

type position struct{ anchor, member uint32 } // no later member is anchor 0

// slot returns the anchor's slot, or the empty one where it belongs.
func (p *positions) slot(anchor uint32) *position {
	for i := int(uint64(anchor*0x9e3779b9) * uint64(len(p.slots)) >> 32); ; i = (i + 1) & (len(p.slots) - 1) {
		if s := &p.slots[i]; s.anchor == anchor || s.anchor == 0 {
			return s
		}
	}
}

// reserve makes room for more anchors beside these, the first of which is this member.
func (p *positions) reserve(anchors []uint32, first, more int) {
	if need := 3 * (len(anchors) + more); need > len(p.slots) {
		p.slots = make([]position, 1<<bits.Len(uint(need)))
		for i, anchor := range anchors {
			*p.slot(anchor) = position{anchor, uint32(first + i)}
		}
	}
}

// after cuts runs down to the indices above i.
func after(runs []run, i uint32) []run {
	n := 0
	for _, r := range runs {
		r.from = max(r.from, i+1)
		runs[n] = r
		n += oneIf(r.from < r.to)
	}
	return runs[:n]
}

// Listed returns the members that the task's own member i may be paired with.
func (w *Walker) Listed(i int) []uint32 { return w.list.others[w.list.starts[i]:w.list.starts[i+1]] }

// Measure fills w.Batch with the ways from member i to those that are near, of the
// first [BatchSize] of what Listed gave for it. It returns their number.
func (w *Walker) Measure(i int, listed []uint32) int {
	var p probe
	p.metric, p.at, p.sites = &w.grid.metric, w.sites[i].At, columnOf(w.sites, &w.sites[0])
	p.inland = w.grid.cells.inland(&p.at)
	return measure(&p, listed[:min(len(listed), BatchSize)], &w.Batch)
}
