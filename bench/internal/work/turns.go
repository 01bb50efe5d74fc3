package work

import (
	"context"

	"github.com/shoal-ecs/shoal"
)

type purse int64

// Rankings has each of n entities rank four random things of n, and then a thing that only it wants.
func Rankings(n, workers int) *Trial {
	w := shoal.NewWorld()
	purses, things := shoal.NewComponent[purse](w), shoal.NewRankedClaims[int](w, "things")
	purses.SpawnAll(w, make([]purse, n), nil)
	s := shoal.NewSchedule(w, shoal.Workers(workers))
	s.Add("rank", func(sys *shoal.System) {
		out := things.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			for _, e := range t.Entities() {
				rng := t.Rand(e, 0)
				out.Ask(t, e, rng.IntN(n), rng.IntN(n), rng.IntN(n), rng.IntN(n), ^int(e.Index()))
			}
			return nil
		})
	})
	s.Add("win", func(sys *shoal.System) {
		wins, in := shoal.Write[purse](sys), things.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				if _, won := in.Won(e); won {
					wins.In(t)[i]++
				}
			}
			return nil
		})
	})
	return pursesTrial(w, s)
}

// Gifts has each of n entities in turn give a coin to a random one.
func Gifts(n, workers int) *Trial {
	w := shoal.NewWorld()
	purses := shoal.NewComponent[purse](w)
	purses.SpawnAll(w, make([]purse, n), nil)
	s := shoal.NewSchedule(w, shoal.Workers(workers))
	s.Add("give", func(sys *shoal.System) {
		shoal.Write[purse](sys)
		others, everyone := shoal.Lookup[purse](sys), w.Query(purses).Read(sys)
		sys.OneAtATime(func(t *shoal.Task) error {
			rng := t.Rand(t.Entities()[0], 0)
			other, _ := everyone.Random(&rng)
			*others.Ref(other)++
			return nil
		})
	})
	return pursesTrial(w, s)
}

// pursesTrial checks that the purses gain a coin for each entity in each tick.
func pursesTrial(w *shoal.World, s *shoal.Schedule) *Trial {
	return &Trial{
		Units: w.Len(), warmUp: 1,
		run: func(steps int) error { return s.Run(context.Background(), steps) },
		check: func(steps int) error {
			purses, total := shoal.NewComponent[purse](w), purse(0)
			for c := range w.Query(purses).Chunks() {
				for _, coins := range purses.In(c) {
					total += coins
				}
			}
			return expect("the coins", total, purse(steps)*purse(w.Len()))
		},
	}
}
