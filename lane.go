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
// overflow starts in gaps among the lanes, and narrow lanes come first.

// reservation is how a phase shares out the ranks. The driver lays it out, tasks
// read it, and the overflow belongs to the first unfinished task.
type reservation struct {
	free  shard.FreeSet
	epoch uint64    // of the world when free was frozen
	gaps  []gap     // the overflow's ranks
	room  int64     // spawns that the entity limit allows
	order []*System // those with lanes, by their width

	overflow   shard.Cursor
	inGap      int64 // ranks left for it
	nextGap    int
	overflowed int64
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

// Spawns tells the schedule how many entities the system is about to spawn, spread
// evenly over its entities or indices. Without it, the schedule goes by earlier
// ticks, and the tasks of a sudden burst run one after another.
//
// count is called in each tick, before any system since the last barrier has
// started. It may read all that those can. Like the chunk size, it can change handles.
// A count that is far too high leaves unused slots, which take memory.
func (sys *System) Spawns(count func() int) {
	sys.mustSetUp()
	sys.expected = count
}

// askExpected calls the function of Spawns. That is a job with the number of the
// system's own, so that a panic in it is the system's failure.
func (sys *System) askExpected() error {
	if sys.ranks.asking == nil {
		jobs := slices.Repeat([]scheduler.Job{{Name: sys.name, Start: func() (tasks, size int) { return 0, 0 }}}, sys.job+1)
		jobs[sys.job].Start = func() (tasks, size int) {
			sys.ranks.size = int64(sys.expected())
			return 0, 0
		}
		sys.ranks.asking = scheduler.NewPlan(jobs)
	}
	return sys.schedule.pool.Do(sys.ranks.asking)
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

// scale returns n*part/whole, or the most that a lane could need if that is less.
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
	l.order, l.overflowed, l.inGap, l.nextGap, l.room = l.order[:0], 0, 0, 0, mostRanks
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
	for ; l.inGap == 0; l.nextGap++ {
		l.overflow, l.inGap = l.free.At(l.gaps[l.nextGap].first), l.gaps[l.nextGap].size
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

// nextLane returns the ranks of the task's first lane, and then of its second.
func (t *Task) nextLane() (from, to int64) {
	own := &t.sys.ranks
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

// resizeLanes sizes the lanes of a phase's systems for later ticks, and returns how
// many entities they spawned.
func (l *reservation) resizeLanes(p *phase) (spawned int64) {
	var population int64 = -1
	for _, sys := range p.systems {
		size := sys.state.Lane
		if !sys.ranks.any.Load() {
			// One that ran and spawned nothing may have stopped. One that was skipped may be periodic.
			if sys.state.Lane -= size / 64; sys.ran {
				sys.state.Lane = size - size/4
			}
			continue
		}
		n, enough := sys.countSpawns()
		if spawned += n; enough > 2*size+extraSpare && population < 0 {
			population = int64(p.schedule.world.Len())
		}
		switch {
		case enough > 2*size+extraSpare: // a burst beyond the population is as a rule the filling of a world
			sys.state.Lane = min(enough+enough/8, max(2*size, population)+extraSpare)
		case enough > size:
			sys.state.Lane = enough + enough/8
		default:
			sys.state.Lane = max(size-(size+15)/16, enough+enough/32)
		}
	}
	return spawned
}

// countSpawns returns how many entities the system's tasks have spawned, and how many
// ranks would have been enough for most of those. It clears their counts.
func (sys *System) countSpawns() (spawned, enough int64) {
	defer sys.ranks.reset()
	for _, n := range sys.ranks.spawned {
		spawned += n
	}
	// Unused ranks leave gaps in the shards, so a few busy tasks among many quiet
	// ones must run out rather than widen every lane. These are the widths to try.
	eighths := [...]int64{9, 10, 12, 16, 24}
	var beyond [len(eighths)]int64 // spawns in the tasks that each would not hold
	for task, n := range sys.ranks.spawned {
		if n == 0 {
			continue
		}
		_, own, total := sys.weights(task)
		need := scale(n+1, total, own)
		enough = max(enough, need)
		for i := 0; i < len(eighths) && 8*need > eighths[i]*spawned; i++ {
			beyond[i] += n
		}
	}
	i := 0
	for i+1 < len(eighths) && (4*beyond[i] > spawned || spawned < extraSpare) {
		i++
	}
	return spawned, min(enough, eighths[i]*spawned/8)
}
