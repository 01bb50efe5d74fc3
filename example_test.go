package shoal_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shoal-ecs/shoal"
)

func Example() {
	type Position struct{ X, Y float64 }

	w := shoal.NewWorld(shoal.Seed(42))
	walkers := shoal.NewComponent[Position](w)
	for range 10_000 {
		walkers.Spawn(w, Position{})
	}

	s := shoal.NewSchedule(w)
	s.Add("walk", func(sys *shoal.System) {
		pos := shoal.Write[Position](sys)    // the query and the access set
		sys.Each(func(t *shoal.Task) error { // per chunk, in parallel
			p := pos.In(t)
			for i, e := range t.Entities() {
				rng := t.Rand(e, 0)
				if p[i].X += rng.Float64() - 0.5; p[i].X > 3 {
					t.Despawn(e) // applies when the tick ends
				}
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 100); err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Len(), "walkers left, on any number of cores")
	// Output: 7218 walkers left, on any number of cores
}
