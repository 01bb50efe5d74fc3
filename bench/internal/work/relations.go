package work

import (
	"cmp"

	"github.com/shoal-ecs/shoal"
)

type childOf struct{}

// Relink gives each of n sources another of n/8 targets in every tick, having
// looked up the one it has.
func Relink(n, workers int) *Trial {
	w := shoal.NewWorld()
	links, seats := shoal.NewRelation[childOf](w, shoal.Unlink), shoal.NewComponent[int](w)
	targets, sources := make([]shoal.Entity, n/8), make([]shoal.Entity, n)
	for i := range targets {
		targets[i] = w.Spawn()
	}
	targetAt := func(seat, steps int) shoal.Entity { return targets[(seat+steps)%len(targets)] }
	for i := range sources {
		sources[i] = seats.Spawn(w, i)
		links.Set(w, sources[i], targetAt(i, 0))
	}
	s := shoal.NewSchedule(w, shoal.Workers(workers))
	s.Add("relink", func(sys *shoal.System) {
		seat, reader := shoal.Read[int](sys), links.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			seat, tick := seat.In(t), int(t.Tick())
			for i, e := range t.Entities() {
				if target, _ := reader.Target(e); target != targetAt(seat[i], tick) {
					return expect("target", target, targetAt(seat[i], tick))
				}
				links.Set(t, e, targetAt(seat[i], tick+1))
			}
			return nil
		})
	})
	return &Trial{Units: n, run: ticks(s), check: func(steps int) error {
		return each(n, func(i int) error {
			target, _ := links.Target(sources[i])
			return expect("target", target, targetAt(i, steps))
		})
	}}
}

// Cascade despawns the root of a tree of n entities, in which each has up to
// fanOut children: 1 makes a chain, and n a star.
func Cascade(n, fanOut int) *Trial {
	w := shoal.NewWorld()
	links, tree := shoal.NewRelation[childOf](w, shoal.Cascade), make([]shoal.Entity, n)
	return &Trial{
		Units: n,
		prepare: func() {
			for i := range tree {
				if tree[i] = w.Spawn(); i > 0 {
					links.Set(w, tree[i], tree[(i-1)/fanOut])
				}
			}
		},
		run: repeat(func() { w.Despawn(tree[0]) }),
		check: func(steps int) error {
			// A step has n spawns, n-1 links and n deaths.
			return cmp.Or(expect("survivors", w.Len(), 0), expect("changes", w.Stats().Applied, int64(steps)*int64(3*n-1)))
		},
	}
}

// Forest has a system despawn the roots of so many trees, with n entities in all.
// Each entity has up to fanOut children, and the trees grow side by side, a level at a time.
func Forest(n, trees, fanOut, workers int) *Trial {
	w := shoal.NewWorld()
	links, all := shoal.NewRelation[childOf](w, shoal.Cascade), make([]shoal.Entity, n)
	s := shoal.NewSchedule(w, shoal.Workers(workers))
	s.Add("fell", func(sys *shoal.System) {
		sys.Once(func(t *shoal.Task) error {
			for _, root := range all[:trees] {
				t.Despawn(root)
			}
			return nil
		})
	})
	return &Trial{
		Units: n,
		prepare: func() {
			for i := range all {
				if all[i] = w.Spawn(); i >= trees {
					links.Set(w, all[i], all[(i-trees)/fanOut])
				}
			}
		},
		run: ticks(s),
		check: func(steps int) error {
			// A step has n spawns, a link for all but the roots, and n deaths.
			return cmp.Or(expect("survivors", w.Len(), 0), expect("changes", w.Stats().Applied, int64(steps)*int64(3*n-trees)))
		},
	}
}
