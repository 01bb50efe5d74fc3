package work

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal"
)

// tags returns so many components that take no storage.
func tags(w *shoal.World, n int) (all []shoal.Dynamic) {
	for i := range n {
		field := reflect.StructField{Name: fmt.Sprint("Tag", i), Type: reflect.TypeFor[struct{}]()}
		all = append(all, shoal.NewDynamic(w, reflect.StructOf([]reflect.StructField{field})))
	}
	return all
}

// Fragmented is [Move] on entities that are dealt out to 2,048 archetypes in turn.
// If spawning, another system spawns one more mover in each tick.
func Fragmented(n int, spawning bool) *Trial {
	s := newScene()
	bits := tags(s.w, 11)
	for i := range n {
		e := s.movers.Spawn(s.w, newMover(i))
		for bit, tag := range bits {
			if i>>bit&1 != 0 {
				tag.Set(s.w, e, reflect.Zero(tag.Type()))
			}
		}
		s.handles = append(s.handles, e)
	}
	k, schedule := moving(), shoal.NewSchedule(s.w, shoal.Workers(1))
	schedule.Add("update", k.system)
	if spawning {
		schedule.Add("spawn", func(sys *shoal.System) {
			sys.Once(func(t *shoal.Task) error {
				s.movers.Spawn(t, mover{})
				return nil
			})
		})
	}
	return &Trial{Units: n, run: ticks(schedule), check: k.checkScene(s)}
}

// Wandering is a tick in which each entity sets or clears one of 20 tags, after so many such ticks.
func Wandering(n, age int) *Trial {
	s := populated(n, newMover)
	all, schedule := tags(s.w, 20), shoal.NewSchedule(s.w, shoal.Workers(1))
	schedule.Add("wander", func(sys *shoal.System) {
		sys.Where(s.pos)
		sys.Each(func(t *shoal.Task) error {
			for _, e := range t.Entities() {
				rng := t.Rand(e, 0)
				if tag := all[rng.IntN(len(all))]; rng.IntN(2) == 0 {
					tag.Set(t, e, reflect.Zero(tag.Type()))
				} else {
					tag.Remove(t, e)
				}
			}
			return nil
		})
	})
	return &Trial{Units: n, warmUp: age, run: ticks(schedule), check: func(steps int) error {
		stats := s.w.Stats()
		return cmp.Or(expect("changes", stats.Applied+stats.Skipped, int64(n*(1+steps))),
			expect("tables under 3 for each entity", stats.Tables < 3*n, true), allMatch(n, s.get, newMover))
	}}
}

// Burst is a tick in which a system announces n spawns, and takes a sine and a cosine for each.
// The world is emptied between the ticks.
func Burst(n, workers int) *Trial {
	s := newScene()
	schedule, all, k := shoal.NewSchedule(s.w, shoal.Workers(workers)), s.w.Query(), steering()
	schedule.Add("burst", func(sys *shoal.System) {
		sys.Spawns(func(int) int { return n })
		sys.Range(func() int { return n }, func(t *shoal.Task, from, to int) error {
			var p [1]position
			var v [1]velocity
			for i := from; i < to; i++ {
				p[0], v[0] = position{}, k.start(i).V
				addHeading(p[:], v[:])
				s.movers.Spawn(t, mover{p[0], v[0]})
			}
			return nil
		})
	})
	return &Trial{Units: n, prepare: func() { all.DespawnAll(s.w) }, run: ticks(schedule), check: func(int) error {
		return expect("entities", s.w.Len(), n)
	}}
}

// Survivors is a tick in which n entities claim keys in pairs. They are all that is left,
// after Shrink, of a population that many times as large, and are spread evenly over its slots.
func Survivors(n, times int) (*Trial, error) {
	s := populated(n*times, newMover)
	for i, e := range s.handles {
		if i%times != 0 {
			s.w.Despawn(e)
		}
	}
	s.handles = nil
	claims, schedule := shoal.NewClaims[int](s.w, "claims"), shoal.NewSchedule(s.w, shoal.Workers(1))
	winners := shoal.NewReduction(s.w, "winners", 0, func(a, b int) int { return a + b })
	schedule.Add("ask", func(sys *shoal.System) {
		pos, out := shoal.Read[position](sys), claims.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			p := pos.In(t)
			for i, e := range t.Entities() {
				out.Ask(t, e, int(p[i].X)/times/2)
			}
			return nil
		})
	})
	schedule.Add("count", func(sys *shoal.System) {
		in, count := claims.Read(sys), winners.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			for _, e := range t.Entities() {
				if _, won := in.Won(e); won {
					*count.In(t)++
				}
			}
			return nil
		})
	})
	return &Trial{Units: n, run: ticks(schedule), check: func(int) error {
		return expect("winners", winners.Value(), (n+1)/2)
	}}, s.w.Shrink()
}
