package work

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/network"
)

// Ring has each of n entities unlink from the next, and link to it again.
func Ring(n, workers int) *Trial { return relinks(n, workers, func(i int) int { return i + 1 }) }

// Hub is Ring with all n edges ending at one entity.
func Hub(n, workers int) *Trial { return relinks(n, workers, func(int) int { return n }) }

// relinks has n+1 entities. An edge's value counts the ticks in which it was made.
func relinks(n, workers int, partner func(i int) int) *Trial {
	w, nodes := shoal.NewWorld(), make([]shoal.Entity, n+1)
	shoal.NewComponent[purse](w).SpawnAll(w, make([]purse, n+1), nodes)
	g, s := network.NewUndirected[uint64](w, "links"), shoal.NewSchedule(w, shoal.Workers(workers))
	s.Add("relink", func(sys *shoal.System) {
		out := g.Write(sys)
		sys.Range(func() int { return n }, func(t *shoal.Task, from, to int) error {
			for i := from; i < to; i++ {
				out.Unlink(t, nodes[i], nodes[partner(i)])
				out.Link(t, nodes[i], nodes[partner(i)], t.Tick()+1)
			}
			return nil
		})
	})
	return &Trial{Units: n, warmUp: 1, run: ticks(s), check: func(steps int) error {
		if err := expect("the edges", g.Len(), n); err != nil {
			return err
		}
		return each(n, func(i int) error {
			made, _ := g.Value(nodes[i], nodes[partner(i)])
			return expect("the edge's value", made, uint64(steps))
		})
	}}
}

// A Generator makes a graph of n nodes whose mean degree is about 10.
type Generator func(rng *shoal.Rand, n int) ([]network.Edge, error)

// Generators returns those of package network, by name.
func Generators() map[string]Generator {
	return map[string]Generator{
		"erdos-renyi":     func(rng *shoal.Rand, n int) ([]network.Edge, error) { return network.ErdosRenyi(rng, n, 10) },
		"watts-strogatz":  func(rng *shoal.Rand, n int) ([]network.Edge, error) { return network.WattsStrogatz(rng, n, 10, 0.1) },
		"barabasi-albert": func(rng *shoal.Rand, n int) ([]network.Edge, error) { return network.BarabasiAlbert(rng, n, 5) },
	}
}

// Trial makes a graph in each step.
func (generate Generator) Trial(n int) *Trial {
	rng, made := shoal.NewWorld().Rand("graphs"), 0
	return &Trial{
		Units: n,
		run: func(steps int) error {
			for range steps {
				edges, err := generate(&rng, n)
				if made += len(edges); err != nil {
					return err
				}
			}
			return nil
		},
		check: func(steps int) error {
			if degree := 2 * float64(made) / float64(n) / float64(steps); math.Abs(degree-10) > 0.5 {
				return fmt.Errorf("the mean degree is %v, not about 10", degree)
			}
			return nil
		},
	}
}
