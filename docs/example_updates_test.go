package main

import (
	"context"
	"fmt"
	"log"

	"github.com/shoal-ecs/shoal"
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
