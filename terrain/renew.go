package terrain

import (
	"math"
	"slices"
	"sync"

	"github.com/shoal-ecs/shoal"
)

// A field is the state of [Distances]. It is guarded by the access sets in a tick.
type field struct {
	Ground ground
	kept   derived `shoal:"-"`
}

// derived is what is worked out from the ground, and so is not saved.
type derived struct {
	mu        sync.Mutex // lets several goroutines read outside ticks, when any may have to renew
	distances []float64
	// of is the first of the costs that the distances are of. Load and Restore put others in
	// their place, and keeping the pointer keeps the address from being used again.
	of      *float64
	changed []int // the cells that were set since
	doubted []int
	lost    []int
	flood   flood
}

func (f *field) setCost(i int, cost float64) {
	if f.Ground.Costs[i] != cost {
		f.Ground.Costs[i] = cost
		f.note(i)
	}
}

func (f *field) setGoal(i int, goal bool) {
	if f.Ground.Goals[i] != goal {
		f.Ground.Goals[i] = goal
		f.note(i)
	}
}

// repairable is how many cells may be changed or lost before starting afresh is quicker.
func (f *field) repairable() int { return len(f.Ground.Costs)/8 + 64 }

func (f *field) note(i int) {
	if k := &f.kept; 8*len(k.changed) > f.repairable() {
		k.of = nil
	} else {
		k.changed = append(k.changed, i)
	}
}

func (f *field) stale() bool {
	k := &f.kept
	return k.of != &f.Ground.Costs[0] || len(k.changed) > 0 || k.flood.unfinished
}

// renewal returns the step that brings the distances up to date.
func (f *field) renewal(workers int) shoal.Step {
	return shoal.Step{
		Start: func() (tasks, size int) {
			if !f.stale() {
				return 0, 0
			}
			f.seed()
			return f.kept.flood.begin(workers), len(f.Ground.Costs)
		},
		Run: func(_, task int) error {
			f.kept.flood.work(task, &f.Ground, f.kept.distances)
			return nil
		},
	}
}

// distances returns them up to date. A system's body finds that its step has seen to
// that, so only a caller that runs alone has to work here.
func (f *field) distances() []float64 {
	if f.stale() {
		f.seed()
		f.kept.flood.begin(1)
		f.kept.flood.work(0, &f.Ground, f.kept.distances)
	}
	return f.kept.distances
}

// seed leaves no distance too small, and gives the flood the cells from which to lower the rest.
func (f *field) seed() {
	g, k := &f.Ground, &f.kept
	if k.of != &g.Costs[0] || k.flood.unfinished || !f.repair() {
		k.flood.reset(g.Shape)
		k.distances = slices.Grow(k.distances[:0], len(g.Costs))[:len(g.Costs)]
		for i, goal := range g.Goals {
			if k.distances[i] = math.Inf(1); goal {
				f.lower(i)
			}
		}
	}
	k.of, k.changed = &g.Costs[0], k.changed[:0]
}

func (f *field) lower(i int) {
	if d, _ := f.Ground.least(f.kept.distances, i); d < f.kept.distances[i] {
		f.kept.distances[i] = d
		f.kept.flood.add(front{d, i})
	}
}

// repair is seed for a few changes. It forgets the distances that no neighbour bears
// out any more, and then those that rested on them. It gives up if they are many.
func (f *field) repair() bool {
	g, k := &f.Ground, &f.kept
	k.lost = k.lost[:0]
	for _, i := range k.changed {
		// A wall also bars the diagonal moves between its neighbours.
		k.lost = append(k.lost, i)
		for c := range g.Shape.Moore(g.Shape.Cell(i), 1) {
			k.lost = append(k.lost, g.Shape.Index(c))
		}
	}
	k.doubted = append(k.doubted[:0], k.lost...)
	var room [8]move
	for most := len(k.lost) + f.repairable(); len(k.doubted) > 0; {
		i := k.doubted[len(k.doubted)-1]
		k.doubted = k.doubted[:len(k.doubted)-1]
		was := k.distances[i]
		if math.IsInf(was, 1) {
			continue
		}
		if d, _ := g.least(k.distances, i); d <= was {
			continue
		}
		if k.distances[i], k.lost = math.Inf(1), append(k.lost, i); len(k.lost) > most {
			return false
		}
		for _, m := range g.moves(g.Shape.Cell(i), i, &room) {
			if d := k.distances[m.to]; d >= further(was, m.cost) && !math.IsInf(d, 1) {
				k.doubted = append(k.doubted, m.to)
			}
		}
	}
	for _, i := range k.lost {
		f.lower(i)
	}
	return true
}
