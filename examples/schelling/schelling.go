// Package schelling is Schelling's model of segregation: agents of two groups
// move until enough of their neighbours are like them.
//
// It has the rules and sizes of JuliaDynamics' ABMFrameworksComparison. That
// suite wakes agents one at a time in random order; here they move together,
// and fair claims settle who gets a vacant cell.
package schelling

import (
	"fmt"
	"math/rand/v2"

	"github.com/shoal-ecs/shoal"
)

// Group is 1 or 2 for an agent, and 0 for a vacant cell.
type Group uint8

// Happy says that an agent has enough neighbours of its own group.
type Happy bool

// Agent is the bundle for an agent.
type Agent struct {
	Cell  shoal.Cell
	Group Group
	Happy Happy
}

const vacant Group = 0

// rounds is the most claims that an agent makes in a tick.
const rounds = 8

// town holds the group that lives in each cell.
func town(w *shoal.World, p Params) shoal.Grid[Group] {
	return shoal.NewGrid[Group](w, "town", shoal.Lattice{Width: p.Width, Height: p.Height})
}

// define adds the model's systems: unhappy agents claim vacant cells, the
// winners move, and all look at their new neighbours.
func define(w *shoal.World, s *shoal.Schedule, p Params) {
	homes := town(w, p)
	// These hold cells by their index, which takes a quarter of the memory.
	vacancies, bids := shoal.NewCollection[int32](w, "vacancies"), shoal.NewClaims[int32](w, "bids")

	s.Add("list vacancies", func(sys *shoal.System) {
		groups, found := homes.Read(sys), vacancies.Write(sys)
		sys.Range(homes.Len, func(t *shoal.Task, from, to int) error {
			list := found.In(t)
			for i, g := range groups.Cells()[from:to] {
				if g == vacant {
					*list = append(*list, int32(from+i))
				}
			}
			return nil
		})
	})
	s.Add("bid", func(sys *shoal.System) {
		happy, free, claims := shoal.Read[Happy](sys), vacancies.Read(sys), bids.Write(sys)
		pick := func(rng shoal.Rand) int32 { return (*free)[rng.IntN(len(*free))] }
		sys.When(func() bool { return len(*free) > 0 })
		sys.Each(func(t *shoal.Task) error {
			content := happy.In(t)
			for i, e := range t.Entities() {
				if !content[i] {
					claims.Ask(t, e, pick(t.Rand(e, 0)))
				}
			}
			return nil
		})
		claims.Retry(rounds-1, func(_ shoal.Entity, _ int32, rng shoal.Rand) (int32, bool) { return pick(rng), true })
	})
	s.Add("move", func(sys *shoal.System) {
		cell, group := shoal.Write[shoal.Cell](sys), shoal.Read[Group](sys)
		claims, groups := bids.Read(sys), homes.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			at, own := cell.In(t), group.In(t)
			for i, e := range t.Entities() {
				if to, won := claims.Won(e); won {
					groups.Set(t, at[i], vacant)
					at[i] = homes.Cell(int(to))
					groups.Set(t, at[i], own[i])
				}
			}
			return nil
		})
	})
	s.Add("look round", func(sys *shoal.System) {
		cell, group := shoal.Read[shoal.Cell](sys), shoal.Read[Group](sys)
		happy, groups := shoal.Write[Happy](sys), homes.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			content := happy.In(t)
			for i, alike := range shoal.CountAround(homes.Lattice, groups.Cells(), cell.In(t), p.Radius, group.In(t)...) {
				content[i] = alike >= p.Threshold
			}
			return nil
		})
	})
}

// populate gives each agent a random cell of its own. The groups take turns.
func populate(w *shoal.World, p Params) error {
	homes, rng := town(w, p), w.Rand("populate")
	if p.Agents > homes.Len() {
		return fmt.Errorf("%d agents do not fit in %d×%d cells; give at most %d, or a larger grid",
			p.Agents, p.Width, p.Height, homes.Len())
	}
	groups := homes.Cells()
	for i := range p.Agents {
		groups[i] = Group(1 + i%2)
	}
	rand.New(&rng).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	agents := shoal.NewBundle[Agent](w)
	for i, g := range groups {
		if at := homes.Cell(i); g != vacant {
			for _, alike := range shoal.CountAround(homes.Lattice, groups, []shoal.Cell{at}, p.Radius, g) {
				agents.Spawn(w, Agent{at, g, alike >= p.Threshold})
			}
		}
	}
	return nil
}
