package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/scheduler"
)

// Spawns tells the schedule how many entities the system is about to spawn, spread evenly over its
// entities or indices. Without it, the schedule estimates from earlier ticks, and the tasks of a
// sudden burst run one after another.
//
// count receives the number of entities that match the system, which is 0 for a Range. It is called
// in every tick, even if the system's conditions will skip the body, and before any system after
// the previous barrier starts. It may read what the system has declared. Like the chunk size, it
// can change handles. A count that is far too high leaves unused slots, which take memory.
func (sys *System) Spawns(count func(entities int) int) {
	sys.mustSetUp()
	sys.expected = count
}

// askExpected calls the function of Spawns. That is a job with the number of the
// system's own, so that a panic in it is the system's failure.
func (sys *System) askExpected() error {
	if sys.ranks.asking == nil {
		jobs := slices.Repeat([]scheduler.Job{{Name: sys.name, Start: func() (tasks, size int) { return 0, 0 }}}, sys.job+1)
		jobs[sys.job].Start = func() (tasks, size int) {
			sys.numberQueries()
			for _, prepare := range sys.onEarlyRead {
				prepare()
			}
			sys.ranks.size = int64(sys.expected(sys.matching()))
			return 0, 0
		}
		sys.ranks.asking = scheduler.NewPlan(jobs)
	}
	return sys.schedule.pool.Do(sys.ranks.asking)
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
		if n >= extraSpare {
			// Wide lanes put the newborn of one tick in shards of their own, where they die
			// together and ask for wider ones. So only unevenness that lasts may widen them.
			enough = min(enough, max(n+n/8, size+1))
		}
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
	var active, total int64 // the weight of the tasks that spawned, and of all
	for task, n := range sys.ranks.spawned {
		if n > 0 {
			var own int64
			_, own, total = sys.weights(task)
			spawned, active, enough = spawned+n, active+own, max(enough, scale(n+1, total, own))
		}
	}
	sys.ranks.reset()
	// Unused ranks leave gaps in the shards, so a few busy tasks among many quiet
	// ones must run out rather than widen every lane.
	if spawned >= extraSpare && 2*active > total { // second lanes cover that much
		enough = min(enough, spawned+spawned/8)
	}
	return spawned, min(enough, 3*spawned)
}
