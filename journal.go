package shoal

import (
	"github.com/shoal-ecs/shoal/commands"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/shard"
)

type op uint8

const (
	opSpawn op = iota // these two come first; see extendStretch
	opDespawn
	opSet
	opRemove
	opName
	opLink
	opTouch
	opMissedCopy // of an entity that was not alive
)

// An action is an op with the kind it concerns, packed to keep commands small.
type action uint32

func newAction(o op, kind store.KindID) action { return action(kind)<<4 | action(o) }

func (a action) op() op             { return op(a & 15) }
func (a action) kind() store.KindID { return store.KindID(a >> 4) }
func (a action) spawns() bool       { return a.op() == opSpawn }

// A command is one deferred change.
type command struct {
	entity Entity
	value  store.Value
	action action
	call   uint32 // counts its recorder's commands, to restore call order across shards
}

// A journal holds the deferred changes of a schedule or of a locked world, with
// a recorder per worker. Its owner keeps recording, applying and resetting apart.
type journal struct {
	queue     commands.Queue[command] // with a list per shard
	recorders []*recorder
	followUps []followUp
	stretches [][]followUp // scratch space for gather
}

func (j *journal) grow(workers int) {
	for i := len(j.recorders); i < workers; i++ {
		j.recorders = append(j.recorders, &recorder{buffer: j.queue.Buffer(i)})
	}
}

// used reports whether the journal holds any command.
func (j *journal) used() bool {
	for _, r := range j.recorders {
		if r.calls > 0 {
			return true
		}
	}
	return false
}

func (j *journal) reset() {
	j.queue.Reset()
	for _, r := range j.recorders {
		r.arena.Reset()
		clear(r.followUps)
		r.followUps, r.copies, r.calls, r.skipped = r.followUps[:0], r.copies[:0], 0, 0
	}
}

// A recorder is one worker's part of a journal, and is used by that worker alone.
type recorder struct {
	buffer *commands.Buffer[command]
	arena  store.Arena
	copies []pendingCopy
	order  uint64
	calls  uint32

	// What came of the shards that the worker applied.
	followUps []followUp
	skipped   int64
	turnover

	_ [64]byte // keeps workers off each other's cache lines
}

func (r *recorder) record(c command) {
	inline.Call(func() bool {
		r.calls++
		// Assigning to c would put it in memory, and reading that back whole stalls.
		r.buffer.Push(int(c.entity.Index()/shard.Size), r.order, command{c.entity, c.value, c.action, r.calls})
		return true
	})
}

// keep copies a command's value to where it lasts until the command applies.
func keep[T any](r *recorder, kind *store.Kind, v *T) store.Value {
	if kind == nil {
		return store.Value{}
	}
	kept := r.arena.Keep(kind)
	*store.As[T](kept) = *v
	return kept
}
