package shoal

import (
	"github.com/shoal-ecs/shoal/internal/contest"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Pairs is a contest that matches entities with partners, such as wolves with the sheep in their
// cell. Some entities are offered under a key, and others ask for a partner under that key. Each
// key makes as many pairs as it can, at random and reproducibly, so an asker goes without only if
// no offer is left under its key. The rules of [Claims] apply.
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

// PairsWriter enters entities for pairing. A live entity may enter once, either by offering or by
// asking. It is an immutable value, for use only in the tasks of the system that obtained it.
type PairsWriter[K comparable] struct{ gate[K] }

// Offer puts e on offer under a key.
func (w PairsWriter[K]) Offer(t *Task, e Entity, key K) { w.enter(t, e, key, contest.Offering) }

// Ask enters e as asking for one of the entities on offer under a key.
func (w PairsWriter[K]) Ask(t *Task, e Entity, key K) { w.enter(t, e, key, contest.Asking) }

// OfferAll calls [PairsWriter.Offer] for each of the task's entities. Pass one key for each entity.
func (w PairsWriter[K]) OfferAll(t *Task, keys []K) { w.enterAll(t, keys, contest.Offering) }

// AskAll calls [PairsWriter.Ask] for each of the task's entities. Pass one key for each entity.
func (w PairsWriter[K]) AskAll(t *Task, keys []K) { w.enterAll(t, keys, contest.Asking) }

// Read declares that the system reads the pairs made from earlier systems' entries.
func (p Pairs[K]) Read(sys *System) PairsReader[K] {
	return PairsReader[K]{p.state.outcomesFor(p.part.Use(sys), step.New(p.state.contest.Seal, p.state.contest.SettlePairs))}
}

// PairsReader reads the pairs that were made. It is an immutable value, for use only in the body of
// the system that obtained it.
type PairsReader[K comparable] struct{ outcomes }

// Partner returns the entity that e was paired with, if any. It works whether e asked or was
// offered.
func (r PairsReader[K]) Partner(e Entity) (Entity, bool) { return r.partner(e) }
