package shoal

import (
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal/internal/step"
	"github.com/shoal-ecs/shoal/scheduler"
	"github.com/shoal-ecs/shoal/shard"
)

// A Use represents one system's use of one [Part]: its declared access, its buffers, and the steps
// around its body. In a tick the order is [Use.Before], [Use.OnStart], the body's tasks,
// [Use.After], [Use.AtBarrier] and [Use.OnEnd]. In a [Schedule.Repeat], all but OnEnd come once in
// each sub-step.
//
// Call the methods that add to a Use only in the system's set-up function. After that the Use is
// immutable.
type Use struct {
	lease
	part          *Part
	reads, writes bool
	others        []int      // the keys that its steps read
	size          func() int // see fills
	replaces      bool
	buffers       []any
}

// A Step is a stage of a part's parallel work. It has two fields:
//
//	Start func() (tasks, size int)
//	Run   func(worker, task int) error
//
// One goroutine calls Start, for the number of tasks and a size proportional to their cost.
// Workers, numbered from 0, then call Run for each task. A step ends before the part's next step
// starts, and an error or panic in it ends the Run. Its method If(holds) returns a step that does
// nothing unless holds returns true.
type Step = step.Step

// hooks are what a system's uses have added to it. They are immutable after the set-up.
// In a tick they come in this order:
//
//	onEarlyRead       if the system has a count of spawns, which comes next
//	before            steps, whether or not the body will run
//	onTurn            the conditions have been decided
//	                  the body's tasks
//	after             steps, some of them only if the body ran
//	atBarrier         steps, once the phase's commands have applied
//	onEnd             the tick has completed or failed
type hooks struct {
	uses          []*Use
	leases        []*lease
	before, after []scheduler.Job
	atBarrier     []scheduler.Job
	onAccept      []func()
	onEarlyRead   []func()
	onTurn        []func(runs bool)
	onEnd         []func(failed bool)
	onShrink      []func()
	onChunk       []func([]Entity) uint32 // called before each chunk, to fill the cache
}

// Use returns the system's [Use] of the part, which is the same on every call. It has no access
// until [Use.Read] or [Use.Write] declares some.
func (p *Part) Use(sys *System) *Use {
	sys.mustSetUp()
	p.mustBeOf(sys.world)
	if i := slices.IndexFunc(sys.uses, func(u *Use) bool { return u.part == p }); i >= 0 {
		return sys.uses[i]
	}
	u := &Use{lease: lease{owner: sys, key: p.key, what: "the " + p.String()}, part: p}
	sys.uses, sys.leases = append(sys.uses, u), append(sys.leases, &u.lease)
	return u
}

// Read declares that the system reads the part, and returns u.
func (u *Use) Read() *Use {
	u.reads, u.owner.reads = true, append(u.owner.reads, u.key)
	return u
}

// Write declares that the system writes the part, and returns u. Its tasks run at
// the same time, so as a rule they fill a buffer, and a step changes the state.
func (u *Use) Write() *Use {
	u.writes, u.owner.writes = true, append(u.owner.writes, u.key)
	return u
}

// writeInPlace is Write for a body that changes the state itself, and so must be one task.
func (u *Use) writeInPlace() { u.Write().owner.resources = append(u.owner.resources, u.part) }

// fills is Write for a part that holds only what was last put into it. Check
// reports a system that replaces contents from the same tick which none has read.
func (u *Use) fills(replaces bool, size func() int) *Use {
	if u.size != nil && u.replaces != replaces {
		u.refuse("both replaces the %v and adds to it; ask for Write or for Add", u.part)
	}
	u.replaces, u.size = replaces, size
	return u.Write()
}

// dependsOn lets the steps that are added from now on read another part too.
func (u *Use) dependsOn(other *Use) { u.others = append(u.others, other.key) }

// inspect adds steps before the body that only read the part.
func (u *Use) inspect(steps ...step.Step) {
	for _, s := range steps {
		job := u.job(s)
		job.Reads, job.Writes = append(job.Reads, u.key), nil
		u.owner.before = append(u.owner.before, job)
	}
}

// Before adds steps that precede the body, whether or not that will run. They may write the part.
func (u *Use) Before(steps ...Step) {
	for _, s := range steps {
		u.owner.before = append(u.owner.before, u.job(s))
	}
}

// After adds steps that follow the body, in the ticks in which it runs. They may write the part.
func (u *Use) After(steps ...Step) {
	for _, s := range steps {
		u.afterAnyTurn(s.If(func() bool { return u.owner.ran }))
	}
}

// AtBarrier adds steps for the next barrier, in the ticks in which the body runs. They follow the
// barrier's commands and observers, so the system's spawns are alive. Nothing else runs at the same
// time, so they may write the part even if the system has not declared that.
func (u *Use) AtBarrier(steps ...Step) {
	for _, s := range steps {
		job := u.job(s.If(func() bool { return u.owner.ran }))
		job.Name, job.Writes = u.owner.name, []int{keyTurn}
		u.owner.atBarrier = append(u.owner.atBarrier, job)
	}
}

// afterAnyTurn adds a step that follows the body even when that is skipped.
func (u *Use) afterAnyTurn(s step.Step) { u.owner.after = append(u.owner.after, u.job(s)) }

func (u *Use) job(s step.Step) scheduler.Job {
	return scheduler.Job{
		Reads: slices.Clone(u.others), Writes: []int{u.key}, Start: s.Start,
		Run: func(w *scheduler.Worker, task int) error { return s.Run(w.Index(), task) },
	}
}

