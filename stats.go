package shoal

import "time"

// Stats is a world's state in numbers. It is a plain value.
type Stats struct {
	Entities, Shards, Tables int
	// Bytes is the memory of slots and columns, without what values point at.
	Bytes int64
	// Applied and Skipped count the changes that did something and those that
	// did not, such as the second despawn of one entity. They count this world's
	// own: a clone or a loaded world starts from zero.
	Applied, Skipped int64
}

// Stats returns the world's numbers.
func (w *World) Stats() Stats {
	w.enter()
	defer w.mu.Unlock()
	s := Stats{Applied: w.applied, Skipped: w.skipped}
	for _, sh := range w.store.Shards() {
		sh.Lock()
		s.Shards++
		s.Entities += sh.Len()
		s.Tables += len(sh.Tables())
		s.Bytes += sh.Bytes()
		s.Applied += sh.Changes
		sh.Unlock()
	}
	return s
}

// Timing is the time spent in a system or a barrier. It is a plain value.
type Timing struct {
	// Name is the system's or, for a barrier, that of the system before it.
	Name    string
	Barrier bool
	// Time is summed over workers and ticks. A system's includes the sorting
	// and settling that the kit does for it, and a barrier's the observers.
	Time time.Duration
}

// Timings returns the time spent in each system and barrier, in their order.
// Adding a system restarts the times between its two barriers. Call it between ticks.
func (s *Schedule) Timings() []Timing {
	s.world.mustBeOutsideTick()
	var all []Timing
	for _, p := range s.phases {
		p.compile()
		for job, sys := range p.owners {
			if job == 0 || sys != p.owners[job-1] {
				all = append(all, Timing{Name: sys.name})
			}
			all[len(all)-1].Time += p.plan.Time(job)
		}
		barrier := Timing{Name: all[len(all)-1].Name, Barrier: true}
		for job := range barrierJobs {
			barrier.Time += p.barrier.Time(job)
		}
		all = append(all, barrier)
	}
	return all
}
