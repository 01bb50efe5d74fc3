// This example has one worker, so the race detector would only make it slow.

//go:build !race

package main

import (
	"fmt"
	"log"
	"math"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/sugarscape"
)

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
