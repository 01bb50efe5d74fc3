package plain

import "math/rand/v2"

const (
	susceptible = iota
	infected
	recovered
)

// An epidemic has no rewiring. It visits the nodes in order, which is kinder to the
// cache than a list of the infected would be.
type epidemic struct {
	rng                    *rand.Rand
	transmission, recovery float64
	neighbours             [][]int32
	health                 []uint8
	caught                 []int32 // who is infected from the next tick
	over                   bool
}

// NewEpidemic returns the SIR model. A health is 0 for susceptible and 1 for infected.
func NewEpidemic(rng *rand.Rand, neighbours [][]int32, health []uint8, transmission, recovery float64) Model {
	return &epidemic{rng: rng, transmission: transmission, recovery: recovery, neighbours: neighbours, health: health}
}

func (e *epidemic) Tick() {
	if e.over {
		return
	}
	e.over = true
	for node, stage := range e.health {
		if stage != infected {
			continue
		}
		for _, other := range e.neighbours[node] {
			if e.rng.Float64() < e.transmission && e.health[other] == susceptible {
				e.caught = append(e.caught, other)
			}
		}
		if e.rng.Float64() < e.recovery {
			e.health[node] = recovered
		} else {
			e.over = false
		}
	}
	for _, node := range e.caught {
		e.health[node], e.over = infected, false
	}
	e.caught = e.caught[:0]
}

func (e *epidemic) Metrics() map[string]float64 {
	var count [recovered + 1]float64
	for _, stage := range e.health {
		count[stage]++
	}
	return map[string]float64{"recovered": count[recovered]}
}
