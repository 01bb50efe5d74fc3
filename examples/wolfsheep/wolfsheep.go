// Package wolfsheep is a predator-prey model: sheep graze, wolves eat sheep.
//
// It has the rules and sizes of JuliaDynamics' ABMFrameworksComparison. That
// suite wakes animals one at a time in random order; here they act together,
// and fair claims settle who gets a meal.
package wolfsheep

import "github.com/shoal-ecs/shoal"

// Sheep tags the prey.
type Sheep struct{}

// Wolf tags the predators.
type Wolf struct{}

// Energy is what an animal gains by eating and spends by walking.
type Energy float64

// Animal is the bundle for a species.
type Animal[Species any] struct {
	Species Species
	Cell    shoal.Cell
	Energy  Energy
}

const sheepMeal, wolfMeal = 5, 13

// pasture holds, for each cell, the ticks until its grass is grown.
func pasture(w *shoal.World, p Params) shoal.Grid[int16] {
	return shoal.NewGrid[int16](w, "grass", shoal.Lattice{Width: p.Width, Height: p.Height})
}

// define adds the model's systems: sheep act, then wolves, then grass grows.
func define(w *shoal.World, s *shoal.Schedule, p Params) {
	grass := pasture(w, p)
	grazing, hunting := shoal.NewClaims[shoal.Cell](w, "grazing"), shoal.NewPairs[shoal.Cell](w, "hunting")

	s.Add("sheep walk", func(sys *shoal.System) {
		wait, claims := grass.Read(sys), grazing.Write(sys)
		walk[Sheep](w, sys, grass.Lattice, func(t *shoal.Task, to []shoal.Cell) {
			sheep := t.Entities()
			for i, left := range wait.AtAll(t, to) {
				if left == 0 {
					claims.Ask(t, sheep[i], to[i])
				}
			}
		})
	})
	s.Add("sheep live", func(sys *shoal.System) {
		claims, wait := grazing.Read(sys), grass.Write(sys)
		live[Sheep](w, sys, 1, p.SheepBirth, func(t *shoal.Task, sheep shoal.Entity) Energy {
			if cell, won := claims.Won(sheep); won {
				wait.Set(t, cell, int16(p.Regrowth))
				return sheepMeal
			}
			return 0
		})
	})
	s.Barrier() // lambs appear, and starved sheep go, before the wolves come

	s.Add("sheep stand", func(sys *shoal.System) {
		cell, prey := shoal.Read[shoal.Cell](sys), hunting.Write(sys)
		sys.Where(shoal.NewComponent[Sheep](w))
		sys.Each(func(t *shoal.Task) error {
			prey.OfferAll(t, cell.In(t))
			return nil
		})
	})
	s.Add("wolves walk", func(sys *shoal.System) {
		walk[Wolf](w, sys, grass.Lattice, hunting.Write(sys).AskAll)
	})
	s.Add("wolves live", func(sys *shoal.System) {
		prey := hunting.Read(sys)
		live[Wolf](w, sys, 0, p.WolfBirth, func(t *shoal.Task, wolf shoal.Entity) Energy {
			if sheep, caught := prey.Partner(wolf); caught {
				t.Despawn(sheep)
				return wolfMeal
			}
			return 0
		})
	})
	s.Add("grass grows", func(sys *shoal.System) {
		grass.Update(sys, func(_ *shoal.Task, _ int, wait []int16) error {
			for i := range wait {
				wait[i] = max(wait[i]-1, 0)
			}
			return nil
		})
	})
}

// walk has each animal of a species step to a cell next to its own.
func walk[S any](w *shoal.World, sys *shoal.System, land shoal.Lattice, arrive func(*shoal.Task, []shoal.Cell)) {
	cell := shoal.Write[shoal.Cell](sys)
	sys.Where(shoal.NewComponent[S](w))
	sys.Each(func(t *shoal.Task) error {
		land.Wander(t, cell.In(t), 0)
		arrive(t, cell.In(t))
		return nil
	})
}

// live has each animal of a species pay for its step, eat, and die or maybe breed.
func live[S any](w *shoal.World, sys *shoal.System, least Energy, birth float64, eat func(*shoal.Task, shoal.Entity) Energy) {
	cell, energy, animals := shoal.Read[shoal.Cell](sys), shoal.Write[Energy](sys), shoal.NewBundle[Animal[S]](w)
	sys.Where(animals)
	sys.Spawns(func(parents int) int { return int(float64(parents) * birth) })
	sys.Each(func(t *shoal.Task) error {
		at, left, luck := cell.In(t), energy.In(t), t.Float64s(0)
		for i, e := range t.Entities() {
			if left[i] += eat(t, e) - 1; left[i] < least {
				t.Despawn(e)
			} else if luck[i] < birth {
				left[i] /= 2
				animals.Spawn(t, Animal[S]{Cell: at[i], Energy: left[i]})
			}
		}
		return nil
	})
}

// populate scatters the animals, and leaves half the grass still to grow.
func populate(w *shoal.World, p Params) error {
	grass, rng := pasture(w, p), w.Rand("populate")
	scatter[Sheep](w, grass.Lattice, &rng, p.Sheep, sheepMeal)
	scatter[Wolf](w, grass.Lattice, &rng, p.Wolves, wolfMeal)
	wait := grass.Cells()
	for i := range wait {
		if rng.IntN(2) == 0 {
			wait[i] = int16(1 + rng.IntN(p.Regrowth))
		}
	}
	return nil
}

func scatter[S any](w *shoal.World, land shoal.Lattice, rng *shoal.Rand, n, meal int) {
	animals := shoal.NewBundle[Animal[S]](w)
	for range n {
		animals.Spawn(w, Animal[S]{Cell: land.RandomCell(rng), Energy: Energy(1 + rng.IntN(2*meal))})
	}
}
