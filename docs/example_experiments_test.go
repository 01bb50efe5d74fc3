package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/runner"
)

func Example_sweep() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "sweep")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	s := runner.Sweep{
		Out: dir, Seed: 1, Replicates: 5, Version: "meadow 1",
		Set: []string{"size=small"}, Vary: []string{"regrowth=10:30:10"},
	}
	if err := s.Run(ctx, wolfsheep.Model); err != nil {
		log.Fatal(err)
	}

	world, schedule, err := wolfsheep.Model.New(wolfsheep.Model.Sizes["small"], 7, 0)
	if err == nil {
		err = schedule.Run(ctx, 10)
	}
	if err != nil {
		log.Fatal(err)
	}
	runs, err := os.ReadFile(filepath.Join(dir, "runs.csv"))
	fmt.Println(strings.Count(string(runs), ",ok,"), "runs; a world at tick", world.Tick(), err)
	// Output: 15 runs; a world at tick 10 <nil>
}
