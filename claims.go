package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/random"

	"github.com/shoal-ecs/shoal/internal/contest"
	"github.com/shoal-ecs/shoal/scheduler"
)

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
	contest *arena[K]
}

// NewClaims returns w's claims with this name.
func NewClaims[K comparable](w *World, name string) Claims[K] {
	h, c := holdContest[K](w, "claims", name)
	return Claims[K]{h, c}
}

// Write declares that the system asks for things.
func (c Claims[K]) Write(sys *System) ClaimsWriter[K] {
	c.contest.declareEntry(sys, c.holding)
	return ClaimsWriter[K]{gate[K]{sys, c.contest}, c.holding}
}

// ClaimsWriter asks for things. It is an immutable value, for the tasks of the
// system that asked for it.
type ClaimsWriter[K comparable] struct {
	gate[K]
	holding *holding
}

// Ask has the live entity e ask for a thing. It may ask for only one: a
// second call for e panics or, from another task, is a data race.
func (w ClaimsWriter[K]) Ask(t *Task, e Entity, key K) { w.enter(t, e, key, contest.Claiming) }

// Read declares that the system reads the outcome of earlier systems' claims.
func (c Claims[K]) Read(sys *System) ClaimsReader[K] {
	c.contest.declareRead(sys, c.holding, func(w *scheduler.Worker, bucket int) { c.contest.SettleClaims(w, bucket, nil) })
	return ClaimsReader[K]{c.contest}
}

// Retry gives each loser up to so many more tries within the tick. After each
// round, again is called for it with the thing it lost and a fresh random
// stream, and returns the next thing to ask for, or false to give up. What has
// been won stays won.
//
// The calls run in parallel after the system's body, and may read what the
// system has declared. The system must be the last that asks.
func (w ClaimsWriter[K]) Retry(tries int, again func(e Entity, lost K, rng Rand) (K, bool)) {
	sys, c := w.sys, w.contest
	sys.mustSetUp()
	if tries < 0 || slices.Contains(sys.retried, w.holding) {
		sys.refuse("retries the %v %d times; call Retry once, with 0 or more", w.holding, tries)
	}
	sys.retried = append(sys.retried, w.holding)
	retry := func(e Entity, lost K, salt uint64) (K, bool) {
		return again(e, lost, Rand(random.New(salt, ^salt).In(domainRetry).Derive(e.Bits(), 0)))
	}
	sys.accepted = append(sys.accepted, func() {
		sys.schedule.contests[w.holding] = contestPlan{settled: true}
		for round := range tries + 1 {
			next := retry
			if round == tries {
				next = nil
			}
			job := step(w.holding, c.Seal, func(w *scheduler.Worker, bucket int) { c.SettleClaims(w, bucket, next) })
			job.Reads = slices.Concat(sys.reads, sys.writes) // again may read either
			sys.after = append(sys.after, job)
		}
	})
}

// ClaimsReader reads the outcome of claims. It is an immutable value, for the
// body of the system that asked for it.
type ClaimsReader[K comparable] struct{ contest *arena[K] }

// Won returns the thing that e has won, if any.
func (r ClaimsReader[K]) Won(e Entity) (key K, ok bool) {
	inline.Call(func() bool {
		if (outcomes{&r.contest.Board}).winning(e) {
			key, ok = r.contest.Key(e)
		}
		return ok
	})
	return key, ok
}
