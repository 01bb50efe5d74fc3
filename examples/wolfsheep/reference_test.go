package wolfsheep_test

import (
	"math/rand/v2"
	"slices"
)

// This file is the model at size small, written plainly: animals act one at a
// time in random order. It shares no code, constant or generator with the real one.

const side, regrowth = 25, 20

type animal struct {
	x, y   int
	energy float64
}

// A meadow is the state of the plain model. It belongs to one goroutine.
type meadow struct {
	rng           *rand.Rand
	sheep, wolves []animal
	wait          [side][side]int // ticks until the grass is grown
}

func newMeadow(seed uint64) *meadow {
	m := &meadow{rng: rand.New(rand.NewPCG(seed, 0))}
	m.sheep, m.wolves = m.scatter(60, 5), m.scatter(40, 13)
	for x := range side {
		for y := range side {
			if m.rng.Float64() < 0.5 {
				m.wait[x][y] = 1 + m.rng.IntN(regrowth)
			}
		}
	}
	return m
}

func (m *meadow) scatter(n, meal int) (animals []animal) {
	for range n {
		animals = append(animals, animal{m.rng.IntN(side), m.rng.IntN(side), float64(1 + m.rng.IntN(2*meal))})
	}
	return animals
}

func (m *meadow) tick() {
	m.sheep = m.act(m.sheep, 1, 0.2, m.graze)
	m.wolves = m.act(m.wolves, 0, 0.1, m.hunt)
	for x := range side {
		for y := range side {
			if m.wait[x][y] > 0 {
				m.wait[x][y]--
			}
		}
	}
}

// act gives each animal its turn, and returns the survivors and the newborns.
func (m *meadow) act(animals []animal, least, birth float64, eat func(x, y int) float64) (next []animal) {
	for _, i := range m.rng.Perm(len(animals)) {
		a := m.step(animals[i])
		a.energy += eat(a.x, a.y) - 1
		if a.energy < least {
			continue
		}
		if m.rng.Float64() < birth {
			a.energy /= 2
			next = append(next, a)
		}
		next = append(next, a)
	}
	return next
}

func (m *meadow) step(a animal) animal {
	for {
		x, y := a.x+m.rng.IntN(3)-1, a.y+m.rng.IntN(3)-1
		if (x != a.x || y != a.y) && x >= 0 && x < side && y >= 0 && y < side {
			return animal{x, y, a.energy}
		}
	}
}

func (m *meadow) graze(x, y int) float64 {
	if m.wait[x][y] > 0 {
		return 0
	}
	m.wait[x][y] = regrowth
	return 5
}

func (m *meadow) hunt(x, y int) float64 {
	var here []int
	for i, s := range m.sheep {
		if s.x == x && s.y == y {
			here = append(here, i)
		}
	}
	if len(here) == 0 {
		return 0
	}
	prey := here[m.rng.IntN(len(here))]
	m.sheep = slices.Delete(m.sheep, prey, prey+1)
	return 13
}

func (m *meadow) metrics() map[string]float64 {
	grass := 0.0
	for x := range side {
		for y := range side {
			if m.wait[x][y] == 0 {
				grass++
			}
		}
	}
	return map[string]float64{"sheep": float64(len(m.sheep)), "wolves": float64(len(m.wolves)), "grass": grass}
}
