package work

import (
	"cmp"

	"github.com/shoal-ecs/shoal"
)

// company is how many others a walker last found in its cell, and how often it has looked.
type company struct{ Others, Looks int32 }

type walker struct {
	Cell    shoal.Cell
	Company company
}

// checkWalkers counts the walkers in each cell afresh. They start spread evenly, so some must have met.
func checkWalkers(land shoal.Lattice, n, steps int, get func(i int) walker) error {
	counts, occupied := make([]int32, land.Len()), 0
	for i := range n {
		count := &counts[land.Index(get(i).Cell)]
		if *count++; *count == 1 {
			occupied++
		}
	}
	return cmp.Or(expect("some cells are empty", occupied < land.Len(), true), each(n, func(i int) error {
		w := get(i)
		return expect("company", w.Company, company{counts[land.Index(w.Cell)] - 1, int32(steps)})
	}))
}

// scatteredCells returns n cells, each as often as any other, in random order.
func scatteredCells(land shoal.Lattice, n int) []shoal.Cell {
	cells := make([]shoal.Cell, n)
	for i, place := range newPCG(2).Perm(n) {
		cells[i] = land.Cell(place % land.Len())
	}
	return cells
}

// occupants has random walkers, one to a cell on average, count the others in their own cell.
func occupants(n, workers int) *Trial {
	w, land, all := shoal.NewWorld(), torus(n), make([]shoal.Entity, n)
	walkers, rooms := shoal.NewBundle[walker](w), shoal.NewOccupants(w, "rooms", land)
	for i, at := range scatteredCells(land, n) {
		all[i] = walkers.Spawn(w, walker{Cell: at})
	}
	s := shoal.NewSchedule(w, shoal.Workers(workers))
	s.Add("walk", func(sys *shoal.System) {
		cell, lists := shoal.Write[shoal.Cell](sys), rooms.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			at := cell.In(t)
			for i, e := range t.Entities() {
				rng := t.Rand(e, 0)
				at[i] = land.RandomNeighbour(at[i], &rng)
				lists.Put(t, e, at[i])
			}
			return nil
		})
	})
	s.Add("look", func(sys *shoal.System) {
		cell, seen, lists := shoal.Read[shoal.Cell](sys), shoal.Write[company](sys), rooms.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			at, found := cell.In(t), seen.In(t)
			for i := range at {
				found[i] = company{int32(len(lists.At(at[i])) - 1), found[i].Looks + 1}
			}
			return nil
		})
	})
	cells, companies := shoal.NewComponent[shoal.Cell](w), shoal.NewComponent[company](w)
	return &Trial{Units: n, run: ticks(s), warmUp: 1, check: func(steps int) error {
		return checkWalkers(land, n, steps, func(i int) walker { return walker{*cells.Ref(all[i]), *companies.Ref(all[i])} })
	}}
}

// plainOccupants makes the same lists, by a counting sort.
func plainOccupants(n, _ int) *Trial {
	land, rng := torus(n), newPCG(1)
	at, found := scatteredCells(land, n), make([]company, n)
	starts, listed := make([]int32, land.Len()+2), make([]int32, n)
	moves := [8][2]int{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}
	return &Trial{
		Units: n,
		run: repeat(func() {
			side := land.Width
			clear(starts)
			for i, c := range at {
				move := moves[rng.IntN(8)]
				c = shoal.Cell{X: (c.X + move[0] + side) % side, Y: (c.Y + move[1] + side) % side}
				at[i] = c
				starts[c.Y*side+c.X+2]++
			}
			for cell := 2; cell < len(starts); cell++ {
				starts[cell] += starts[cell-1]
			}
			for i, c := range at {
				end := &starts[c.Y*side+c.X+1]
				listed[*end] = int32(i)
				*end++
			}
			for i, c := range at {
				cell := c.Y*side + c.X
				found[i] = company{int32(len(listed[starts[cell]:starts[cell+1]]) - 1), found[i].Looks + 1}
			}
		}),
		check: func(steps int) error {
			return checkWalkers(land, n, steps, func(i int) walker { return walker{at[i], found[i]} })
		},
	}
}
