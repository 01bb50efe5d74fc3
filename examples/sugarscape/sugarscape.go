// Package sugarscape is Epstein and Axtell's Sugarscape, with their rules of
// movement and growth: agents go to the most sugar in sight, and starve without it.
//
// The agents choose in parallel, and ranked claims give the outcome of choosing one
// at a time in a random order. A cell that an agent leaves is free from the next tick.
package sugarscape

import "github.com/shoal-ecs/shoal"

// Traits are what an agent is born with: how many cells it sees, and the sugar it burns in a tick.
type Traits struct{ Sight, Metabolism int32 }

// Wealth is the sugar that an agent carries.
type Wealth float64

// Agent is the bundle for an agent.
type Agent struct {
	Cell   shoal.Cell
	Traits Traits
	Wealth Wealth
}

// Land is the model's grids. It is an immutable value.
type Land struct {
	shoal.Lattice
	Sugar, Capacity shoal.Grid[float32]
	// Taken marks the cells with an agent, and those for which the landscape has no data.
	Taken shoal.Grid[bool]
}

// NewLand returns w's grids.
func NewLand(w *shoal.World, p Params) Land {
	shape := shoal.Lattice{Width: p.Width, Height: p.Height}
	return Land{
		shape, shoal.NewGrid[float32](w, "sugar", shape), shoal.NewGrid[float32](w, "capacity", shape),
		shoal.NewGrid[bool](w, "taken", shape),
	}
}

// define adds the model's systems: agents rank cells, move and eat, and the sugar grows back.
func define(w *shoal.World, s *shoal.Schedule, p Params) {
	land, moves := NewLand(w, p), shoal.NewRankedClaims[int32](w, "moves")

	s.Add("look", func(sys *shoal.System) {
		cell, traits := shoal.Read[shoal.Cell](sys), shoal.Read[Traits](sys)
		sugar, taken, claims := land.Sugar.Read(sys), land.Taken.Read(sys), moves.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			at, own, view := cell.In(t), traits.In(t), View{Lattice: land.Lattice, Sugar: sugar.Cells(), Taken: taken.Cells()}
			for i, e := range t.Entities() {
				claims.Ask(t, e, view.Rank(at[i], int(own[i].Sight), t.Rand(e, 0))...)
			}
			return nil
		})
	})
	s.Add("move and eat", func(sys *shoal.System) {
		cell, traits, wealth := shoal.Write[shoal.Cell](sys), shoal.Read[Traits](sys), shoal.Write[Wealth](sys)
		sugar, harvest, taken, claims := land.Sugar.Read(sys), land.Sugar.Write(sys), land.Taken.Write(sys), moves.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			at, own, purse := cell.In(t), traits.In(t), wealth.In(t)
			for i, e := range t.Entities() {
				if to, won := claims.Won(e); won {
					taken.Set(t, at[i], false)
					at[i] = land.Cell(int(to))
					taken.Set(t, at[i], true)
				}
				harvest.Set(t, at[i], 0)
				if purse[i] += Wealth(sugar.At(at[i])) - Wealth(own[i].Metabolism); purse[i] <= 0 {
					taken.Set(t, at[i], false)
					t.Despawn(e)
				}
			}
			return nil
		})
	})
	s.Add("grow", land.Grow)
}

// Grow sets up the system in which each cell gains 1 sugar, up to its capacity.
func (land Land) Grow(sys *shoal.System) {
	capacity := land.Capacity.Read(sys)
	land.Sugar.Update(sys, func(_ *shoal.Task, first int, sugar []float32) error {
		for i, most := range capacity.Cells()[first:][:len(sugar)] {
			sugar[i] = min(sugar[i]+1, most)
		}
		return nil
	})
}

const farthestSight = 100

// A View is the land as agents see it. It belongs to one task.
type View struct {
	shoal.Lattice
	Sugar  []float32
	Taken  []bool
	ranked [4 * farthestSight]int32
}

// Rank returns the indices of the vacant cells in sight that beat staying: most sugar
// first, then nearest, then at random. The slice is good until the next call.
func (v *View) Rank(at shoal.Cell, sight int, rng shoal.Rand) []int32 {
	ways := [4]struct{ stride, room int }{{-1, at.X}, {1, v.Width - 1 - at.X}, {-v.Width, at.Y}, {v.Width, v.Height - 1 - at.Y}}
	rng.Shuffle(len(ways), func(i, j int) { ways[i], ways[j] = ways[j], ways[i] })
	here, sugar, taken, ranked := v.Index(at), v.Sugar, v.Taken, v.ranked[:0]
	for distance, least := 1, sugar[here]; distance <= sight; distance++ {
		for i := range ways {
			if cell := here + distance*ways[i].stride; distance <= ways[i].room && sugar[cell] > least && !taken[cell] {
				place, found := len(ranked), sugar[cell]
				for ranked = ranked[:place+1]; place > 0 && sugar[ranked[place-1]] < found; place-- {
					ranked[place] = ranked[place-1]
				}
				ranked[place] = int32(cell)
			}
		}
	}
	return ranked
}
