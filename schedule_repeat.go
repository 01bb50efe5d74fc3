package shoal

import (
	"fmt"
	"slices"
)

// Repeat calls add once, before it returns. The systems that add adds to the schedule then run n
// times in each tick, as sub-steps. A barrier comes before the first sub-step and after each.
// Repeats do not nest.
//
// Each sub-step has its own random streams, and the first has those of the tick. Conditions are
// tested in each sub-step, and [Added] and [Changed] look back to the sub-step before. A sender's
// messages replace those from its previous sub-step, while a [Reduction] covers the whole tick.
func (s *Schedule) Repeat(n int, add func()) {
	s.mustRest("Repeat")
	if n < 1 {
		panic(fmt.Sprintf("shoal: Repeat(%d); give at least 1", n))
	}
	if s.adding != nil {
		panic("shoal: Repeat inside a Repeat; multiply the counts, or put one after the other")
	}
	s.Barrier()
	s.adding = &repeat{times: n, first: len(s.phases)}
	defer func() {
		s.adding.end, s.adding = len(s.phases), nil
		s.Barrier()
	}()
	add()
}

// A repeat is consecutive phases that run several times. It is immutable once Repeat returns.
type repeat struct {
	times      int
	first, end int // among the schedule's phases
}

// runPhases runs one tick's phases.
func (s *Schedule) runPhases() error {
	w := s.world
	for i := 0; i < len(s.phases); i++ {
		p := s.phases[i]
		if err := s.runPhase(p); err != nil {
			return err
		}
		if r := p.repeat; r != nil && i+1 == r.end {
			if w.substep.Inc() == int64(r.times) {
				w.substep.Store(0)
				continue
			}
			if i = r.first - 1; s.checking {
				s.excuseFills(r)
			}
		}
	}
	return nil
}

// excuseFills lets a sub-step replace what the one before has put into a part, unread.
func (s *Schedule) excuseFills(r *repeat) {
	for _, p := range s.world.allParts() {
		if sys := p.fills.unread; sys != nil && sys.phase.repeat == r {
			p.fills.unread = nil
		}
	}
}

// mustNotPileUp refuses a repeated system whose additions to a part would join those of earlier sub-steps.
func (s *Schedule) mustNotPileUp(sys *System) {
	if s.adding == nil || s.adding.times == 1 {
		return
	}
	for _, u := range sys.uses {
		replacesIt := func(other *System) bool {
			return other.phase.repeat == s.adding &&
				slices.ContainsFunc(other.uses, func(o *Use) bool { return o.part == u.part && o.replaces })
		}
		if u.size != nil && !u.replaces && !slices.ContainsFunc(s.systems, replacesIt) {
			sys.refuse("would add to the %v again in each sub-step; have it, or an earlier system in the Repeat, use Write", u.part)
		}
	}
}

// substepName completes "failed in" for a failure in this phase, up to the tick.
func (p *phase) substepName() string {
	if p.repeat == nil {
		return ""
	}
	return fmt.Sprintf("sub-step %d of ", p.schedule.world.substep.Load())
}
