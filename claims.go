package shoal

import "github.com/shoal-ecs/shoal/internal/group"

// Claims settles who gets what when many entities ask for the same things, such
// as the grass of a cell. Each key of type K is one thing, and goes to exactly
// one of those who ask for it: at random, each as likely, and reproducibly.
//
// Systems ask through [Claims.Write], and later systems of the same tick learn
// the outcome through [Claims.Read]. It is settled in parallel before the first
// of those. No barrier or reader may stand between the systems that ask.
//
// Claims is an immutable value, safe to copy and to share.
type Claims[K comparable] struct {
	holding *holding
	contest *contest[K, K]
}

// NewClaims returns w's claims with this name.
func NewClaims[K comparable](w *World, name string) Claims[K] {
	h, c := holdContest[K, K](w, "claims", name)
	return Claims[K]{h, c}
}

// Write declares that the system asks for things.
func (c Claims[K]) Write(sys *System) ClaimsWriter[K] {
	c.contest.declareEntry(sys, c.holding)
	return ClaimsWriter[K]{sys, c.contest}
}

// ClaimsWriter asks for things. It is an immutable value, for the tasks of the
// system that asked for it.
type ClaimsWriter[K comparable] struct {
	sys     *System
	contest *contest[K, K]
}

// Ask has the live entity e ask for a thing. It may ask for only one: a
// second call for e panics or, from another task, is a data race.
func (w ClaimsWriter[K]) Ask(t *Task, e Entity, key K) {
	t.mustBelongTo(w.sys)
	// Most claims win, and here the outcomes are written shard by shard, so
	// settling only has to reach the losers.
	w.contest.enter(t, e, key, false)
	w.contest.award(e, key)
}

// Read declares that the system reads the outcome of earlier systems' claims.
func (c Claims[K]) Read(sys *System) ClaimsReader[K] {
	c.contest.declareRead(sys, c.holding, c.settle)
	return ClaimsReader[K]{c.contest}
}

func (c Claims[K]) settle(rivals []*group.Entry[K]) {
	if len(rivals) == 1 {
		return
	}
	best := rivals[0].Entity
	bestLot := c.contest.lot(best)
	for _, rival := range rivals[1:] {
		loser := rival.Entity
		if lot := c.contest.lot(loser); lot < bestLot {
			best, loser, bestLot = loser, best, lot
		}
		c.contest.standings[loser.Index()] = losing
	}
}

// ClaimsReader reads the outcome of claims. It is an immutable value, for the
// body of the system that asked for it.
type ClaimsReader[K comparable] struct{ contest *contest[K, K] }

// Won returns the thing that e has won, if any.
func (r ClaimsReader[K]) Won(e Entity) (K, bool) { return r.contest.prize(e) }
