package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/sugarscape"
)

func runTicks(s *shoal.Schedule, ticks int) {
	if err := s.Run(context.Background(), ticks); err != nil {
		log.Fatal(err)
	}
}

func Example_rankedClaims() {
	w := shoal.NewWorld()
	shoal.NewComponent[int](w).SpawnAll(w, make([]int, 10), nil)
	schools, places := shoal.NewRankedClaims[string](w, "schools"), map[string]int{"north": 2, "south": 5}
	pupils := map[string]int{}

	s := shoal.NewSchedule(w)
	s.Add("apply", func(sys *shoal.System) {
		forms := schools.Write(sys)
		forms.Room(func(school string) int { return places[school] })
		sys.Each(func(t *shoal.Task) error {
			for _, e := range t.Entities() {
				forms.Ask(t, e, "north", "south")
			}
			return nil
		})
	})
	s.Add("enrol", func(sys *shoal.System) {
		offers := schools.Read(sys)
		sys.OneAtATime(func(t *shoal.Task) error {
			if school, won := offers.Won(t.Entities()[0]); won {
				pupils[school]++
			}
			return nil
		})
	})
	runTicks(s, 1)
	fmt.Println(pupils)
	// Output: map[north:2 south:5]
}

func Example_oneAtATime() {
	type Coins int
	w := shoal.NewWorld()
	coins := shoal.NewComponent[Coins](w)
	coins.SpawnAll(w, []Coins{1, 1, 1, 1, 1}, nil)

	s := shoal.NewSchedule(w)
	s.Add("give", func(sys *shoal.System) {
		own, others, everyone := shoal.Write[Coins](sys), shoal.Lookup[Coins](sys), w.Query(coins).Read(sys)
		sys.OneAtATime(func(t *shoal.Task) error {
			purse, rng := &own.In(t)[0], t.Rand(t.Entities()[0], 0)
			if other, ok := everyone.Random(&rng); ok && *purse > 0 {
				*purse--
				*others.Ref(other)++
			}
			return nil
		})
	})
	runTicks(s, 100)
	var total Coins
	for e := range w.Query(coins).Entities() {
		total += *coins.Ref(e)
	}
	fmt.Println(total)
	// Output: 5
}

// In a queue, each person hears a rumour from the one in front, if that one knows it.
func Example_rumour() {
	const people, ticks, seeds = 500, 200, 20
	type Knows bool
	for _, scheme := range []string{"together", "one at a time"} {
		var speed shoal.Summary
		for seed := range uint64(seeds) {
			w := shoal.NewWorld(shoal.Seed(seed))
			knows, inFront := shoal.NewComponent[Knows](w), shoal.NewComponent[shoal.Entity](w)
			last := knows.Spawn(w, true)
			for range people {
				next := knows.Spawn(w, false)
				inFront.Set(w, next, last)
				last = next
			}
			s, told := shoal.NewSchedule(w, shoal.Workers(1)), 0
			s.Add("listen", func(sys *shoal.System) {
				ahead, others := shoal.Read[shoal.Entity](sys), shoal.Lookup[Knows](sys)
				body, tell := sys.Each, func(t *shoal.Task, e shoal.Entity) { knows.Set(t, e, true) }
				if scheme == "one at a time" {
					own := shoal.Write[Knows](sys)
					body, tell = sys.OneAtATime, func(t *shoal.Task, _ shoal.Entity) { own.In(t)[0] = true }
				}
				body(func(t *shoal.Task) error {
					for i, e := range t.Entities() {
						if !*others.Ref(e) && *others.Ref(ahead.In(t)[i]) {
							tell(t, e)
							told++ // which needs no lock on one worker
						}
					}
					return nil
				})
			})
			runTicks(s, ticks)
			speed.Add(float64(told) / ticks)
		}
		fmt.Printf("%-13s  %.2f people a tick\n", scheme, speed.Mean())
	}
	// Output:
	// together       1.00 people a tick
	// one at a time  1.72 people a tick
}

