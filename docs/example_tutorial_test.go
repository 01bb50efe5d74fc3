// Pond is the model of the tutorial: bugs swim, eat, split and starve.
package main

import "github.com/shoal-ecs/shoal"

type Energy float64

type Bug struct {
	shoal.Cell
	Energy
}

type Params struct {
	Side int     `param:"side" min:"1" max:"10000" help:"cells along each edge"`
	Bugs int     `param:"bugs" min:"0" max:"10000000" help:"bugs at the start"`
	Meal float64 `param:"meal" min:"0" max:"100" help:"energy that a cell gives in a tick"`
}

func (p Params) pond() shoal.Lattice {
	return shoal.Lattice{Width: p.Side, Height: p.Side, Wrap: true}
}

func populate(w *shoal.World, p Params) error {
	bugs, rng := shoal.NewBundle[Bug](w), w.Rand("start")
	for range p.Bugs {
		bugs.Spawn(w, Bug{p.pond().RandomCell(&rng), 5})
	}
	return nil
}

func define(w *shoal.World, s *shoal.Schedule, p Params) {
	pond, bugs := p.pond(), shoal.NewBundle[Bug](w)
	meals := shoal.NewClaims[shoal.Cell](w, "meals")

	s.Add("swim", func(sys *shoal.System) {
		cells, claims := shoal.Write[shoal.Cell](sys), meals.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			at := cells.In(t)
			for i, e := range t.Entities() {
				rng := t.Rand(e, 0)
				at[i] = pond.RandomNeighbour(at[i], &rng)
				claims.Ask(t, e, at[i])
			}
			return nil
		})
	})

	s.Add("eat", func(sys *shoal.System) {
		energies, claims := shoal.Write[Energy](sys), meals.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			energy := energies.In(t)
			for i, e := range t.Entities() {
				energy[i]--
				if _, won := claims.Won(e); won {
					energy[i] += Energy(p.Meal)
				}
			}
			return nil
		})
	})

	s.Add("split or starve", func(sys *shoal.System) {
		cells, energies := shoal.Read[shoal.Cell](sys), shoal.Write[Energy](sys)
		sys.Each(func(t *shoal.Task) error {
			at, energy := cells.In(t), energies.In(t)
			for i, e := range t.Entities() {
				if energy[i] <= 0 {
					t.Despawn(e)
				} else if energy[i] >= 10 {
					energy[i] /= 2
					bugs.Spawn(t, Bug{at[i], energy[i]})
				}
			}
			return nil
		})
	})
}
