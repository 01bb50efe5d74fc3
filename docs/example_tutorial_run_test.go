package main

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/shoal-ecs/shoal"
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