// forage adds the Sugarscape's systems for moving and growing, with another way to choose.
func forage(s *shoal.Schedule, land sugarscape.Land, choose func(*shoal.System) choice) {
	s.Add("move and eat", func(sys *shoal.System) {
		cell, traits, wealth := shoal.Write[shoal.Cell](sys), shoal.Read[sugarscape.Traits](sys), shoal.Write[sugarscape.Wealth](sys)
		sugar, taken, pick := land.Sugar.Edit(sys), land.Taken.Edit(sys), choose(sys)
		view := &sugarscape.View{Lattice: land.Lattice}
		sys.OneAtATime(func(t *shoal.Task) error {
			at, own, purse := &cell.In(t)[0], traits.In(t)[0], &wealth.In(t)[0]
			view.Sugar, view.Taken = sugar.Cells(t), taken.Cells(t)
			view.Taken[land.Index(*at)] = false
			if to, moves := pick(t, view, *at, own); moves {
				*at = land.Cell(int(to))
			}
			here := land.Index(*at)
			*purse += sugarscape.Wealth(view.Sugar[here]) - sugarscape.Wealth(own.Metabolism)
			if view.Sugar[here], view.Taken[here] = 0, *purse > 0; *purse <= 0 {
				t.Despawn(t.Entities()[0])
			}
			return nil
		})
	})
	s.Add("grow", land.Grow)
}

// A choice returns the cell that the task's agent goes to, if any.
type choice = func(t *shoal.Task, view *sugarscape.View, at shoal.Cell, own sugarscape.Traits) (int32, bool)

// withPlainClaims has each agent ask for its best cell alone. A loser stays.
func withPlainClaims(w *shoal.World, s *shoal.Schedule, p sugarscape.Params) {
	land, moves := sugarscape.NewLand(w, p), shoal.NewClaims[int32](w, "moves")
	s.Add("look", func(sys *shoal.System) {
		cell, traits := shoal.Read[shoal.Cell](sys), shoal.Read[sugarscape.Traits](sys)
		sugar, taken, claims := land.Sugar.Read(sys), land.Taken.Read(sys), moves.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			view := sugarscape.View{Lattice: land.Lattice, Sugar: sugar.Cells(), Taken: taken.Cells()}
			for i, e := range t.Entities() {
				if ranked := view.Rank(cell.In(t)[i], int(traits.In(t)[i].Sight), t.Rand(e, 0)); len(ranked) > 0 {
					claims.Ask(t, e, ranked[0])
				}
			}
			return nil
		})
	})
	forage(s, land, func(sys *shoal.System) choice {
		claims := moves.Read(sys)
		return func(t *shoal.Task, _ *sugarscape.View, _ shoal.Cell, _ sugarscape.Traits) (int32, bool) {
			return claims.Won(t.Entities()[0])
		}
	})
}

// inTurns has each agent look when its turn comes, so it can take a cell that another has just left.
func inTurns(w *shoal.World, s *shoal.Schedule, p sugarscape.Params) {
	forage(s, sugarscape.NewLand(w, p), func(*shoal.System) choice {
		return func(t *shoal.Task, view *sugarscape.View, at shoal.Cell, own sugarscape.Traits) (int32, bool) {
			if ranked := view.Rank(at, int(own.Sight), t.Rand(t.Entities()[0], 0)); len(ranked) > 0 {
				return ranked[0], true
			}
			return 0, false
		}
	})
}

func Example_sugarscape() {
	const seeds = 40
	for _, scheme := range []struct {
		name   string
		define func(*shoal.World, *shoal.Schedule, sugarscape.Params)
	}{{"plain claims", withPlainClaims}, {"ranked claims", sugarscape.Model.Define}, {"one at a time", inTurns}} {
		var survivors, sight shoal.Summary
		for seed := range uint64(seeds) {
			m := sugarscape.Model
			m.Define = scheme.define
			w, s, err := m.New(m.Defaults, seed, 1)
			if err != nil {
				log.Fatal(err)
			}
			runTicks(s, m.Ticks)
			traits, total := shoal.NewComponent[sugarscape.Traits](w), 0.0
			for e := range w.Query(traits).Entities() {
				total += float64(traits.Ref(e).Sight)
			}
			survivors.Add(float64(w.Len()))
			sight.Add(total / float64(w.Len()))
		}
		standardError := func(s shoal.Summary) float64 { return math.Sqrt(s.Variance() / (seeds - 1)) }
		fmt.Printf("%s  %.0f ± %.0f survive, with a sight of %.2f ± %.2f\n",
			scheme.name, survivors.Mean(), standardError(survivors), sight.Mean(), standardError(sight))
	}
	// Output:
	// plain claims  166 ± 2 survive, with a sight of 3.52 ± 0.02
	// ranked claims  221 ± 2 survive, with a sight of 3.75 ± 0.02
	// one at a time  220 ± 2 survive, with a sight of 3.75 ± 0.02
}
