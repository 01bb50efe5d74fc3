package terrain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/terrain"
)

// An evacuation through a floor plan, one of whose two doors jams.
func Example() {
	const floor, wall, door, furniture = 0, 1, 2, 3
	shape, plan, err := terrain.ReadFile("testdata/floor.csv")
	if err != nil {
		log.Fatal(err)
	}

	w := shoal.NewWorld()
	people, exits := shoal.NewComponent[shoal.Cell](w), terrain.NewDistances(w, "exits", shape)
	for i, kind := range plan {
		switch c := shape.Cell(i); kind {
		case floor:
			people.Spawn(w, c)
		case door:
			exits.SetGoal(c, true)
		case furniture:
			exits.SetCost(c, 5)
		case wall:
			exits.SetCost(c, terrain.Wall)
		default:
			log.Fatalf("the plan has %v at %v", kind, c)
		}
	}

	standing, steps := shoal.NewOccupants(w, "standing", shape), shoal.NewClaims[shoal.Cell](w, "steps")
	s := shoal.NewSchedule(w)
	s.Add("jam", func(sys *shoal.System) {
		ground := exits.Write(sys)
		sys.Once(func(t *shoal.Task) error {
			if t.Tick() == 5 {
				ground.SetCost(t, shoal.Cell{X: 0, Y: 2}, terrain.Wall)
			}
			return nil
		})
	})
	s.Add("stand", func(sys *shoal.System) {
		cells, crowd := shoal.Read[shoal.Cell](sys), standing.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				crowd.Put(t, e, cells.In(t)[i])
			}
			return nil
		})
	})
	s.Add("choose", func(sys *shoal.System) {
		cells, way, crowd, claims := shoal.Read[shoal.Cell](sys), exits.Read(sys), standing.Read(sys), steps.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				for next := range way.Downhill(cells.In(t)[i]) {
					if len(crowd.At(next)) == 0 {
						claims.Ask(t, e, next)
						break
					}
				}
			}
			return nil
		})
	})
	s.Add("walk", func(sys *shoal.System) {
		cells, way, claims := shoal.Write[shoal.Cell](sys), exits.Read(sys), steps.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				if next, won := claims.Won(e); won && way.At(next) == 0 {
					t.Despawn(e) // through the door
				} else if won {
					cells.In(t)[i] = next
				}
			}
			return nil
		})
	})

	fmt.Println(w.Len(), "people inside")
	for w.Len() > 0 && w.Tick() < 1000 { // somebody may be shut in
		if err := s.Run(context.Background(), 1); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(w.Len(), "left after", w.Tick(), "ticks")
	// Output:
	// 48 people inside
	// 0 left after 89 ticks
}
