package shoal

import (
	"github.com/shoal-ecs/shoal/internal/contest"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Pairs is [Claims] for things that are entities, such as the sheep in a cell.
// Some entities are offered under a key, and others ask for one of those. Each
// key makes as many pairs as it can, at random and reproducibly, so nobody goes
// without while an offer under that key is left.
//
// Pairs is an immutable value, safe to copy and to share.
type Pairs[K comparable] struct {
	part  *Part
	state *contestState[K]
}

// NewPairs returns w's pairs with this name.
func NewPairs[K comparable](w *World, name string) Pairs[K] {
	p, c := registerContest[K](w, "pairs", name)
	return Pairs[K]{p, c}
}

// Write declares that the system offers entities or asks for them.
func (p Pairs[K]) Write(sys *System) PairsWriter[K] {
	return PairsWriter[K]{p.state.gateFor(p.part.Use(sys))}
}

// PairsWriter enters entities for pairing. A live entity may offer or ask,
// once. It is an immutable value, for the tasks of the system that asked for it.
type PairsWriter[K comparable] struct{ gate[K] }

// Offer puts e on offer under a key.
func (w PairsWriter[K]) Offer(t *Task, e Entity, key K) { w.enter(t, e, key, contest.Offering) }

// Ask has e ask for one of the entities on offer under a key.
func (w PairsWriter[K]) Ask(t *Task, e Entity, key K) { w.enter(t, e, key, contest.Asking) }

// OfferAll is [PairsWriter.Offer] for each of the task's entities, with a key for each.
func (w PairsWriter[K]) OfferAll(t *Task, keys []K) { w.enterAll(t, keys, contest.Offering) }

// AskAll is [PairsWriter.Ask] for each of the task's entities, with a key for each.
func (w PairsWriter[K]) AskAll(t *Task, keys []K) { w.enterAll(t, keys, contest.Asking) }

// Read declares that the system reads the pairs made from earlier systems' entries.
func (p Pairs[K]) Read(sys *System) PairsReader[K] {
	return PairsReader[K]{p.state.outcomesFor(p.part.Use(sys), step.New(p.state.contest.Seal, p.state.contest.SettlePairs))}
}

// PairsReader reads the pairs that were made. It is an immutable value, for the
// body of the system that asked for it.
type PairsReader[K comparable] struct{ outcomes }

// Partner returns the entity that e was paired with, if any. It serves both sides.
func (r PairsReader[K]) Partner(e Entity) (Entity, bool) { return r.partner(e) }
