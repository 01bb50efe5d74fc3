package terrain

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal"
)

// Wall is the cost of a cell that cannot be entered. NaN and +Inf also count as walls.
const Wall = math.MaxFloat64

// checkedCost returns a cost as it is stored.
func checkedCost(c shoal.Cell, cost float64) float64 {
	if cost <= 0 {
		panic(fmt.Sprintf("terrain: cell (%d, %d) is given the cost %v; give a positive number, or terrain.Wall", c.X, c.Y, cost))
	}
	if cost < Wall {
		return cost
	}
	return Wall
}

// ground is all that the distances depend on. It is plain data, and its layout is in snapshots.
type ground struct {
	Shape shoal.AxisLattice
	Costs []float64
	Goals []bool
}

// A move is a step to a cell that touches another. It costs the same both ways.
type move struct {
	to   int
	cost float64
}

// directions has the straight steps and then the diagonal ones. Diagonal k passes
// between the straight steps k and k+1.
var directions = [8]shoal.Cell{{Y: -1}, {X: 1}, {Y: 1}, {X: -1}, {X: 1, Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}}

// moves returns the moves from the cell c, whose index is i, in the order of directions.
func (g *ground) moves(c shoal.Cell, i int, room *[8]move) []move {
	w, costs, own := g.Shape.Width, g.Costs, g.Costs[i]
	if own == Wall {
		return nil
	}
	around := [8]int{i - w, i + 1, i + w, i - 1, i - w + 1, i + w + 1, i + w - 1, i - w - 1}
	if c.X == 0 || c.Y == 0 || c.X == w-1 || c.Y == g.Shape.Height-1 {
		for k, d := range directions {
			around[k] = -1
			if other, ok := g.Shape.Inside(shoal.Cell{X: c.X + d.X, Y: c.Y + d.Y}); ok {
				around[k] = g.Shape.Index(other)
			}
		}
	}
	n, open := 0, 0
	for k, to := range around[:4] {
		if uint(to) < uint(len(costs)) && costs[to] != Wall {
			room[n], open = move{to, float64((own + costs[to]) * 0.5)}, open|0x11<<k
			n++
		}
	}
	for k, to := range around[4:] {
		if open>>k&3 == 3 && costs[to] != Wall {
			room[n] = move{to, float64((own + costs[to]) * (math.Sqrt2 / 2))}
			n++
		}
	}
	return room[:n]
}

// further adds a move's cost to a distance. The sum is larger even where rounding would
// swallow the cost. So no path leads in a circle, and only one set of distances has each
// cell at the least that its neighbours allow: any order of work arrives at the same bits.
func further(distance, cost float64) float64 {
	if sum := distance + cost; sum > distance || sum > math.MaxFloat64 {
		return sum
	}
	return math.Float64frombits(math.Float64bits(distance) + 1)
}

// least returns the distance that a cell's neighbours give it, and the first that gives it, or i.
func (g *ground) least(distances []float64, i int) (distance float64, from int) {
	if g.Goals[i] && g.Costs[i] != Wall {
		return 0, i
	}
	var room [8]move
	distance, from = math.Inf(1), i
	for _, m := range g.moves(g.Shape.Cell(i), i, &room) {
		if d := further(distances[m.to], m.cost); d < distance {
			distance, from = d, m.to
		}
	}
	return distance, from
}
