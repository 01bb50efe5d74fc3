package shoal

import (
	"slices"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/group"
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
	return ClaimsWriter[K]{sys, c.contest, c.holding}
}

// ClaimsWriter asks for things. It is an immutable value, for the tasks of the
// system that asked for it.
type ClaimsWriter[K comparable] struct {
	sys     *System
	contest *contest[K, K]
	holding *holding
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
	c.contest.declareRead(sys, c.holding, func(rivals []*group.Entry[K]) { settleClaims(c.contest, rivals) })
	return ClaimsReader[K]{c.contest}
}

// settleClaims moves the winner to the front, and marks the others as losers.
// An entry with a mark won in an earlier round, and stays the winner.
func settleClaims[K comparable](c *contest[K, K], rivals []*group.Entry[K]) {
	if len(rivals) == 1 {
		return
	}
	best, bestLot := 0, uint64(0)
	for i, rival := range rivals {
		if rival.Mark {
			best = i
			break
		}
		if lot := c.lot(rival.Entity); lot >= bestLot {
			best, bestLot = i, lot
		}
	}
	rivals[0], rivals[best] = rivals[best], rivals[0]
	for _, loser := range rivals[1:] {
		c.standings[loser.Entity.Index()] = losing
	}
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
	r := &retry[K]{contest: c, workers: sys.schedule.workers, again: again}
	sys.accepted = append(sys.accepted, func() {
		sys.schedule.contests[w.holding] = contestPlan{settled: true}
		for round := range tries + 1 {
			job := step(w.holding, func() (tasks, size int) { return r.start(round, round == tries) }, r.settle)
			job.Reads = slices.Concat(sys.reads, sys.writes) // again may read either
			sys.after = append(sys.after, job)
		}
	})
}

// A retry runs the rounds of a contest. Its tasks only read it, but for asking.
type retry[K comparable] struct {
	contest    *contest[K, K]
	workers    int
	again      func(Entity, K, Rand) (K, bool)
	now, later *group.Contest[K] // later is nil in the last round
	asking     atomic.Bool       // a loser has entered the next round
}

func (r *retry[K]) start(round int, last bool) (tasks, size int) {
	c := r.contest
	if !r.asking.Swap(false) && round > 0 {
		return 0, 0
	}
	r.now, r.later = &c.entries, &c.retries
	if round%2 == 1 {
		r.now, r.later = r.later, r.now
	}
	c.salt = codec.Mix(c.salt)
	tasks, size = r.now.Seal()
	if last {
		r.later = nil
	} else {
		r.later.Begin(r.workers, size)
	}
	return tasks, size
}

func (r *retry[K]) settle(w *scheduler.Worker, bucket int) {
	c := r.contest
	r.now.Groups(w, bucket, func(rivals []*group.Entry[K]) {
		settleClaims(c, rivals)
		if r.later == nil {
			return
		}
		r.later.Put(w, rivals[0].Key, rivals[0].Entity, true)
		for _, loser := range rivals[1:] {
			e := loser.Entity
			if key, ok := r.again(e, loser.Key, Rand{c.salt, ^c.salt}.derive(domainRetry, e.Bits(), 0)); ok {
				c.award(e, key)
				r.later.Put(w, key, e, false)
				if !r.asking.Load() {
					r.asking.Store(true)
				}
			}
		}
	})
}

// ClaimsReader reads the outcome of claims. It is an immutable value, for the
// body of the system that asked for it.
type ClaimsReader[K comparable] struct{ contest *contest[K, K] }

// Won returns the thing that e has won, if any.
func (r ClaimsReader[K]) Won(e Entity) (K, bool) { return r.contest.prize(e) }
