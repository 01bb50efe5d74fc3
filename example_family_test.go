package shoal_test

import (
	"context"
	"fmt"
	"log"
	"slices"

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

func ExampleRelation_To() {
	type MemberOf struct{}

	w := shoal.NewWorld()
	memberOf, health := shoal.NewRelation[MemberOf](w, shoal.Unlink), shoal.NewComponent[Health](w)
	red, blue := w.Spawn(), w.Spawn()
	for _, team := range []shoal.Entity{red, red, blue} {
		memberOf.Set(w, health.Spawn(w, 10), team)
	}
	health.Spawn(w, 10)

	fmt.Println(w.Query(health, memberOf).Count(), "in a team")
	fmt.Println(w.Query(health, memberOf.To(red)).Count(), "in red")
	fmt.Println(w.Query(health, shoal.Without(memberOf)).Count(), "in none")
	// Output:
	// 3 in a team
	// 2 in red
	// 1 in none
}

func ExampleRelation_OnChange() {
	type HeldBy struct{}
	type Coins int

	w := shoal.NewWorld()
	heldBy, coins := shoal.NewRelation[HeldBy](w, shoal.Unlink), shoal.NewComponent[Coins](w)
	ann, bob, purse := w.Spawn(), w.Spawn(), coins.Spawn(w, 12)
	w.SetName(ann, "Ann")
	w.SetName(bob, "Bob")
	heldBy.OnChange("log", func(_, from, to shoal.Entity) { fmt.Printf("%q to %q\n", w.Name(from), w.Name(to)) })
	coins.OnRemove("mourn", func(e shoal.Entity, lost Coins) {
		holder, _ := heldBy.LastTarget(e)
		fmt.Println(w.Name(holder), "lost", lost)
	})

	heldBy.Set(w, purse, ann)
	heldBy.Set(w, purse, bob)
	w.Despawn(purse)
	// Output:
	// "" to "Ann"
	// "Ann" to "Bob"
	// Bob lost 12
	// "Bob" to ""
}

func ExampleRelation_CopyTree() {
	type PartOf struct{}

	w := shoal.NewWorld()
	partOf := shoal.NewRelation[PartOf](w, shoal.Cascade)
	tank, turret, gun := w.Spawn(), w.Spawn(), w.Spawn()
	partOf.Set(w, turret, tank)
	partOf.Set(w, gun, turret)

	second := partOf.CopyTree(w, tank)
	fmt.Println(w.Len(), "entities")
	w.Despawn(second)
	fmt.Println(w.Len(), "entities")
	// Output:
	// 6 entities
	// 3 entities
}

func ExampleSchedule_Repeat() {
	say := func(word string) func(*shoal.System) {
		return func(sys *shoal.System) {
			sys.Exclusive(func(*shoal.World) error {
				fmt.Print(word, " ")
				return nil
			})
		}
	}
	s := shoal.NewSchedule(shoal.NewWorld())
	s.Add("steer", say("steer"))
	s.Repeat(3, func() {
		s.Add("move", say("move"))
		s.Add("collide", say("collide"))
	})
	s.Add("draw", say("draw"))
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	// Output: steer move collide move collide move collide draw
}

func ExampleScratch() {
	type Samples [5]int

	w := shoal.NewWorld()
	shoal.NewComponent[Samples](w).Spawn(w, Samples{9, 2, 7, 1, 4})
	s := shoal.NewSchedule(w)
	s.Add("median", func(sys *shoal.System) {
		samples := shoal.Read[Samples](sys)
		sys.Each(func(t *shoal.Task) error {
			sorted := shoal.Scratch[int](t, 5)
			for _, own := range samples.In(t) {
				copy(sorted, own[:])
				slices.Sort(sorted)
				fmt.Println(sorted[2])
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	// Output: 4
}
