package shoal

import (
	"github.com/shoal-ecs/shoal/internal/contest"
	"github.com/shoal-ecs/shoal/internal/step"
)

// RankedClaims settles who gets what when each entity asks for several things, in
// order of preference. The outcome is exactly as if the askers came one at a time,
// in a random order, and each took the best on its list that was still free. The
// order is fresh in each tick, and reproducible.
//
// Systems use it as they do [Claims], and it is also settled in parallel.
//
// RankedClaims is an immutable value, safe to copy and to share.
type RankedClaims[K comparable] struct {
	part  *Part
	state *contestState[K]
}

// NewRankedClaims returns w's ranked claims with this name.
func NewRankedClaims[K comparable](w *World, name string) RankedClaims[K] {
	p, c := registerContest[K](w, "ranked claims", name)
	return RankedClaims[K]{p, c}
}

// Write declares that the system asks for things.
func (c RankedClaims[K]) Write(sys *System) RankedClaimsWriter[K] {
	u := c.part.Use(sys)
	g := c.state.gateFor(u)
	if !sharedOf[contestPlan](u).begun {
		u.Before(step.Serial(c.state.contest.BeginRanked))
	}
	return RankedClaimsWriter[K]{g, u}
}

// RankedClaimsWriter asks for things. It is an immutable value, for use only in the tasks of the
// system that obtained it.
type RankedClaimsWriter[K comparable] struct {
	gate[K]
	use *Use
}

// Ask enters the live entity e in the contest for any number of keys, with its first choice first.
// It wins at most one of them. The keys are copied. A second call for e panics, as in
// [ClaimsWriter.Ask].
func (w RankedClaimsWriter[K]) Ask(t *Task, e Entity, keys ...K) {
	w.admit(t, e)
	w.contest.Rank(w.use.Worker(t).Index(), e, keys)
}

// Room sets how many entities can win each key, which is otherwise one. If room returns 0 or less,
// nobody wins that key.
//
// The calls run in parallel after the system's body, once for each key that an asker reaches in its
// list, and may read what the system has declared. The system must be the last that asks. Room also
// applies in the ticks in which the system is skipped.
func (w RankedClaimsWriter[K]) Room(room func(key K) int) {
	u := w.use.part.Use(w.sys)
	type rooms struct{}
	first := false
	if BufferOf(u, func(*rooms) { first = true }); room == nil || !first {
		u.refuse("sets the room of the %v twice, or to nil; call Room once, with a function", u.part)
	}
	settleAfter(u, []step.Step{w.contest.SettleRanked(room)})
}

// Read declares that the system reads the outcome of earlier systems' claims.
func (c RankedClaims[K]) Read(sys *System) RankedClaimsReader[K] {
	contest := &c.state.contest
	return RankedClaimsReader[K]{c.state.outcomesFor(c.part.Use(sys), contest.SettleRanked(nil)).use, contest}
}

// RankedClaimsReader reads the outcome of ranked claims. It is an immutable value, for use only in
// the body of the system that obtained it.
type RankedClaimsReader[K comparable] struct {
	use     *Use
	contest *contest.Contest[K]
}

// Won returns the thing that e has won, if any.
func (r RankedClaimsReader[K]) Won(e Entity) (key K, ok bool) {
	r.use.MustHold()
	return r.contest.RankedKey(e)
}
