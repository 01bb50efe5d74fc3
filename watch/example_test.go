package watch_test

import (
	"context"
	"fmt"
	"image/color"
	"log"
	"strings"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/flocking"
	"github.com/shoal-ecs/shoal/runner"
	"github.com/shoal-ecs/shoal/watch"
)

func ExampleViewer() {
	model := flocking.Model
	runner.Main(model, watch.Viewer())
}

func ExampleServe() {
	w := shoal.NewWorld()
	s := shoal.NewSchedule(w)
	places := shoal.NewComponent[shoal.Vec](w)
	places.Spawn(w, shoal.Vec{X: 50, Y: 50})
	ctx, stop := context.WithCancel(context.Background())

	draw := func(c *runner.Canvas) {
		c.View(0, 0, 100, 100)
		for chunk := range w.Query(places).Chunks() {
			for i, at := range places.In(chunk) {
				c.Owner(chunk.Entities()[i])
				c.Dot(at.X, at.Y, color.White)
			}
		}
	}
	ready := func(url string) {
		fmt.Println("on this machine alone:", strings.HasPrefix(url, "http://127.0.0.1:"))
		stop()
	}
	err := watch.Serve(ctx, w, s, watch.Options{Name: "walkers", Draw: draw, Ready: ready})
	if err != nil {
		log.Fatal(err)
	}
	// Output: on this machine alone: true
}
