package runner

import (
	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/inspect"
)

// A follower reports what happens to the entity of -follow. It is used by one goroutine at a time.
type follower struct {
	events []inspect.Event // kept only for -json
	told   bool
	err    error // of the output
}

// follow prints each event as it happens, or with -json keeps it for the result.
func (p *program) follow(sim *simulation, o options) (_ *follower, stop func()) {
	f := new(follower)
	if o.follow == (shoal.Entity{}) {
		return f, func() {}
	}
	stopFollowing := inspect.Follow(sim.world, sim.schedule, o.follow, func(e inspect.Event) {
		if f.told = true; o.json {
			f.events = append(f.events, e)
		} else if f.err == nil {
			f.err = p.print(e.String() + "\n")
		}
	})
	return f, func() {
		if stopFollowing(); !f.told && sim.first > 0 {
			p.note("-follow %v has not been alive since tick %d, where this run starts; for its past, follow it in the run that was saved", o.follow, sim.first)
		} else if !f.told {
			p.note("-follow %v was never alive in this run; take a handle from -agents or the viewer, with the same seed and parameters", o.follow)
		}
	}
}
