package work

import (
	"cmp"

	"github.com/shoal-ecs/shoal"
)

// lifespan makes a tenth of the entities die in each tick. An entity's age is
// its position's Y, and the first ages are spread evenly, in shuffled order.
const lifespan = 10

func aged(age int) mover {
	return mover{position{2 * float64(age), float64(age)}, velocity{2, 1}}
}

// Churn is a tick in which every entity moves, and a tenth die and are replaced.
// It keeps nothing for each entity outside the world, so its heap is the world's.
func Churn(n, workers int) *Trial {
	s := newScene()
	var first shoal.Entity
	for _, i := range shuffled(n) {
		if e := s.movers.Spawn(s.w, aged(i%lifespan)); i == 0 {
			first = e
		}
	}
	schedule := shoal.NewSchedule(s.w, shoal.Workers(workers))
	schedule.Add("churn", func(sys *shoal.System) {
		pos, vel, movers, newborn := shoal.Write[position](sys), shoal.Read[velocity](sys), s.movers, aged(0)
		sys.Each(func(t *shoal.Task) error {
			p, v := pos.In(t), vel.In(t)
			for i, e := range t.Entities() {
				p[i].X += v[i].X
				p[i].Y += v[i].Y
				if p[i].Y >= lifespan {
					t.Despawn(e)
					movers.Spawn(t, newborn)
				}
			}
			return nil
		})
	})
	return &Trial{Units: n, warmUp: 2 * lifespan, run: ticks(schedule), check: func(steps int) error {
		census := map[mover]int{}
		for c := range s.w.Query(s.movers).Chunks() {
			v := s.vel.In(c)
			for i, p := range s.pos.In(c) {
				census[mover{p, v[i]}]++
			}
		}
		return churned(n, steps, s.w.Len(), s.w.Alive(first), census)
	}}
}

// plainChurn collects the dead and then replaces them, on one goroutine.
func plainChurn(n, _ int) *Trial {
	s := newStore(2)
	var first handle
	for _, i := range shuffled(n) {
		if h := s.spawn(aged(i % lifespan)); i == 0 {
			first = h
		}
	}
	t, newborn := &s.tables[0], aged(0)
	var dead []handle
	return &Trial{
		Units: n, warmUp: 2 * lifespan,
		run: repeat(func() {
			p, v := t.columns[0], t.columns[1]
			dead = dead[:0]
			for i, h := range t.handles {
				p[i].X += v[i].X
				p[i].Y += v[i].Y
				if p[i].Y >= lifespan {
					dead = append(dead, h)
				}
			}
			for _, h := range dead {
				s.despawn(h)
				s.spawn(newborn)
			}
		}),
		check: func(steps int) error {
			census := map[mover]int{}
			for _, h := range t.handles {
				census[s.get(h)]++
			}
			return churned(n, steps, s.len(), s.alive(first), census)
		},
	}
}

// churned checks each cohort's size, and the fate of an entity that started at age 0.
func churned(n, steps, entities int, firstAlive bool, census map[mover]int) error {
	err := cmp.Or(expect("entities", entities, n), expect("first handle alive", firstAlive, steps < lifespan))
	for age := range lifespan {
		size := (n - age + lifespan - 1) / lifespan
		err = cmp.Or(err, expect("cohort", census[aged((age+steps)%lifespan)], size))
	}
	return err
}
