package work

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal"
)

// torus returns a square of about n cells.
func torus(n int) shoal.Lattice {
	side := int(math.Sqrt(float64(n)))
	return shoal.Lattice{Width: side, Height: side, Wrap: true}
}

// wave returns the heat of a cell after some steps, in each of which a cell
// becomes the mean of its four neighbours. Such a wave keeps its shape as it fades.
func wave(side, cell, steps int) float64 {
	k := 2 * math.Pi / float64(side)
	fading := (math.Cos(k) + math.Cos(2*k)) / 2
	return 2 + math.Pow(fading, float64(steps))*math.Sin(k*float64(cell%side)+1)*math.Sin(2*k*float64(cell/side)+1)
}

func startWave(side int, cells []float64) {
	for i := range cells {
		cells[i] = wave(side, i, 0)
	}
}

func checkWave(side, steps int, cells []float64) error {
	for i, got := range cells {
		if want := wave(side, i, steps); !(math.Abs(got-want) < 1e-9) {
			return fmt.Errorf("cell %d: got %v, want %v", i, got, want)
		}
	}
	return nil
}

// stencil spreads heat on a torus, with the system that spread sets up.
func stencil(spread func(sys *shoal.System, heat shoal.Grid[float64])) Setup {
	return func(n, workers int) *Trial {
		w := shoal.NewWorld()
		heat, s := shoal.NewGrid[float64](w, "heat", torus(n)), shoal.NewSchedule(w, shoal.Workers(workers))
		startWave(heat.Width, heat.Cells())
		s.Add("spread", func(sys *shoal.System) { spread(sys, heat) })
		return &Trial{Units: heat.Len(), run: ticks(s), check: func(steps int) error { return checkWave(heat.Width, steps, heat.Cells()) }}
	}
}

// byCells is the stencil as docs/kit.md first shows it.
func byCells(sys *shoal.System, heat shoal.Grid[float64]) {
	old, ring := heat.Read(sys), heat.Lattice
	heat.Update(sys, func(_ *shoal.Task, first int, cells []float64) error {
		for i := range cells {
			for n := range ring.VonNeumann(ring.Cell(first+i), 1) {
				cells[i] += (old.At(n) - old.Cells()[first+i]) / 4
			}
		}
		return nil
	})
}

func byRows(sys *shoal.System, heat shoal.Grid[float64]) {
	old := heat.Read(sys)
	heat.UpdateRows(sys, func(_ *shoal.Task, y int, out []float64) error {
		spreadRow(old.Row(y-1), old.Row(y), old.Row(y+1), out)
		return nil
	})
}

func plainStencil(n, _ int) *Trial {
	side := torus(n).Width
	cells, next := make([]float64, side*side), make([]float64, side*side)
	startWave(side, cells)
	return &Trial{
		Units: len(cells),
		run: repeat(func() {
			row := func(y int) []float64 { return cells[(y+side)%side*side:][:side] }
			for y := range side {
				spreadRow(row(y-1), row(y), row(y+1), next[y*side:][:side])
			}
			cells, next = next, cells
		}),
		check: func(steps int) error { return checkWave(side, steps, cells) },
	}
}

// spreadRow is kept out of line, so that both sides run the same instructions.
//
//go:noinline
func spreadRow(above, row, below, out []float64) {
	above, row, below = above[:len(out)], row[:len(out)], below[:len(out)]
	for x := range out {
		left, right := x-1, x+1
		if left < 0 {
			left = len(out) - 1
		}
		if right == len(out) {
			right = 0
		}
		out[x] = (above[x] + row[left] + row[right] + below[x]) / 4
	}
}
