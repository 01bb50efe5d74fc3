package shoal

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/scheduler"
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
// earlier tasks have finished, and then draws from the overflow. Only one task can
// be in that position, and what was drawn there before it is the same on every run.
//
// A handle far beyond the used ranks would add all the shards up to it. So the
// overflow takes gaps among the lanes, and what earlier tasks have left of theirs,
// and narrow lanes come first.

// reservation is how a phase shares out the ranks. The driver lays it out, tasks
// read it, and the overflow belongs to the first unfinished task.
type reservation struct {
	free  shard.FreeSet
	epoch uint64    // of the world when free was frozen
	gaps  []gap     // the overflow's ranks
	room  int64     // spawns that the entity limit allows
	order []*System // those with lanes, by their width

	overflow shard.Cursor
	inGap    int64 // ranks left for it
	usedGaps int
	// The next lane whose unused end it may take, as a place in the phase and a task.
	system, task int
	overflowed   int64
}

// A gap is some ranks between those of the systems.
type gap struct{ first, size int64 }

// An allotment is one system's ranks. Each task writes its own entry of spawned.
type allotment struct {
	first, size     int64
	spare, spareEnd int64
	spawned         []int64 // by task; all zero unless any is set
	any             atomic.Bool
	asking          *scheduler.Plan // see askExpected
}

func (l *allotment) start(tasks int) {
	if tasks > cap(l.spawned) {
		l.spawned = make([]int64, tasks+tasks/4)
	}
	l.spawned = l.spawned[:tasks]
}

func (l *allotment) record(task int, spawned int64) {
	l.spawned[task] = spawned
	if !l.any.Load() {
		l.any.Store(true)
	}
}

func (l *allotment) reset() {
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
	s, extra := sys.share(task), int64(taskWeight)
	if sys.expected != nil && sys.kind != kindOnce {
		extra = 0 // so that a spawn for each row fits exactly
	}
	return int64(s.before) + int64(task)*extra, int64(s.rows) + extra, int64(sys.rows) + int64(sys.tasks)*extra
}

// scale returns n*Part/whole, or the most that a lane could need if that is less.
func scale(n, part, whole int64) int64 {
	hi, lo := bits.Mul64(uint64(n), uint64(part))
	if hi >= uint64(whole) {
		return mostRanks
	}
	quotient, _ := bits.Div64(hi, lo, uint64(whole))
	return int64(min(quotient, mostRanks))
}

// layOut gives the systems of a phase their ranks.
func (l *reservation) layOut(p *phase) error {
	w := p.schedule.world
	if l.epoch != w.epoch {
		l.epoch = w.epoch
		l.free.Freeze(w.store.Slots())
	}
	l.order, l.overflowed, l.inGap, l.room = l.order[:0], 0, 0, mostRanks
	l.usedGaps, l.system, l.task = 0, 0, 0
	if w.census.limit > 0 {
		l.room = w.census.limit - w.census.population.Load()
	}
	var inLanes int64
	for _, sys := range p.systems {
		if sys.ranks.size = sys.state.Lane; sys.expected != nil {
			if err := sys.askExpected(); err != nil {
				return err
			}
			sys.ranks.size = min(max(sys.ranks.size, 0), l.room)
		}
		if sys.ranks.size > 0 {
			l.order, inLanes = append(l.order, sys), inLanes+sys.ranks.size
		}
	}
	slices.SortStableFunc(l.order, func(a, b *System) int { return cmp.Compare(a.ranks.size, b.ranks.size) })
	var rank int64
	take := func(n int64) int64 {
		rank += n
		return rank - n
	}
	front := min(inLanes/16, extraSpare)
	l.gaps = append(l.gaps[:0], gap{take(front), front})
	// Spare ranks are seldom used, so they come last, unless that would put those
	// of a narrow system far out.
	for first, i := 0, 0; i < len(l.order); i++ {
		own := &l.order[i].ranks
		if own.first = take(own.size); i+1 < len(l.order) && l.order[i+1].ranks.size < max(8*rank, shard.Size) {
			continue
		}
		l.gaps = append(l.gaps, gap{take(own.size / 4), own.size / 4})
		for ; first <= i; first++ {
			own = &l.order[first].ranks
			own.spare = take(own.size + extraSpare/int64(len(l.order)))
			own.spareEnd = rank
		}
	}
	l.gaps = append(l.gaps, gap{rank, mostRanks + 1})
	return nil
}

// errOvertaken ends a task that would wait for one that has failed. It is never
// reported, because that failure comes first.
var errOvertaken = errors.New("an earlier task failed")

// reserve returns the handle for the task's next spawn.
func (t *Task) reserve() Entity {
	return inline.Call(func() Entity {
		if t.inLane > 0 {
			if e, ok := t.handles.Next(); ok {
				t.inLane--
				t.spawned++
				return e
			}
		}
		return t.reserveSlowly()
	})
}

func (t *Task) reserveSlowly() Entity {
	l := &t.sys.schedule.reservation
	for t.source < overflow {
		if from, to := t.nextLane(); from < to {
			t.handles, t.inLane = l.free.At(from), to-from
			return t.reserve()
		}
	}
	if t.source == overflow {
		if !t.worker.Wait() {
			panic(errOvertaken)
		}
		t.source++
	}
	for l.inGap == 0 {
		g := l.nextGap(t)
		if l.inGap = g.size; g.size > 0 {
			l.overflow = l.free.At(g.first)
		}
	}
	l.inGap--
	// This stops a runaway early. The exact count is taken at the barrier.
	t.spawned++
	if l.overflowed++; l.overflowed <= l.room {
		if e, ok := l.overflow.Next(); ok {
			return e
		}
	}
	panic(t.world.census.limitError())
}

// nextGap returns more ranks, or none, for a task that has waited for all before it.
func (l *reservation) nextGap(t *Task) gap {
	switch sys := t.sys.phase.systems[l.system]; {
	case l.usedGaps == 0 || sys == t.sys && l.task == t.number:
		l.usedGaps++
		return l.gaps[l.usedGaps-1]
	case !sys.ran || sys.tasks == 0:
		l.system++
		return gap{sys.ranks.first, sys.ranks.size}
	case l.task == sys.tasks:
		l.system, l.task = l.system+1, 0
		return gap{}
	default:
		from, to := sys.firstLane(l.task)
		from = min(from+sys.ranks.spawned[l.task], to)
		l.task++
		return gap{from, to - from}
	}
}

// firstLane returns the ranks that a task starts with.
func (sys *System) firstLane(task int) (from, to int64) {
	before, own, total := sys.weights(task)
	return sys.ranks.first + scale(sys.ranks.size, before, total), sys.ranks.first + scale(sys.ranks.size, before+own, total)
}

// nextLane returns the ranks of the task's first lane, and then of its second.
func (t *Task) nextLane() (from, to int64) {
	own := &t.sys.ranks
	from, to = t.sys.firstLane(t.number)
	wanted := t.source
	if t.source++; wanted == firstLane || own.size == 0 {
		return from, to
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
func (l *reservation) overLimit(p *phase, job, task int) *System {
	var total int64
	for _, sys := range p.systems {
		if sys.job > job || !sys.ranks.any.Load() {
			continue
		}
		for i, n := range sys.ranks.spawned {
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
