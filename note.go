package shoal

import (
	"cmp"
	"slices"
)

// A note is a command that its shard could not finish alone.
type note struct {
	command
	order    uint64
	serial   int // among its recorder's notes, for those of one command
	skipped  bool
	observer *observer // if set, the note is an event for it, with its own value
}

func (r *recorder) note(order uint64, c *command) *note {
	r.notes = append(r.notes, note{command: *c, order: order, serial: len(r.notes)})
	return &r.notes[len(r.notes)-1]
}

func (n *note) compare(other *note) int {
	if n.order != other.order {
		return cmp.Compare(n.order, other.order)
	}
	return cmp.Or(cmp.Compare(n.call, other.call), cmp.Compare(n.serial, other.serial))
}

// gather takes the notes of some recorders, in the fixed order.
//
// Tasks mostly change their own entities, so the notes come in long stretches
// that are in order and do not overlap. Sorting those first leaves nothing for
// the full sort to move, and then that takes linear time.
func (j *journal) gather(recorders []*recorder) []note {
	stretches := j.stretches[:0]
	for _, r := range recorders {
		for rest := r.notes; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].order == rest[0].order && rest[n].call >= rest[n-1].call {
				n++
			}
			stretches, rest = append(stretches, rest[:n]), rest[n:]
		}
	}
	slices.SortFunc(stretches, func(a, b []note) int { return a[0].compare(&b[0]) })
	j.notes = j.notes[:0]
	for _, stretch := range stretches {
		j.notes = append(j.notes, stretch...)
	}
	clear(stretches)
	j.stretches = stretches
	for _, r := range recorders {
		clear(r.notes)
		r.notes = r.notes[:0]
	}
	slices.SortFunc(j.notes, func(a, b note) int { return a.compare(&b) })
	return j.notes
}
