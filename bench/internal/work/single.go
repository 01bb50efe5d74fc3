package work

import (
	"cmp"

	"github.com/shoal-ecs/shoal"
)

// ref sums a field through shuffled handles.
func ref(n, _ int) *Trial {
	s := populated(n, newMover)
	pos, handles := s.pos, reorder(s.handles)
	return summing(n, func() (sum float64) {
		for _, e := range handles {
			sum += pos.Ref(e).X
		}
		return sum
	})
}

func plainRef(n, _ int) *Trial {
	s, handles := populatedStore(n, 2, newMover)
	handles = reorder(handles)
	return summing(n, func() (sum float64) {
		for _, h := range handles {
			sum += s.position(h).X
		}
		return sum
	})
}

func summing(n int, sum func() float64) *Trial {
	var total int64
	return &Trial{Units: n, run: repeat(func() { total += int64(sum()) }), check: func(steps int) error {
		return expect("sum", total, int64(steps)*int64(n)*int64(n-1)/2)
	}}
}

func reorder[T any](handles []T) []T {
	mixed := make([]T, len(handles))
	for to, from := range shuffled(len(handles)) {
		mixed[to] = handles[from]
	}
	return mixed
}

// respawn despawns every entity, one by one, and then spawns as many. The new
// ones all get one value, so that building it is not part of the time.
func respawn[T any](value func(int) T) Setup {
	return func(n, _ int) *Trial {
		s := populated(n, value)
		w, bundle, first, round := s.w, shoal.NewBundle[T](s.w), s.handles[0], 0
		return &Trial{
			Units: n,
			run: repeat(func() {
				for _, e := range s.handles {
					w.Despawn(e)
				}
				round++
				v := value(round)
				for i := range s.handles {
					s.handles[i] = bundle.Spawn(w, v)
				}
			}),
			check: func(steps int) error { return respawned(n, steps, w.Len(), w.Alive(first), s.get) },
		}
	}
}

func plainRespawn(columns int) Setup {
	return func(n, _ int) *Trial {
		s, handles := populatedStore(n, columns, newMover)
		first, round := handles[0], 0
		return &Trial{
			Units: n,
			run: repeat(func() {
				for _, h := range handles {
					s.despawn(h)
				}
				round++
				v := newMover(round)
				for i := range handles {
					handles[i] = s.spawn(v)
				}
			}),
			check: func(steps int) error {
				return respawned(n, steps, s.len(), s.alive(first), func(i int) mover { return s.get(handles[i]) })
			},
		}
	}
}

func respawned(n, steps, entities int, firstAlive bool, get func(int) mover) error {
	return cmp.Or(expect("entities", entities, n), expect("first handle alive", firstAlive, false),
		allMatch(n, get, func(int) mover { return newMover(steps) }))
}

// removeAdd takes the velocity from every entity, one by one, and then gives each a new one.
func removeAdd[T any](value func(int) T) Setup {
	return func(n, _ int) *Trial {
		s := populated(n, value)
		round, left := 0, 0
		return &Trial{
			Units: n,
			run: repeat(func() {
				round++
				left += s.removeAdd(s.handles, round)
			}),
			check: func(steps int) error { return readded(n, steps, left, s.get) },
		}
	}
}

// removeAdd returns 1 if the last removal, as a sample, did not happen.
func (s *scene) removeAdd(handles []shoal.Entity, round int) (left int) {
	w, vel, v := s.w, s.vel, velocity{X: float64(round)}
	for _, e := range handles {
		vel.Remove(w, e)
	}
	if len(handles) > 0 && vel.Has(handles[len(handles)-1]) {
		left = 1
	}
	for _, e := range handles {
		vel.Set(w, e, v)
	}
	return left
}

func plainRemoveAdd(columns int) Setup {
	return func(n, _ int) *Trial {
		s, handles := populatedStore(n, columns, newMover)
		round, left := 0, 0
		return &Trial{
			Units: n,
			run: repeat(func() {
				round++
				for _, h := range handles {
					s.move(h, velocity{})
				}
				left += len(s.tables[0].handles)
				for _, h := range handles {
					s.move(h, velocity{X: float64(round)})
				}
			}),
			check: func(steps int) error {
				return readded(n, steps, left, func(i int) mover { return s.get(handles[i]) })
			},
		}
	}
}

func readded(n, steps, left int, get func(int) mover) error {
	return cmp.Or(expect("removals missed", left, 0),
		allMatch(n, get, func(i int) mover { return mover{place(i), velocity{X: float64(steps)}} }))
}

// newWorld creates a world and spawns one entity.
func newWorld(_, _ int) *Trial {
	var (
		w *shoal.World
		e shoal.Entity
	)
	return &Trial{
		Units: 1,
		run: repeat(func() {
			w = shoal.NewWorld()
			e = shoal.NewBundle[mover](w).Spawn(w, newMover(1))
		}),
		check: func(int) error {
			p, _ := shoal.NewComponent[position](w).Get(e)
			return cmp.Or(expect("entities", w.Len(), 1), expect("position", p, place(1)))
		},
	}
}

func plainNewWorld(_, _ int) *Trial {
	var (
		s *store
		h handle
	)
	return &Trial{
		Units: 1,
		run: repeat(func() {
			s = newStore(2)
			h = s.spawn(newMover(1))
		}),
		check: func(int) error { return expect("values", s.get(h), newMover(1)) },
	}
}
