package plain

import (
	"math/rand/v2"
	"slices"
)

// A Forager is an agent of the Sugarscape.
type Forager struct {
	X, Y, Sight, Metabolism int32
	Wealth                  float64
}

// A scape moves its foragers one at a time, in a fresh random order.
type scape struct {
	rng             *rand.Rand
	width, height   int32
	sugar, capacity []float32
	taken           []bool
	left            []int32 // cells that are free from the next tick
	foragers        []Forager
}

// NewScape returns the Sugarscape model, with full cells.
func NewScape(rng *rand.Rand, width int, capacity []float32, foragers []Forager) Model {
	s := &scape{
		rng: rng, width: int32(width), height: int32(len(capacity) / width),
		sugar: slices.Clone(capacity), capacity: capacity, taken: make([]bool, len(capacity)), foragers: foragers,
	}
	for _, f := range foragers {
		s.taken[f.Y*s.width+f.X] = true
	}
	return s
}

func (s *scape) Tick() {
	s.rng.Shuffle(len(s.foragers), func(i, j int) { s.foragers[i], s.foragers[j] = s.foragers[j], s.foragers[i] })
	alive := s.foragers[:0]
	for _, f := range s.foragers {
		from := f.Y*s.width + f.X
		f.X, f.Y = s.choose(f)
		to := f.Y*s.width + f.X
		if to != from {
			s.taken[to], s.left = true, append(s.left, from)
		}
		f.Wealth += float64(s.sugar[to]) - float64(f.Metabolism)
		s.sugar[to] = 0
		if f.Wealth > 0 {
			alive = append(alive, f)
		} else {
			s.left = append(s.left, to)
		}
	}
	for _, cell := range s.left {
		s.taken[cell] = false
	}
	s.foragers, s.left = alive, s.left[:0]
	for i, most := range s.capacity {
		s.sugar[i] = min(s.sugar[i]+1, most)
	}
}

var axes = [4][2]int32{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}

func (s *scape) choose(f Forager) (bestX, bestY int32) {
	bestX, bestY = f.X, f.Y
	most, nearest, ties := s.sugar[f.Y*s.width+f.X], int32(0), 1
	for distance := int32(1); distance <= f.Sight; distance++ {
		for _, axis := range &axes {
			x, y := f.X+distance*axis[0], f.Y+distance*axis[1]
			if x < 0 || x >= s.width || y < 0 || y >= s.height || s.taken[y*s.width+x] {
				continue
			}
			if sugar := s.sugar[y*s.width+x]; sugar > most {
				bestX, bestY, most, nearest, ties = x, y, sugar, distance, 1
			} else if sugar == most && distance == nearest {
				if ties++; s.rng.IntN(ties) == 0 {
					bestX, bestY = x, y
				}
			}
		}
	}
	return bestX, bestY
}

func (s *scape) Metrics() map[string]float64 {
	total, n := 0.0, float64(len(s.foragers))
	for _, f := range s.foragers {
		total += f.Wealth
	}
	return map[string]float64{"agents": n, "wealth": total / n}
}
