package shoal

import (
	"fmt"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/scheduler"
	"github.com/shoal-ecs/shoal/shard"
)

// A contest is what Claims and Pairs have in common: systems enter entities for
// keys, a step before the first reader settles each key, and an entity finds an
// outcome of type R under its index. Nothing in it outlasts a tick. It is
// guarded by the access sets.
type contest[K comparable, R any] struct {
	entries group.Contest[K]
	retries group.Contest[K] // takes turns with entries
	// Both are by entity index. The standings are apart and small so that they
	// stay in the cache; a prize is only looked at for a winner.
	standings []standing
	prizes    []prize[R]
	salt      uint64
}

type standing uint8

const (
	absent standing = iota
	losing
	winning
)

type prize[R any] struct {
	generation uint32
	value      R
}

// contestState keeps a contest out of everything that walks a world's state.
type contestState[K comparable, R any] struct {
	contest contest[K, R] `shoal:"-"`
}

func holdContest[K comparable, R any](w *World, kind, name string) (*holding, *contest[K, R]) {
	h, state := hold[contestState[K, R]](w, holdingID{kind: kind, name: name}, fleeting, nil)
	return h, &state.contest
}

// contestPlan is how a contest stands at the end of a schedule's list so far.
type contestPlan struct {
	phase   int // in which it opens
	settled bool
}

// declareEntry declares that sys enters entities. The first such system opens
// the contest. The others must come before any barrier, where an entrant could
// die, and before any reader, whose mere presence would then change results.
func (c *contest[K, R]) declareEntry(sys *System, h *holding) {
	sys.writeHolding(h)
	s, w := sys.schedule, sys.world
	plan, opened := s.contests[h]
	if sys.hasSeen(h) || opened && (plan.settled || plan.phase != s.nextPhase()) {
		sys.refuse("enters the %v after a reader or a barrier, or after Retry; put all who enter first, or use a second one", h)
	}
	if !opened {
		sys.accepted = append(sys.accepted, func() { s.contests[h] = contestPlan{phase: s.nextPhase()} })
		name := codec.HashString(0, h.String())
		sys.before = append(sys.before, serialStep(h, func() {
			key := w.streamKey(sys.nameKey).derive(domainClaims, name, 0)
			c.open(s.workers, w.Len(), key.Uint64())
		}))
	}
	sys.trims = append(sys.trims, func() { *c = contest[K, R]{} })
	sys.starts = append(sys.starts, func() {
		if n := len(w.store.Shards()) * shard.Size; n > len(c.prizes) {
			c.standings = append(c.standings, make([]standing, n-len(c.standings))...)
			c.prizes = append(c.prizes, make([]prize[R], n-len(c.prizes))...)
		}
	})
}

func (c *contest[K, R]) open(workers, entities int, salt uint64) {
	clear(c.standings)
	c.salt = salt
	c.entries.Begin(workers, entities)
}

// declareRead declares that sys reads outcomes, and has them settled before it.
func (c *contest[K, R]) declareRead(sys *System, h *holding, settle func(entries []*group.Entry[K])) {
	sys.readHolding(h)
	plan, opened := sys.schedule.contests[h]
	if !opened || sys.hasWritten(h) {
		sys.refuse("reads the %v, which needs an earlier system that enters entities; outcomes last for one tick", h)
	}
	sys.warmUps = append(sys.warmUps, c.warmUp)
	if !plan.settled {
		sys.accepted = append(sys.accepted, func() { sys.schedule.contests[h] = contestPlan{settled: true} })
		sys.before = append(sys.before, step(h, c.entries.Seal, func(w *scheduler.Worker, bucket int) {
			c.entries.Groups(w, bucket, settle)
		}))
	}
}

// enter records an entry.
func (c *contest[K, R]) enter(t *Task, e Entity, key K, mark bool) {
	if !t.alive(e) {
		t.sys.refuse("enters %v in a contest, but it is not alive; a spawned entity can take part after the next barrier", e)
	}
	if c.standings[e.Index()] != absent {
		panic(fmt.Sprintf("shoal: %v entered one contest twice; an entity asks for one thing at a time", e))
	}
	c.standings[e.Index()] = losing
	c.entries.Put(t.worker, key, e, mark)
}

func (c *contest[K, R]) award(e Entity, value R) {
	c.standings[e.Index()], c.prizes[e.Index()] = winning, prize[R]{e.Generation(), value}
}

// prize returns what e has won.
func (c *contest[K, R]) prize(e Entity) (value R, ok bool) {
	if i := uint(e.Index()); i < uint(len(c.standings)) && c.standings[i] == winning {
		if p := &c.prizes[i]; p.generation == e.Generation() {
			return p.value, true
		}
	}
	return value, false
}

// warmUp loads the prizes of a chunk's entities. In this short loop the cache
// misses overlap; in the body each would be waited for in turn.
func (c *contest[K, R]) warmUp(entities []Entity) (sum uint32) {
	for _, e := range entities {
		if i := uint(e.Index()); i < uint(len(c.standings)) {
			// Losers all load entry 0, which is cheaper than a branch.
			sum += c.prizes[i*uint(c.standings[i]/winning)].generation
		}
	}
	return sum
}

// lot returns e's place in the draw. No two entities have the same.
func (c *contest[K, R]) lot(e Entity) uint64 { return codec.Mix(c.salt ^ codec.Mix(e.Bits())) }
