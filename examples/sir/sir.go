// Package sir is an epidemic on a network of contacts: nodes are susceptible, then
// infected, then recovered, and may move their links away from the infected.
//
// All nodes act together, on the health and the links of the tick's start.
package sir

import (
	"slices"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/network"
)

// Health is a node's stage of the disease.
type Health uint8

// The stages, in their order.
const (
	Susceptible Health = iota
	Infected
	Recovered
)

type contact = network.Neighbour[struct{}]

// Contacts returns w's network.
func Contacts(w *shoal.World) network.Graph[struct{}] {
	return network.NewUndirected[struct{}](w, "contacts")
}

// define adds the model's systems: the infected infect and recover, until there are none.
func define(w *shoal.World, s *shoal.Schedule, p Params) {
	health := shoal.NewComponent[Health](w)
	cases, exposures := shoal.NewCollection[shoal.Entity](w, "cases"), shoal.NewCollection[shoal.Entity](w, "exposures")
	ongoing := shoal.NewReduction(w, "ongoing", false, func(a, b bool) bool { return a || b })

	s.Add("list cases", func(sys *shoal.System) {
		own, found := shoal.Read[Health](sys), cases.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			nodes, list := t.Entities(), found.In(t)
			for i, stage := range own.In(t) {
				if stage == Infected {
					*list = append(*list, nodes[i])
				}
			}
			return nil
		})
	})
	s.Add("expose and recover", func(sys *shoal.System) {
		ill, contacts, found, goesOn := cases.Read(sys), Contacts(w).Read(sys), exposures.Write(sys), ongoing.Write(sys)
		sys.Range(func() int { return len(*ill) }, func(t *shoal.Task, from, to int) error {
			list, anyone := found.In(t), goesOn.In(t)
			for e, others := range contacts.NeighboursOfAll((*ill)[from:to]) {
				rng := t.Rand(e, 0)
				for _, other := range others {
					if rng.Float64() < p.Transmission {
						*list = append(*list, other.Entity)
					}
				}
				if rng.Float64() < p.Recovery {
					health.Set(t, e, Recovered) // when the tick ends
				} else {
					*anyone = true
				}
			}
			return nil
		})
	})
	s.Add("infect", func(sys *shoal.System) {
		exposed, stage, goesOn := exposures.Read(sys), shoal.Lookup[Health](sys), ongoing.Write(sys)
		sys.Range(func() int { return len(*exposed) }, func(t *shoal.Task, from, to int) error {
			anyone := goesOn.In(t)
			for _, e := range (*exposed)[from:to] {
				if *stage.Ref(e) == Susceptible {
					health.Set(t, e, Infected)
					*anyone = true
				}
			}
			return nil
		})
	})
	if p.Rewire > 0 {
		defineRewiring(w, s, p)
	}
	s.Add("stop", func(sys *shoal.System) {
		goesOn := ongoing.Read(sys)
		sys.Once(func(*shoal.Task) error {
			if *goesOn {
				return nil
			}
			return shoal.ErrStop
		})
	})
}

// defineRewiring adds the systems in which a susceptible node swaps an infected neighbour for
// a stranger. Two who choose each other would make one link of two, so they claim it first.
func defineRewiring(w *shoal.World, s *shoal.Schedule, p Params) {
	links := shoal.NewClaims[[2]shoal.Entity](w, "new links")

	s.Add("choose a stranger", func(sys *shoal.System) {
		own, others, all := shoal.Read[Health](sys), shoal.Lookup[Health](sys), w.Query(shoal.NewComponent[Health](w)).Read(sys)
		contacts, claims := Contacts(w).Read(sys), links.Write(sys)
		infected := func(c contact) bool { return *others.Ref(c.Entity) == Infected }
		sys.Each(func(t *shoal.Task) error {
			stage := own.In(t)
			for i, e := range t.Entities() {
				rng, known := t.Rand(e, 0), contacts.Neighbours(e)
				if stage[i] != Susceptible || rng.Float64() >= p.Rewire || len(known) == all.Len()-1 || !slices.ContainsFunc(known, infected) {
					continue
				}
				stranger := e
				for linked := true; linked || stranger == e; _, linked = contacts.Value(e, stranger) {
					stranger, _ = all.Random(&rng)
				}
				if e.Index() < stranger.Index() {
					claims.Ask(t, e, [2]shoal.Entity{e, stranger})
				} else {
					claims.Ask(t, e, [2]shoal.Entity{stranger, e})
				}
			}
			return nil
		})
	})
	s.Add("rewire", func(sys *shoal.System) {
		others, claims := shoal.Lookup[Health](sys), links.Read(sys)
		contacts, change := Contacts(w).Read(sys), Contacts(w).Write(sys)
		sys.Where(shoal.NewComponent[Health](w))
		sys.Each(func(t *shoal.Task) error {
			for _, e := range t.Entities() {
				if ends, won := claims.Won(e); won {
					rng, known, dropped := t.Rand(e, 0), contacts.Neighbours(e), e
					for *others.Ref(dropped) != Infected {
						dropped = known[rng.IntN(len(known))].Entity
					}
					change.Unlink(t, e, dropped)
					change.Link(t, ends[0], ends[1], struct{}{})
				}
			}
			return nil
		})
	})
}