// onAccept has f called once the schedule has taken the system, whose set-up may yet be refused.
func (u *Use) onAccept(f func()) { u.owner.onAccept = append(u.owner.onAccept, f) }

// onEarlyRead has f called, while no task runs, before user code that may read ahead of the steps.
func (u *Use) onEarlyRead(f func()) { u.owner.onEarlyRead = append(u.owner.onEarlyRead, f) }

// onTurn has f called in each tick, before the first task if the body runs.
func (u *Use) onTurn(f func(runs bool)) { u.owner.onTurn = append(u.owner.onTurn, f) }

// OnStart registers f to be called before the first task, in the ticks in which the body runs. Use
// it to prepare buffers.
func (u *Use) OnStart(f func()) {
	u.onTurn(func(runs bool) {
		if runs {
			f()
		}
	})
}

// OnEnd registers f to be called when a tick ends, on one goroutine, for the systems from last to
// first. After a failure any step may have been left out, or left half done.
func (u *Use) OnEnd(f func(failed bool)) { u.owner.onEnd = append(u.owner.onEnd, f) }

// lose adds to what Stats reports as lost in the part. It is for OnEnd.
func (u *Use) lose(n int64) { u.part.lost += n }

// BufferOf returns u's buffer of type B. The first call creates the buffer and calls setUp, which
// adds the steps that use it. [World.Stats] counts the buffer and [World.Shrink] sets it to zero,
// so a later tick must not depend on its contents.
func BufferOf[B any](u *Use, setUp func(*B)) *B {
	buffer, isNew := findOrAdd[B](&u.buffers)
	if isNew {
		u.owner.onShrink = append(u.owner.onShrink, func() {
			var zero B
			*buffer = zero
		})
		setUp(buffer)
	}
	return buffer
}

// perWorker returns a buffer for each worker, which Shrink sets to zero.
func perWorker[B any](u *Use) []B {
	buffers := make([]B, u.Workers())
	u.buffers, u.owner.onShrink = append(u.buffers, buffers), append(u.owner.onShrink, func() { clear(buffers) })
	return buffers
}

// sharedOf returns the value of type S that all uses of the part in one schedule share.
func sharedOf[S any](u *Use) *S {
	s := u.owner.schedule
	values := s.shared[u.part]
	shared, _ := findOrAdd[S](&values)
	s.shared[u.part] = values
	return shared
}

// findOrAdd returns the *T among values, which it adds if there is none.
func findOrAdd[T any](values *[]any) (_ *T, isNew bool) {
	for _, v := range *values {
		if found, ok := v.(*T); ok {
			return found, false
		}
	}
	added := new(T)
	*values = append(*values, added)
	return added, true
}

// slots returns the slots of each shard, which say in bulk who is alive.
func (w *World) slots() []*shard.Shard { return w.store.Slots() }

func (u *Use) world() *World      { return u.owner.world }
func (u *Use) systemName() string { return u.owner.name }

// Workers returns the number of the schedule's workers.
func (u *Use) Workers() int { return u.owner.schedule.workers }

// tasks and rows return the size of the body's work in this tick, from onTurn on.
func (u *Use) tasks() int { return u.owner.tasks }
func (u *Use) rows() int  { return u.owner.rows }

// preferChunkSize is System.ChunkSize, unless the user has chosen one.
func (u *Use) preferChunkSize(n int) {
	if u.owner.chunkSize == 0 {
		u.owner.ChunkSize(n)
	}
}

// refuse panics with a message about the system's set-up.
func (u *Use) refuse(format string, args ...any) { u.owner.refuse(format, args...) }

// Worker returns the worker that runs a task, and panics unless the task is one of the system's.
// The worker's Index chooses a buffer that no other task is using. Its Order never decreases during
// a body, and sorting by it puts what the workers gathered into the fixed order. Tasks may share an
// Order, so sort stably. Both numbers depend on timing: keep them out of the state.
func (u *Use) Worker(t *Task) *scheduler.Worker {
	if u == nil || t.sys != u.owner {
		t.panicNotOf(u)
	}
	return t.worker
}

func (t *Task) panicNotOf(u *Use) {
	if u == nil {
		t.panicUndeclared(nil)
	}
	t.panicUndeclared(u.owner)
}

// position returns the task's number among its system's, and how many rows it has.
func (t *Task) position() (number, rows int) { return t.number, t.to - t.from }

// chunkNumber counts the calls of the body that a task over several small tables has made.
func (t *Task) chunkNumber() int { return t.chunk }

// entitiesFor is Entities for a call that was given so many values, one for each.
func (t *Task) entitiesFor(values int) []Entity {
	entities := t.Entities()
	if values != len(entities) {
		t.sys.refuse("passes %d values for a chunk of %d entities; pass one for each, as a column has", values, len(entities))
	}
	return entities
}

// fail has the task fail when its body returns, unless it has an error already.
func (t *Task) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// A lease is a reader's right to read. A reader's methods take no task, so they
// cannot see who calls them. But under Check systems take turns, and each turn
// bars the leases for all that its system has not declared.
type lease struct {
	barred bool // changes only while no task runs
	owner  *System
	key    int
	what   string
}

// MustHold panics, under [Check], if the running system has not declared that it reads the part.
// Call it in each method of a reader. It calls no other function, so that readers can still be
// inlined.
func (l *lease) MustHold() {
	if l.barred {
		panic((*leaseError)(l))
	}
}

// leaseError is a type apart, because readers would inherit the method from a lease.
type leaseError lease

func (l *leaseError) Error() string {
	return fmt.Sprintf("check: it read %s through what system %q asked for; each system asks for its own access in its set-up", l.what, l.owner.name)
}
