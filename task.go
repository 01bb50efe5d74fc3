package shoal

import (
	"fmt"
	"iter"

	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/scheduler"
	"github.com/shoal-ecs/shoal/shard"
)

// Task is one call of a system's body. As [Commands] it defers changes to the next barrier, where
// they apply in the fixed order: by system, then chunk, then call.
//
// A Task belongs to the goroutine of that call, and must not be kept past it.
type Task struct {
	*recorder
	world  *World
	sys    *System // nil outside a call
	owner  *System // under Check, the system whose call it was
	worker *scheduler.Worker
	number int
	span
	chunk  int   // counts the chunks of a task that has several
	err    error // fails the task when its body returns
	seen   int   // see passes
	pads   []pad
	padded bool // some of them are in use

	handles shard.Cursor // of its lane
	inLane  int64        // handles left in it
	source  source
	spawned int64

	_ [64]byte // keeps workers off each other's cache lines
}

// Entities returns the task's entities. Do not write to the slice.
func (t *Task) Entities() []Entity {
	if t.piece == nil {
		t.panicNoChunk()
	}
	return t.piece.Entities[t.from:t.to:t.to]
}

// Chunks lets a [System.Once] task loop over the entities that its system's
// [Read], [Write] and [System.Where] match. It yields the task itself, set to
// each chunk in turn.
func (t *Task) Chunks() iter.Seq[*Task] {
	return func(yield func(*Task) bool) { t.allChunks(yield) }
}

func (t *Task) allChunks(yield func(*Task) bool) {
	sys := t.system()
	if sys.kind != kindOnce || !sys.hasEntities() {
		sys.refuse("calls Task.Chunks, which is for a Once system with a Read, Write or Where")
	}
	defer func(outer span) { t.span = outer }(t.span)
	for _, s := range sys.shares {
		if !t.eachChunk(s, yield) {
			return
		}
	}
}

// Tick returns the number of ticks completed before this one.
func (t *Task) Tick() uint64 { return t.system().world.Tick() }

// Spawn makes an entity without components. Like every spawn in a task, it returns the final
// handle, which is the same on any number of workers. To get that handle it may wait for earlier
// tasks, so do not hold a lock of your own during the call.
func (t *Task) Spawn() Entity { return spawn(t.world, t, nil, &struct{}{}) }

// Despawn ends e's life at the next barrier, if it is alive then.
func (t *Task) Despawn(e Entity) {
	t.system()
	t.record(command{entity: e, action: newAction(opDespawn, 0)})
}

// SetName names e at the next barrier, as [World.SetName] does.
func (t *Task) SetName(e Entity, name string) {
	t.system()
	t.record(nameCommand(e, name))
}

// system returns the task's system, and panics if the task's call is over.
func (t *Task) system() *System {
	if t.sys == nil {
		t.panicKept()
	}
	return t.sys
}

func (t *Task) panicKept() {
	if t.owner != nil {
		t.owner.refuse("kept its Task past the call, and it was used later; use the one that the body is given")
	}
	panic("shoal: a Task was used after its call returned; use the one that the body is given")
}

// mustServe panics unless the task is live and works on w.
func (t *Task) mustServe(w *World) {
	if t.sys == nil || t.world != w {
		t.panicNotServing(w)
	}
}

func (t *Task) panicNotServing(w *World) {
	t.system()
	t.world.mustOwn(w, "Commands")
}

// mustBelongTo panics unless the task is one of sys, which asked for the thing in use.
func (t *Task) mustBelongTo(sys *System) {
	if t.sys != sys || sys == nil {
		t.panicUndeclared(sys)
	}
}

func (t *Task) panicUndeclared(owner *System) {
	what := "a zero value"
	if owner != nil {
		what = fmt.Sprintf("what system %q asked for", owner.name)
	}
	t.system().refuse("uses %s; each system asks for its own access in its set-up", what)
}

func (t *Task) panicNoChunk() {
	t.system().refuse("has no chunk of entities here; use Each, or in Once loop over Task.Chunks")
}

func (t *Task) column(sys *System, number int) store.Value {
	if t.sys != sys || t.piece == nil {
		t.mustBelongTo(sys)
		t.panicNoChunk()
	}
	return t.piece.Columns[number]
}

func (t *Task) wipePads() {
	for _, p := range t.pads {
		p.wipe()
	}
	t.padded = false
}

func (t *Task) end() {
	if t.spawned > 0 {
		t.sys.ranks.record(t.number, t.spawned)
	}
	t.wipePads()
	t.chunk = 0
	t.sys, t.piece, t.err, t.seen, t.spawned, t.inLane, t.source = nil, nil, nil, 0, 0, 0, firstLane
}
