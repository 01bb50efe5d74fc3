package main

import (
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

// A speedup is a point in the plot. It is a plain value.
type speedup struct {
	curve   string
	workers int
	value   float64
}

// draw plots speedup against workers, in the format that the file's name gives.
func draw(file, machine string, speedups []speedup) error {
	var names []string
	curves := map[string]plotter.XYs{}
	most := 1
	for _, s := range speedups {
		if curves[s.curve] == nil {
			names, curves[s.curve] = append(names, s.curve), plotter.XYs{{X: 1, Y: 1}}
		}
		curves[s.curve] = append(curves[s.curve], plotter.XY{X: float64(s.workers), Y: s.value})
		most = max(most, s.workers)
	}

	p := plot.New()
	p.Title.Text = "Shoal's scaling\n" + machine
	p.X.Label.Text, p.Y.Label.Text = "workers", "speedup over one worker"
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs = true, true, vg.Points(8)
	var ticks plot.ConstantTicks
	for n := 1; n <= most; n++ {
		if n == 1 || n%(1+(most-1)/16) == 0 {
			ticks = append(ticks, plot.Tick{Value: float64(n), Label: strconv.Itoa(n)})
		}
	}
	p.X.Tick.Marker = ticks

	linear := plotter.NewFunction(func(workers float64) float64 { return workers })
	linear.Dashes = plotutil.Dashes(1)
	p.Add(plotter.NewGrid(), linear)
	p.Legend.Add("linear", linear)
	for i, name := range names {
		line, points, err := plotter.NewLinePoints(curves[name])
		if err != nil {
			return err
		}
		line.Color, line.Width = plotutil.DarkColors[i%len(plotutil.DarkColors)], vg.Points(1.5)
		points.Color, points.Shape, points.Radius = line.Color, plotutil.Shape(i), vg.Points(3.5)
		p.Add(line, points)
		p.Legend.Add(name, line, points)
	}
	p.X.Max = 1.02 * float64(most)
	p.Y.Min, p.Y.Max = 0, 1.1*max(p.Y.Max, float64(most))
	return p.Save(7*vg.Inch, 5*vg.Inch, file)
}
