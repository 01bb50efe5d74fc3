package shoal

import (
	"cmp"
	"slices"
)

// A followUp is a command that its shard could not finish alone.
type followUp struct {
	command
	order    uint64
	serial   int // among its recorder's followUps, for those of one command
	skipped  bool
	admitted bool      // a deferred link, which is here for observers alone
	observer *observer // if set, the followUp is an event for it, with its own value
}

func (r *recorder) followUp(order uint64, c *command) *followUp {
	r.followUps = append(r.followUps, followUp{command: *c, order: order, serial: len(r.followUps)})
	return &r.followUps[len(r.followUps)-1]
}

func (n *followUp) compare(other *followUp) int {
	if n.order != other.order {
		return cmp.Compare(n.order, other.order)
	}
	return cmp.Or(cmp.Compare(n.call, other.call), cmp.Compare(n.serial, other.serial))
}

// owing returns the number of the recorders' follow-ups.
func (j *journal) owing() (n int) {
	for _, r := range j.recorders {
		n += len(r.followUps)
	}
	return n
}

// gather takes the recorders' follow-ups, in the fixed order.
//
// Tasks mostly change their own entities, so the follow-ups come in long stretches
// that are in order and do not overlap. Sorting those first leaves nothing for
// the full sort to move, and then that takes linear time.
func (j *journal) gather() []followUp {
	if j.owing() == 0 {
		return nil
	}
	stretches := j.stretches[:0]
	for _, r := range j.recorders {
		for rest := r.followUps; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].order == rest[0].order && rest[n].call >= rest[n-1].call {
				n++
			}
			stretches, rest = append(stretches, rest[:n]), rest[n:]
		}
	}
	slices.SortFunc(stretches, func(a, b []followUp) int { return a[0].compare(&b[0]) })
	j.followUps = j.followUps[:0]
	for _, stretch := range stretches {
		j.followUps = append(j.followUps, stretch...)
	}
	clear(stretches)
	j.stretches = stretches
	for _, r := range j.recorders {
		clear(r.followUps)
		r.followUps = r.followUps[:0]
	}
	slices.SortFunc(j.followUps, func(a, b followUp) int { return a.compare(&b) })
	return j.followUps
}
