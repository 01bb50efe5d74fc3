package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/random"
	"github.com/shoal-ecs/shoal/internal/step"

	"github.com/shoal-ecs/shoal/internal/contest"
)

// Claims settles who gets what when many entities ask for the same things, such as the grass of a
// cell. Each key of type K is one thing, and goes to exactly one of the entities that ask for it.
// The draw is random, fair and reproducible.
//
// A loser gets nothing. To give it its second choice, use [RankedClaims].
//
// Systems ask through [Claims.Write], and later systems of the same tick learn the outcome through
// [Claims.Read]. The contest is settled in parallel before the first reading system. No barrier or
// reading system may stand between the systems that ask.
//
// Claims is an immutable value, safe to copy and to share.
type Claims[K comparable] struct {
	part  *Part
	state *contestState[K]
}

// NewClaims returns w's claims with this name.
func NewClaims[K comparable](w *World, name string) Claims[K] {
	p, c := registerContest[K](w, "claims", name)
	return Claims[K]{p, c}
}

// Write declares that the system asks for things.
func (c Claims[K]) Write(sys *System) ClaimsWriter[K] {
	u := c.part.Use(sys)
	return ClaimsWriter[K]{c.state.gateFor(u), u}
}

// gateFor is entryFor, and has the workers' last entries posted in parallel after the body.
func (s *contestState[K]) gateFor(u *Use) gate[K] {
	g := s.entryFor(u)
	type flushed struct{}
	BufferOf(u, func(*flushed) { u.After(s.contest.Flush()) })
	return g
}

// ClaimsWriter asks for things. It is an immutable value, for use only in the tasks of the system
// that obtained it.
type ClaimsWriter[K comparable] struct {
	gate[K]
	use *Use
}

// Ask enters the live entity e in the contest for key. An entity may ask for only one thing, so a
// second call for e panics. A second call from another task is a data race, which [Check] turns
// into that panic.
func (w ClaimsWriter[K]) Ask(t *Task, e Entity, key K) { w.enter(t, e, key, contest.Claiming) }

// Read declares that the system reads the outcome of earlier systems' claims.
func (c Claims[K]) Read(sys *System) ClaimsReader[K] {
	contest := &c.state.contest
	settle := func(worker, bucket int) { contest.SettleClaims(worker, bucket, nil) }
	return ClaimsReader[K]{c.state.outcomesFor(c.part.Use(sys), step.New(contest.Seal, settle)), contest}
}

// Retry gives each loser further tries within the tick, up to the given number. After each round,
// again is called for each loser, with the key that it lost and a fresh random stream. It returns
// the next key to ask for, or false to give up. What has been won stays won.
//
// The calls run in parallel after the system's body, and may read what the
// system has declared. The system must be the last that asks.
func (w ClaimsWriter[K]) Retry(tries int, again func(e Entity, lost K, rng Rand) (K, bool)) {
	u, c := w.use.part.Use(w.sys), w.contest
	type retries struct{}
	first := false
	if BufferOf(u, func(*retries) { first = true }); tries < 0 || !first {
		u.refuse("retries the %v %d times; call Retry once, with 0 or more", u.part, tries)
	}
	retry := func(e Entity, lost K, salt uint64) (K, bool) {
		return again(e, lost, Rand(random.New(salt, ^salt).In(domainRetry).Derive(e.Bits(), 0)))
	}
	round := func(next contest.Again[K]) step.Step {
		return step.New(c.Seal, func(worker, bucket int) { c.SettleClaims(worker, bucket, next) })
	}
	settleAfter(u, append(slices.Repeat([]step.Step{round(retry)}, tries), round(nil)))
}

// ClaimsReader reads the outcome of claims. It is an immutable value, for use only in the body of
// the system that obtained it.
type ClaimsReader[K comparable] struct {
	outcomes
	contest *contest.Contest[K]
}

// Won returns the thing that e has won, if any.
func (r ClaimsReader[K]) Won(e Entity) (key K, ok bool) {
	inline.Call(func() bool {
		if r.use.MustHold(); r.mayHaveWon(e) {
			key, ok = r.contest.Key(e)
		}
		return ok
	})
	return key, ok
}
