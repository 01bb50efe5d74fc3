package shoal

import (
	"fmt"
	"slices"
	"sync"

	"github.com/shoal-ecs/shoal/internal/contest"
	"github.com/shoal-ecs/shoal/internal/hash"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/step"
	"github.com/shoal-ecs/shoal/shard"
)

// This file is what Claims, RankedClaims and Pairs have in common: systems enter entities for
// keys, a step before the first reader settles each key, and the readers look up
// each entity's outcome. It is the one part of the kit that reaches past the
// extension point, for the schedule's phases and a task's own entities.

// contestState is guarded by the access sets. Nothing in it outlasts a tick.
type contestState[K comparable] struct {
	contest contest.Contest[K] `shoal:"-"`
	mu      sync.Mutex         `shoal:"-"` // under Check, guards entering
}

// contestDefinition is immutable.
type contestDefinition[K comparable] struct{ anyValue[contestState[K]] }

func (contestDefinition[K]) keeping() keeping        { return temporary }
func (contestDefinition[K]) Trim(s *contestState[K]) { s.contest = contest.Contest[K]{} }

func registerContest[K comparable](w *World, kind, name string) (*Part, *contestState[K]) {
	return NewPart(w, kind, name, contestDefinition[K]{})
}

// contestPlan is how a contest stands at the end of a schedule's list so far.
type contestPlan struct {
	begun, settled bool
	phase          int // in which it begins
}

// entryFor declares that a system enters entities. The first such system begins
// the contest. The others must come before any barrier, where an entrant could
// die, and before any reader, whose mere presence would then change results.
func (s *contestState[K]) entryFor(u *Use) gate[K] {
	sys, w, plan := u.Write().owner, u.world(), sharedOf[contestPlan](u)
	if u.reads || plan.begun && (plan.settled || plan.phase != sys.schedule.nextPhase()) {
		u.refuse("enters the %v after a reader or a barrier, or after Retry or Room; put all who enter first, or use a second one", u.part)
	}
	if !plan.begun {
		u.onAccept(func() { plan.begun, plan.phase = true, sys.schedule.nextPhase() })
		name := hash.String(0, u.part.String())
		u.Before(step.Serial(func() {
			key := w.streamKey(sys.nameKey).In(domainClaims).Derive(name, 0)
			s.contest.Begin(u.Workers(), len(w.slots()), population(w.slots()), key.Uint64())
		}))
	}
	g := gate[K]{sys: sys, contest: &s.contest}
	if sys.schedule.checking {
		g.mu = &s.mu
	}
	return g
}

// population is World.Len without its locks, which a tick does not need.
func population(slots []*shard.Shard) (n int) {
	for _, s := range slots {
		n += s.Len()
	}
	return n
}

// outcomesFor declares that a system reads outcomes, and has them settled before it.
func (s *contestState[K]) outcomesFor(u *Use, settle step.Step) outcomes {
	plan := sharedOf[contestPlan](u.Read())
	if !plan.begun || u.writes {
		u.refuse("reads the %v, which needs an earlier system that enters entities; outcomes last for one tick", u.part)
	}
	u.owner.onChunk = append(u.owner.onChunk, s.contest.WarmUp)
	if !plan.settled {
		u.onAccept(func() { plan.settled = true })
		if r := u.owner.schedule.adding; r != nil && plan.phase < r.first { // one contest for all sub-steps
			settle = settle.If(func() bool { return u.world().substep.Load() == 0 })
		}
		u.Before(settle)
	}
	return outcomes{u, &s.contest.Board}
}

// settleAfter has rounds follow a system's body, which may read all that it has declared.
func settleAfter(u *Use, rounds []step.Step) {
	plan := sharedOf[contestPlan](u)
	u.onAccept(func() {
		plan.settled, u.others = true, slices.Concat(u.owner.reads, u.owner.writes)
		for _, round := range rounds {
			u.afterAnyTurn(round)
		}
	})
}

// A gate is where a system's tasks enter a contest. It is an immutable value.
type gate[K comparable] struct {
	sys     *System
	contest *contest.Contest[K]
	mu      *sync.Mutex // nil without Check
}

func (g gate[K]) enter(t *Task, e Entity, key K, role contest.Role) {
	if t.sys != g.sys || !t.passes(e) {
		t.mustAdmitOther(g.sys, e)
	}
	if g.mu != nil || !enterOne(&g.contest.Board, e) {
		enterAll(&g.contest.Board, g.mu, []Entity{e})
	}
	g.contest.Trays[t.worker.Index()][role].Add(e, key)
}

// admit is the first half of enter, which is too hot to pay for calling it.
func (g gate[K]) admit(t *Task, e Entity) {
	if t.sys != g.sys || !t.passes(e) {
		t.mustAdmitOther(g.sys, e)
	}
	enterAll(&g.contest.Board, g.mu, []Entity{e})
}

func (g gate[K]) enterAll(t *Task, keys []K, role contest.Role) {
	t.mustBelongTo(g.sys)
	entities := t.entitiesFor(len(keys))
	enterAll(&g.contest.Board, g.mu, entities)
	g.contest.Post(t.worker.Index(), role, entities, keys)
}

func enterAll(board *contest.Board, mu *sync.Mutex, entities []Entity) {
	if mu != nil {
		mu.Lock()
		defer mu.Unlock()
	}
	if n := board.EnterAll(entities); n < len(entities) {
		panicEnteredTwice(entities[n])
	}
}

// passes reports whether e is among the task's entities, from the last one asked
// about. A body mostly enters its own, in order, and this saves a cache miss on the slot.
func (t *Task) passes(e Entity) bool {
	if t.piece != nil {
		own := t.piece.Entities[t.from:t.to]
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
	panic(fmt.Sprintf("shoal: %v entered one contest twice; an entity enters once in a tick, and lists several choices only in one Ask of RankedClaims", e))
}

// outcomes reads a settled contest. It is an immutable value.
type outcomes struct {
	use   *Use
	board *contest.Board
}

// These let users' packages inline the board's methods. From generic code they
// only see the bodies that this package has inlined into code that is not generic.

func (o outcomes) partner(e Entity) (partner Entity, ok bool) {
	inline.Do(func() {
		if o.use.MustHold(); o.board.MayHaveWon(e) {
			prize := o.board.Prize(e)
			partner, ok = EntityFromBits(prize.Bits), prize.Won
		}
	})
	return partner, ok
}

func (o outcomes) mayHaveWon(e Entity) bool        { return o.board.MayHaveWon(e) }
func enterOne(board *contest.Board, e Entity) bool { return board.Enter(e) }
