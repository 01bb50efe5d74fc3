package store

import (
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/shard"
)

// Turn is a spawn with its carrier or, without one, a despawn.
type Turn struct {
	Entity entity.ID
	Value  Value
}

// MaxTurns is the most that one call of [Shard.Turnover] takes.
const MaxTurns = 128

// A rowMove fills a row: from another, or from the carrier of its turn.
type rowMove struct{ to, from uint16 }

// Turnover does turns in order, as long as they concern one table, and returns
// how many it did and how many of those were despawns. The spawns are of the
// given kind, or there are none if it is [Bare]. It stops at an entity that is
// dead or tied.
//
// The outcome is exactly that of the single changes. But births and deaths are
// most of what a barrier meets, and settling the rows first and then each column
// in a tight loop takes far fewer instructions.
func (sh *Shard) Turnover(turns []Turn, kind KindID) (done, deaths int) {
	var g *edge
	t, _ := sh.Find(turns[0].Entity)
	if kind != Bare {
		// Looking the edge up could make a table, which must wait for its turn.
		if g = sh.tables[0].edges[setting(kind)]; g == nil || len(g.stamps) > 0 {
			return 0, 0
		}
		t = g.to
	}
	if t == nil {
		return 0, 0
	}
	var moves [MaxTurns]rowMove
	entities, first := t.Entities[:cap(t.Entities)], t.place
	end, highest := len(t.Entities), len(t.Entities)
	for ; done < len(turns); done++ {
		e := turns[done].Entity
		if !turns[done].Value.Nil() {
			if end == len(entities) {
				break
			}
			entities[end], moves[uint(done)%MaxTurns] = e, rowMove{uint16(end), uint16(end)}
			sh.Occupy(e, first+uint32(end))
			end++
			highest = max(highest, end)
			continue
		}
		row := sh.Place(e) - first
		if row >= shard.Size || sh.Tied(e) {
			break
		}
		end--
		moved := entities[end]
		entities[row], moves[uint(done)%MaxTurns] = moved, rowMove{uint16(row), uint16(end)}
		sh.Move(moved, first+row) // if that is e itself, Release undoes it
		sh.Release(e)
		deaths++
	}
	t.Entities = entities[:end]
	for i := range t.columns {
		c := &t.columns[i]
		c.turnOver(turns[:done], &moves, g.offsetOf(c))
		if highest > end {
			c.typ.forget(c.at(end), highest-end)
		}
	}
	sh.Changes += int64(done)
	sh.setOpen(true)
	return done, deaths
}

// offsetOf returns where a column's value is in the edge's carrier.
func (g *edge) offsetOf(c *column) uintptr {
	if g != nil {
		for _, f := range g.fields {
			if f.to == c {
				return f.offset
			}
		}
	}
	return 0
}

func (c *column) turnOver(turns []Turn, moves *[MaxTurns]rowMove, offset uintptr) {
	switch c.raw {
	case 4:
		turnOverAs[[4]byte](c.base, turns, moves, offset)
	case 8:
		turnOverAs[[8]byte](c.base, turns, moves, offset)
	case 16:
		turnOverAs[[16]byte](c.base, turns, moves, offset)
	default:
		for i := range turns {
			move := moves[i%MaxTurns]
			c.typ.copy(c.at(int(move.to)), turns[i].source(c.at(int(move.from)), offset), 1)
		}
	}
}

// turnOverAs is turnOver for a column without pointers whose values have the
// size of a T, which must need no alignment. A constant size makes a tighter loop.
func turnOverAs[T any](base unsafe.Pointer, turns []Turn, moves *[MaxTurns]rowMove, offset uintptr) {
	var v T
	size := unsafe.Sizeof(v)
	for i := range turns {
		move := moves[i%MaxTurns] // both rows are below the column's capacity
		v = *(*T)(turns[i].source(unsafe.Add(base, uintptr(move.from)*size), offset))
		*(*T)(unsafe.Add(base, uintptr(move.to)*size)) = v
	}
}

// source returns a spawn's value at this offset, or for a despawn the row that moves.
func (t *Turn) source(row unsafe.Pointer, offset uintptr) unsafe.Pointer {
	if t.Value.Nil() {
		return row
	}
	return unsafe.Add(t.Value.p, offset) // a field with storage, so inside the carrier
}
