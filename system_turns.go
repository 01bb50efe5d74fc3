package shoal

import (
	"errors"
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// OneAtATime gives the system a body that is called for one matching entity at a time, in a random
// order that is fresh in each tick. Each call sees what earlier calls wrote in place: to columns,
// through a [Lookup] of what the system writes, to resources, and with [Grid.Edit]. Commands wait
// for the barrier, as always.
//
// The body is like that of [System.Each], with chunks of one entity. The system is
// one task, like [System.Once], so more workers do not make it faster.
func (sys *System) OneAtATime(body func(t *Task) error) {
	sys.setBody(kindOnce, func(t *Task) error { return t.takeTurns(body) })
	sys.shuffled = true
}

// A turn is one entity's row.
type turn struct {
	piece *store.Piece
	row   int
}

func (t *Task) takeTurns(body func(*Task) error) (stop error) {
	sys := t.sys
	turns := slices.Grow(sys.turns[:0], sys.rows)
	for range t.Chunks() {
		for row := t.from; row < t.to; row++ {
			turns = append(turns, turn{t.piece, row})
		}
	}
	sys.turns = turns
	defer clear(turns) // which would keep old columns alive
	rng := Rand(sys.key.In(domainTurns).Derive(0, 0))
	rng.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	for _, next := range turns {
		t.span, t.seen = span{next.piece, next.row, next.row + 1}, 0
		if err := body(t); errors.Is(err, ErrStop) && t.err == nil {
			stop = err // which is no failure, so the others still get their turns
		} else if err != nil || t.err != nil {
			return err
		}
		t.wipePads()
	}
	return stop
}

// mustSeeOwnWrites refuses a system whose entities would seem to take turns, and yet act together.
func (sys *System) mustSeeOwnWrites() {
	for _, u := range sys.uses {
		if u.reads && u.writes && !slices.Contains(sys.resources, u.part) {
			sys.refuse("runs one at a time, but reads the %v, where its own writes show only when it ends; "+
				"for a grid ask for Edit, and otherwise read in another system", u.part)
		}
	}
}
