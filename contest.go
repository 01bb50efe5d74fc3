package shoal

import (
	"fmt"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/contest"
	"github.com/shoal-ecs/shoal/scheduler"
)

// An arena is what Claims and Pairs have in common: systems enter entities for
// keys, a step before the first reader settles each key, and the readers look up
// each entity's outcome. Nothing in it outlasts a tick. It is guarded by the access sets.
type arena[K comparable] struct {
	contest.Contest[K]
}

// contestState keeps a contest out of everything that walks a world's state.
type contestState[K comparable] struct {
	contest arena[K] `shoal:"-"`
}

func holdContest[K comparable](w *World, kind, name string) (*holding, *arena[K]) {
	h, state := hold[contestState[K]](w, holdingID{kind: kind, name: name}, fleeting, nil)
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
func (c *arena[K]) declareEntry(sys *System, h *holding) {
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
			key := w.streamKey(sys.nameKey).In(domainClaims).Derive(name, 0)
			c.Open(s.workers, len(w.store.Shards()), w.Len(), key.Uint64())
		}))
	}
	sys.trims = append(sys.trims, func() { *c = arena[K]{} })
}

// declareRead declares that sys reads outcomes, and has them settled before it.
func (c *arena[K]) declareRead(sys *System, h *holding, settle func(w *scheduler.Worker, bucket int)) {
	sys.readHolding(h)
	plan, opened := sys.schedule.contests[h]
	if !opened || sys.hasWritten(h) {
		sys.refuse("reads the %v, which needs an earlier system that enters entities; outcomes last for one tick", h)
	}
	sys.warmUps = append(sys.warmUps, c.WarmUp)
	if !plan.settled {
		sys.accepted = append(sys.accepted, func() { sys.schedule.contests[h] = contestPlan{settled: true} })
		sys.before = append(sys.before, step(h, c.Seal, settle))
	}
}

// A gate is where a system's tasks enter a contest. It is an immutable value.
type gate[K comparable] struct {
	sys     *System
	contest *arena[K]
}

func (g gate[K]) enter(t *Task, e Entity, key K, role contest.Role) {
	if t.sys != g.sys || !t.passes(e) {
		t.mustAdmitOther(g.sys, e)
	}
	if !(outcomes{&g.contest.Board}).enter(e) {
		panicEnteredTwice(e)
	}
	g.contest.Trays[t.worker.Index()][role].Add(e, key)
}

func (g gate[K]) enterAll(t *Task, keys []K, role contest.Role) {
	t.mustBelongTo(g.sys)
	entities := t.entitiesFor(len(keys))
	if n := g.contest.EnterAll(entities); n < len(entities) {
		panicEnteredTwice(entities[n])
	}
	g.contest.Post(t.worker.Index(), role, entities, keys)
}

// passes reports whether e is among the task's entities, from the last one asked
// about. A body mostly enters its own, in order, and this saves a cache miss on the slot.
func (t *Task) passes(e Entity) bool {
	if t.table != nil {
		own := t.table.Entities[t.from:t.to]
		for i := t.seen; uint(i) < uint(len(own)); i++ {
			if own[i].Bits() == e.Bits() {
				t.seen = i + 1
				return true
			}
		}
		t.seen = len(own)
	}
	return false
}

func (t *Task) mustAdmitOther(sys *System, e Entity) {
	if t.mustBelongTo(sys); !t.world.Alive(e) {
		sys.refuse("enters %v in a contest, but it is not alive; a spawned entity can take part after the next barrier", e)
	}
}

func panicEnteredTwice(e Entity) {
	panic(fmt.Sprintf("shoal: %v entered one contest twice; an entity asks for one thing at a time", e))
}

// outcomes reads a settled contest. It is not generic, or users' packages could not
// inline the board's method: they only see the bodies that this package has inlined.
type outcomes struct{ board *contest.Board }

func (o outcomes) prize(e Entity) contest.Prize { return o.board.Prize(e) }
func (o outcomes) enter(e Entity) bool          { return o.board.Enter(e) }
func (o outcomes) winning(e Entity) bool        { return o.board.Winning(e) }
