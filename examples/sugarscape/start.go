package sugarscape

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/terrain"
)

const maxCells = 1 << 26

// derive gives the grid the size of the landscape, if there is one.
func derive(p Params) (Params, error) {
	shape, _, err := capacities(p)
	if p.Width, p.Height = shape.Width, shape.Height; err == nil && p.Width > maxCells/p.Height {
		err = fmt.Errorf("%d×%d cells are too many; give at most %d in all", p.Width, p.Height, maxCells)
	}
	return p, err
}

// capacities returns the landscape's shape, and each cell's capacity: NaN if it has no data.
func capacities(p Params) (shoal.Lattice, func(cell int) float64, error) {
	if p.Landscape != "" {
		shape, values, err := terrain.ReadFile(p.Landscape)
		return shape, func(cell int) float64 { return values[cell] }, err
	}
	shape := shoal.Lattice{Width: p.Width, Height: p.Height}
	return shape, func(cell int) float64 { // two hills, in the north-east and the south-west
		at := shape.Cell(cell)
		x, y := (float64(at.X)+0.5)/float64(p.Width), (float64(at.Y)+0.5)/float64(p.Height)
		from := func(dx, dy float64) float64 { return math.Sqrt(float64(dx*dx) + float64(dy*dy)) }
		return max(0, 4-math.Floor(9*min(from(x-0.7, y-0.3), from(x-0.3, y-0.7))))
	}, nil
}

// populate fills the cells with sugar, and gives each agent a random cell of its own.
func populate(w *shoal.World, p Params) error {
	land, rng := NewLand(w, p), w.Rand("populate")
	free, err := land.fill(p)
	if err != nil {
		return err
	}
	if p.Agents > free {
		return fmt.Errorf("%d agents do not fit in %d cells; give at most %[2]d, or a larger grid", p.Agents, free)
	}
	agents, taken, left := shoal.NewBundle[Agent](w), land.Taken.Cells(), p.Agents
	for cell := range taken {
		if taken[cell] {
			continue
		}
		if taken[cell] = rng.IntN(free) < left; taken[cell] {
			agents.Spawn(w, Agent{land.Cell(cell), Traits{int32(1 + rng.IntN(p.Vision)), int32(1 + rng.IntN(4))}, Wealth(5 + rng.IntN(21))})
			left--
		}
		free--
	}
	return nil
}

// fill sets the grids from the landscape, and returns how many cells an agent can stand on.
func (land Land) fill(p Params) (free int, err error) {
	shape, capacityOf, err := capacities(p)
	if err != nil {
		return 0, err
	}
	if shape != land.Lattice {
		return 0, fmt.Errorf("%s has %d×%d cells; give that width and height", p.Landscape, shape.Width, shape.Height)
	}
	capacity, taken := land.Capacity.Cells(), land.Taken.Cells()
	for cell := range capacity {
		switch most := capacityOf(cell); {
		case math.IsNaN(most):
			taken[cell] = true
		case most < 0 || most > 1<<24: // beyond which a float32 cannot gain 1
			at := land.Cell(cell)
			return 0, fmt.Errorf("%s has the capacity %v in row %d, column %d of its cells; give 0 to 16,777,216, or no data",
				p.Landscape, most, at.Y+1, at.X+1)
		default:
			capacity[cell], free = float32(most), free+1
		}
	}
	copy(land.Sugar.Cells(), capacity)
	return free, nil
}
