// Package life is Conway's Game of Life, B3/S23, on an unbounded plane, with
// one entity for each live cell.
//
// Dead cells are not stored. Instead each live cell looks two cells around it,
// which shows it all the neighbours of its own eight, and the first of a new
// cell's three parents spawns it.
package life

import (
	"math/bits"

	"github.com/shoal-ecs/shoal"
)

// define adds the model's systems: cells show where they are, then die or breed.
func define(w *shoal.World, s *shoal.Schedule, _ Params) {
	// Points may stray outside the box, so it bounds nothing. A radius of 2.9
	// reaches the corners of a 5×5 square, and no further cell.
	plane := shoal.NewNeighbours[struct{}](w, "plane", shoal.Box{Size: shoal.Vec{X: 1 << 30, Y: 1 << 30}}, 2.9)
	cells := shoal.NewComponent[shoal.Cell](w)

	s.Add("stand", func(sys *shoal.System) {
		cell, live := shoal.Read[shoal.Cell](sys), plane.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			at := cell.In(t)
			for i, e := range t.Entities() {
				live.Put(t, e, point(at[i]), struct{}{})
			}
			return nil
		})
	})
	s.Add("live", func(sys *shoal.System) {
		cell, live := shoal.Read[shoal.Cell](sys), plane.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			at := cell.In(t)
			for i, e := range t.Entities() {
				seen := spot(0, 0)
				for _, other := range live.Near(t, e, point(at[i])) {
					seen |= spot(int(other.Offset.X), int(other.Offset.Y))
				}
				if n := seen.around(0, 0).count(); n != 2 && n != 3 {
					t.Despawn(e)
				}
				for y := -1; y <= 1; y++ {
					for x := -1; x <= 1; x++ {
						parents := seen.around(x, y)
						if seen&spot(x, y) == 0 && parents.count() == 3 && parents.first() == spot(0, 0) {
							cells.Spawn(t, shoal.Cell{X: at[i].X + x, Y: at[i].Y + y})
						}
					}
				}
			}
			return nil
		})
	})
}

func point(c shoal.Cell) shoal.Vec { return shoal.Vec{X: float64(c.X), Y: float64(c.Y)} }

// A patch is a set of cells in the 5×5 square round (0, 0): a bit each, row by
// row. It is a plain value.
type patch uint32

func spot(x, y int) patch { return 1 << (5*(y+2) + x + 2) }

// around keeps the cells that touch (x, y), which is at most one step from the middle.
func (p patch) around(x, y int) patch { return p & (0b00111_00101_00111 * spot(x-1, y-1)) }

func (p patch) count() int   { return bits.OnesCount32(uint32(p)) }
func (p patch) first() patch { return p & -p }
