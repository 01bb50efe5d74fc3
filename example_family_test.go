package shoal_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shoal-ecs/shoal"
)

func ExampleEachLevel() {
	type ChildOf struct{}
	type Offset int
	type Place int
	type Joint struct {
		Offset
		Place
	}

	w := shoal.NewWorld()
	childOf, joints := shoal.NewRelation[ChildOf](w, shoal.Cascade), shoal.NewBundle[Joint](w)
	hand, arm, body := joints.Spawn(w, Joint{Offset: 1}), joints.Spawn(w, Joint{Offset: 20}), joints.Spawn(w, Joint{Offset: 300})
	childOf.Set(w, hand, arm)
	childOf.Set(w, arm, body)

	s := shoal.NewSchedule(w)
	s.Add("place", func(sys *shoal.System) {
		offset, place := shoal.Read[Offset](sys), shoal.Write[Place](sys)
		shoal.EachLevel(sys, childOf, place, func(t *shoal.Task, parents []*Place) error {
			offsets, places := offset.In(t), place.In(t)
			for i, parent := range parents {
				if places[i] = Place(offsets[i]); parent != nil {
					places[i] += *parent
				}
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(*shoal.NewComponent[Place](w).Ref(hand))
	// Output: 321
}
