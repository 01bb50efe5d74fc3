package shoal

import (
	"cmp"
	"slices"

	"github.com/shoal-ecs/shoal/internal/group"
)

// Pairs is [Claims] for things that are entities, such as the sheep in a cell.
// Some entities are offered under a key, and others ask for one of those. Each
// key makes as many pairs as it can, at random and reproducibly, so nobody goes
// without while an offer under that key is left.
//
// Pairs is an immutable value, safe to copy and to share.
type Pairs[K comparable] struct {
	holding *holding
	contest *contest[K, Entity]
}

// NewPairs returns w's pairs with this name.
func NewPairs[K comparable](w *World, name string) Pairs[K] {
	h, c := holdContest[K, Entity](w, "pairs", name)
	return Pairs[K]{h, c}
}

// Write declares that the system offers entities or asks for them.
func (p Pairs[K]) Write(sys *System) PairsWriter[K] {
	p.contest.declareEntry(sys, p.holding)
	return PairsWriter[K]{sys, p.contest}
}

// PairsWriter enters entities for pairing. A live entity may offer or ask,
// once. It is an immutable value, for the tasks of the system that asked for it.
type PairsWriter[K comparable] struct {
	sys     *System
	contest *contest[K, Entity]
}

// Offer puts e on offer under a key.
func (w PairsWriter[K]) Offer(t *Task, e Entity, key K) {
	t.mustBelongTo(w.sys)
	w.contest.enter(t, e, key, true)
}

// Ask has e ask for one of the entities on offer under a key.
func (w PairsWriter[K]) Ask(t *Task, e Entity, key K) {
	t.mustBelongTo(w.sys)
	w.contest.enter(t, e, key, false)
}

// Read declares that the system reads the pairs made from earlier systems' entries.
func (p Pairs[K]) Read(sys *System) PairsReader[K] {
	p.contest.declareRead(sys, p.holding, p.settle)
	return PairsReader[K]{p.contest}
}

func (p Pairs[K]) settle(entries []*group.Entry[K]) {
	n := 0
	for i, entry := range entries {
		if entry.Mark {
			entries[i], entries[n] = entries[n], entry
			n++
		}
	}
	offers, askers := entries[:n], entries[n:]
	if len(offers) == 0 || len(askers) == 0 {
		return
	}
	c := p.contest
	byLot := func(a, b *group.Entry[K]) int { return cmp.Compare(c.lot(a.Entity), c.lot(b.Entity)) }
	slices.SortFunc(offers, byLot)
	slices.SortFunc(askers, byLot)
	for i := range min(len(offers), len(askers)) {
		a, b := askers[i].Entity, offers[i].Entity
		c.award(a, b)
		c.award(b, a)
	}
}

// PairsReader reads the pairs that were made. It is an immutable value, for the
// body of the system that asked for it.
type PairsReader[K comparable] struct{ contest *contest[K, Entity] }

// Partner returns the entity that e was paired with, if any. It serves both sides.
func (r PairsReader[K]) Partner(e Entity) (Entity, bool) { return r.contest.prize(e) }
