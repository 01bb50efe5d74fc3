package shoal

import (
	"errors"
	"math/bits"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/shard"
)

// Spawns in tasks need final handles at once. A shared counter would hand them
// out by timing. Instead the free slots, which stay as they are between two
// barriers, are ranked, and each task draws from a lane of ranks that is its
// own. A system's lanes are sized from what it spawned in earlier ticks.
//
// A task that runs out gets a second lane from its system's spare ranks, which
// lie past all lanes and go to the tasks in the fixed order. Lanes wide enough
// for any burst would instead leave gaps all over the shards.
//
// A task that runs out again, or finds no spare ranks left, waits until all
// earlier tasks have finished, and then draws from past them. Only one task can
// be in that position, and what was drawn there before it is the same on every run.

// lanes is the reservation state of a phase. The driver sets it up, tasks read
// it, and the overflow belongs to the first unfinished task.
type lanes struct {
	free  shard.FreeSet
	epoch uint64 // of the world when free was frozen
	total int64  // ranks in lanes, and spare ones
	room  int64  // spawns that the entity limit allows

	overflow   shard.Cursor
	overflowed int64
}

// systemLane is one system's share. Each task writes its own entry of spawned.
type systemLane struct {
	first, size     int64
	spare, spareEnd int64
	spawned         []int64 // by task; all zero unless any is set
	any             atomic.Bool
}

func (l *systemLane) start(tasks int) {
	if tasks > cap(l.spawned) {
		l.spawned = make([]int64, tasks+tasks/4)
	}
	l.spawned = l.spawned[:tasks]
}

func (l *systemLane) record(task int, spawned int64) {
	l.spawned[task] = spawned
	if !l.any.Load() {
		l.any.Store(true)
	}
}

func (l *systemLane) reset() {
	if l.any.Load() {
		clear(l.spawned)
		l.any.Store(false)
	}
}

// mostRanks is the number of indices.
const mostRanks = 1 << 32

// A system that spawns seldom has lanes of a rank or none, and so relies on these.
const (
	// extraSpare is shared by a phase's systems: as much for each would spread
	// a small world over many shards.
	extraSpare   = 1024
	fewestSecond = 8 // ranks in a second lane
)

// A source is where a task turns for more handles. It tries them in this order.
type source uint8

const (
	firstLane source = iota
	secondLane
	overflow
	overflowing // it has waited for its turn there
)

// taskWeight counts for so many rows of each task, since the spawns of a short
// chunk vary more than its share of the rows would allow for.
const taskWeight = 64

// weights returns where a task's lane starts, its size, and the size of all
// the system's lanes, in one unit.
func (sys *System) weights(task int) (before, own, total int64) {
	s := sys.span(task)
	return int64(s.before) + int64(task)*taskWeight, int64(s.to-s.from) + taskWeight,
		int64(sys.rows) + int64(sys.tasks)*taskWeight
}

// scale returns n*part/whole, or the most that a lane could need if that is less.
func scale(n, part, whole int64) int64 {
	hi, lo := bits.Mul64(uint64(n), uint64(part))
	if hi >= uint64(whole) {
		return mostRanks
	}
	quotient, _ := bits.Div64(hi, lo, uint64(whole))
	return int64(min(quotient, mostRanks))
}

// open lays out the lanes of a phase.
func (l *lanes) open(p *phase) {
	w := p.schedule.world
	if l.epoch != w.epoch {
		l.epoch = w.epoch
		l.free.Freeze(w.store.Slots())
	}
	l.total, l.overflowed, l.room = 0, 0, mostRanks
	if w.census.limit > 0 {
		l.room = w.census.limit - w.census.population.Load()
	}
	var spawners int64
	for _, sys := range p.systems {
		spawners += min(sys.state.Lane, 1)
		sys.lane.first, sys.lane.size = l.total, sys.state.Lane
		l.total += sys.lane.size
	}
	for _, sys := range p.systems {
		if sys.lane.spare = l.total; sys.lane.size > 0 {
			l.total += sys.lane.size + extraSpare/spawners
		}
		sys.lane.spareEnd = l.total
	}
}

// errOvertaken ends a task that would wait for one that has failed. It is never
// reported, because that failure comes first.
var errOvertaken = errors.New("an earlier task failed")

// reserve returns the handle for the task's next spawn.
func (t *Task) reserve() Entity {
	return inline.Call(func() Entity {
		if t.inLane > 0 {
			if e, ok := t.lane.Next(); ok {
				t.inLane--
				t.spawned++
				return e
			}
		}
		return t.reserveSlowly()
	})
}

func (t *Task) reserveSlowly() Entity {
	l := &t.sys.schedule.lanes
	for t.source < overflow {
		if from, to := t.nextLane(); from < to {
			t.lane, t.inLane = l.free.At(from), to-from
			return t.reserve()
		}
	}
	if t.source == overflow {
		if !t.worker.Wait() {
			panic(errOvertaken)
		}
		t.source++
	}
	if l.overflowed == 0 {
		l.overflow = l.free.At(l.total)
	}
	// This stops a runaway early. The exact count is taken at the barrier.
	t.spawned++
	if l.overflowed++; l.overflowed <= l.room {
		if e, ok := l.overflow.Next(); ok {
			return e
		}
	}
	panic(t.world.census.limitError())
}

// nextLane returns the ranks of the task's first lane, and then of its second.
func (t *Task) nextLane() (from, to int64) {
	own := &t.sys.lane
	before, weight, total := t.sys.weights(t.number)
	from, to = scale(own.size, before, total), scale(own.size, before+weight, total)
	wanted := t.source
	if t.source++; wanted == firstLane || own.size == 0 {
		return own.first + from, own.first + to
	}
	size := max(2*(to-from), fewestSecond)
	from, ok := t.worker.Draw(size)
	if !ok {
		panic(errOvertaken)
	}
	return own.spare + from, min(own.spare+from+size, own.spareEnd)
}

// overLimit returns the system whose spawns pass the entity limit, counting in
// the fixed order up to and including one task of one job, or nil.
func (l *lanes) overLimit(p *phase, job, task int) *System {
	var total int64
	for _, sys := range p.systems {
		if sys.job > job || !sys.lane.any.Load() {
			continue
		}
		for i, n := range sys.lane.spawned {
			if sys.job == job && i > task {
				break
			}
			if total += n; total > l.room {
				return sys
			}
		}
	}
	return nil
}

// resizeLane sizes the system's lanes for later ticks, and returns how many
// entities it spawned. A tick without spawns leaves the size alone.
func (sys *System) resizeLane() (spawned int64) {
	if !sys.lane.any.Load() {
		return 0
	}
	var enough int64 // for no task to have run out
	for task, n := range sys.lane.spawned {
		if n > 0 {
			_, own, total := sys.weights(task)
			spawned, enough = spawned+n, max(enough, scale(n+1, total, own))
		}
	}
	// Unused ranks leave gaps in the shards, so a few busy tasks among many
	// idle ones must run out rather than widen every lane.
	enough = min(enough, 3*spawned)
	if size := sys.state.Lane; enough > size {
		sys.state.Lane = enough + enough/4
	} else {
		sys.state.Lane = max(size-(size+15)/16, enough+enough/8)
	}
	sys.lane.reset()
	return spawned
}
