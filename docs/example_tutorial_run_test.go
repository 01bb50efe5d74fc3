package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
	"github.com/shoal-ecs/shoal/watch"
)

func Example() {
	p := Params{Side: 50, Bugs: 100, Meal: 2}
	w := shoal.NewWorld(shoal.Seed(1))
	s := shoal.NewSchedule(w)
	define(w, s, p)
	if err := populate(w, p); err != nil {
		log.Fatal(err)
	}
	if err := s.Run(context.Background(), 100); err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Len(), "bugs")
	// Output: 4003 bugs
}

func TestPondIsReproducible(t *testing.T) {
	p := Params{Side: 50, Bugs: 1000, Meal: 2}
	build := func(workers int) (*shoal.Schedule, error) {
		w := shoal.NewWorld(shoal.Seed(1))
		s := shoal.NewSchedule(w, shoal.Workers(workers), shoal.Check())
		define(w, s, p)
		return s, populate(w, p)
	}
	if err := shoal.Verify(t.Context(), build, 30); err != nil {
		t.Fatal(err)
	}
}

// This is the body of main once the pond has a viewer.
func Example_watch() {
	model.Draw = draw
	runner.Main(model, watch.Viewer())
}

func TestPondSweepHasARunForEachMealAndReplicate(t *testing.T) {
	out, stderr := filepath.Join(t.TempDir(), "meals"), &strings.Builder{}
	args := []string{"pond", "sweep", "-out", out, "-vary", "meal=1:3:0.5", "-replicates", "10", "-ticks", "2"}
	require.Zero(t, runner.Run(t.Context(), args, io.Discard, stderr, model), stderr)
	runs, err := os.ReadFile(filepath.Join(out, "runs.csv"))
	require.NoError(t, err)
	assert.Equal(t, 50, strings.Count(string(runs), ",ok,"))
}
