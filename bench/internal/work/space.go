package work

import (
	"context"
	"math"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/terrain"
)

// An Upset is what changes in each tick of [Distances].
type Upset int

// The upsets, from the cheapest to the dearest.
const (
	Nothing Upset = iota // a cost is set to what it was
	OneCell              // a random cell's cost changes
	TheGoal              // the only goal moves, so that every distance changes
)

// Distances renews the distances of about n cells with random costs, a tenth of them walls.
func Distances(n, workers int, upset Upset) *Trial {
	w, side := shoal.NewWorld(), int(math.Sqrt(float64(n)))
	shape, rng := shoal.Lattice{Width: side, Height: side}, w.Rand("ground")
	field := terrain.NewDistances(w, "exit", shape)
	for i := range shape.Len() {
		if c := shape.Cell(i); c.Y != side/2 && rng.IntN(10) == 0 {
			field.SetCost(c, terrain.Wall)
		} else {
			field.SetCost(c, 1+rng.Float64())
		}
	}
	goal, edge := shoal.Cell{X: side / 2, Y: side / 2}, shoal.Cell{Y: side / 2}
	field.SetGoal(goal, true)
	s := shoal.NewSchedule(w, shoal.Workers(workers))
	s.Add("upset", func(sys *shoal.System) {
		ground := field.Write(sys)
		sys.Once(func(t *shoal.Task) error {
			switch upset {
			case Nothing:
				ground.SetCost(t, goal, 1)
			case OneCell:
				ground.SetCost(t, shape.RandomCell(&rng), 1+rng.Float64())
			case TheGoal:
				ground.SetGoal(t, goal, false)
				goal.X ^= 1
				ground.SetGoal(t, goal, true)
			}
			return nil
		})
	})
	s.Add("follow", func(sys *shoal.System) {
		way := field.Read(sys)
		sys.Once(func(*shoal.Task) error {
			return expect("a step leads downhill", way.At(way.Next(edge)) < way.At(edge), true)
		})
	})
	return &Trial{
		Units: shape.Len(), warmUp: 2,
		run:   func(steps int) error { return s.Run(context.Background(), steps) },
		check: func(int) error { return expect("the goal's distance", field.At(goal), 0) },
	}
}

// A Search is one way to search from a place, among points of which the radius 1 holds about 12.
type Search func(in shoal.NeighboursReader[struct{}], t *shoal.Task, at shoal.Vec) []shoal.Neighbour[struct{}]

// Searches puts n random points once, and searches from each in every tick.
func Searches(n int, search Search) *Trial {
	w, side := shoal.NewWorld(), math.Sqrt(float64(n)*math.Pi/12)
	space := shoal.NewNeighbours[struct{}](w, "space", shoal.Box{Size: shoal.Vec{X: side, Y: side}, Wrap: true}, 1)
	points, rng, found := make([]shoal.Vec, n), w.Rand("points"), 0
	for i := range points {
		points[i] = shoal.Vec{X: rng.Float64(), Y: rng.Float64()}.Scale(side)
	}
	s := shoal.NewSchedule(w, shoal.Workers(1))
	s.Add("put", func(sys *shoal.System) {
		out := space.Write(sys)
		sys.When(func() bool { return w.Tick() == 0 })
		sys.Once(func(t *shoal.Task) error {
			for _, at := range points {
				out.Put(t, shoal.Entity{}, at, struct{}{})
			}
			return nil
		})
	})
	s.Add("search", func(sys *shoal.System) {
		in := space.Read(sys)
		sys.Once(func(t *shoal.Task) error {
			found = 0
			for _, at := range points {
				found += min(len(search(in, t, at)), 1)
			}
			return nil
		})
	})
	return &Trial{
		Units: n,
		run:   func(steps int) error { return s.Run(context.Background(), steps) },
		check: func(int) error { return expect("searches that found a point", found, n) },
	}
}
