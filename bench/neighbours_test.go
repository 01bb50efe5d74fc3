package bench

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

// BenchmarkNeighbourShapes puts n points and searches from each, at one density.
// The time per point should be about the same at both sizes.
func BenchmarkNeighbourShapes(b *testing.B) {
	line := func(step shoal.Vec) func(i, n int) shoal.Vec {
		return func(i, _ int) shoal.Vec { return step.Scale(float64(i)) }
	}
	square := func(i, n int) shoal.Vec {
		side := int(math.Sqrt(float64(n)))
		return shoal.Vec{X: float64(i % side), Y: float64(i / side)}.Scale(0.9)
	}
	plane, room := shoal.Box{Size: shoal.Vec{X: 1e9, Y: 1e9}}, shoal.Box{Size: shoal.Vec{X: 1e9, Y: 1e9, Z: 1e9}, Wrap: true}
	for _, c := range []struct {
		name  string
		box   shoal.Box
		place func(i, n int) shoal.Vec
	}{
		{"square", plane, square},
		{"outside", shoal.Box{Size: shoal.Vec{X: 10, Y: 10}}, square},
		{"2D/x", plane, line(shoal.Vec{X: 0.4})},
		{"2D/y", plane, line(shoal.Vec{Y: 0.4})},
		{"2D/diagonal", plane, line(shoal.Vec{X: 0.3, Y: 0.3})},
		{"3D/x", room, line(shoal.Vec{X: 0.4})},
		{"3D/y", room, line(shoal.Vec{Y: 0.4})},
		{"3D/z", room, line(shoal.Vec{Z: 0.4})},
		{"3D/diagonal", room, line(shoal.Vec{X: 0.25, Y: 0.25, Z: 0.25})},
	} {
		for _, n := range []int{20_000, 200_000} {
			b.Run(fmt.Sprintf("%s/n=%d", c.name, n), func(b *testing.B) { searchFromEach(b, c.box, n, c.place) })
		}
	}
}

func searchFromEach(b *testing.B, box shoal.Box, n int, place func(i, n int) shoal.Vec) {
	w := shoal.NewWorld()
	space, s := shoal.NewNeighbours[struct{}](w, "space", box, 1), shoal.NewSchedule(w, shoal.Workers(1))
	each := func(sys *shoal.System, visit func(*shoal.Task, shoal.Vec)) {
		sys.Range(func() int { return n }, func(t *shoal.Task, from, to int) error {
			for i := from; i < to; i++ {
				visit(t, place(i, n))
			}
			return nil
		})
	}
	s.Add("put", func(sys *shoal.System) {
		points := space.Write(sys)
		each(sys, func(t *shoal.Task, at shoal.Vec) { points.Put(t, shoal.Entity{}, at, struct{}{}) })
	})
	found := 0
	s.Add("search", func(sys *shoal.System) {
		points := space.Read(sys)
		each(sys, func(t *shoal.Task, at shoal.Vec) { found += len(points.Near(t, shoal.Entity{}, at)) })
	})
	require.NoError(b, s.Run(b.Context(), 1))
	require.InEpsilon(b, 5*n, found, 0.01, "each point finds itself and four others")
	for b.Loop() {
		require.NoError(b, s.Run(b.Context(), 1))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(n), "ns/point")
}
