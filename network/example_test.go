package network_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/graph/path"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/network"
)

func Example() {
	type Opinion float64

	w := shoal.NewWorld(shoal.Seed(1))
	opinions, friends := shoal.NewComponent[Opinion](w), network.NewUndirected[struct{}](w, "friends")
	rng, people := w.Rand("set-up"), make([]shoal.Entity, 1000)
	for i := range people {
		people[i] = opinions.Spawn(w, Opinion(rng.Float64()))
	}
	edges, err := network.WattsStrogatz(&rng, len(people), 6, 0.1)
	if err != nil {
		log.Fatal(err)
	}
	if err := friends.LinkAll(people, edges, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(friends.Len(), "friendships")

	s := shoal.NewSchedule(w)
	s.Add("fall out", func(sys *shoal.System) {
		own, others := shoal.Read[Opinion](sys), shoal.Lookup[Opinion](sys)
		known, change := friends.Read(sys), friends.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			mine := own.In(t)
			for i, e := range t.Entities() {
				for _, friend := range known.Neighbours(e) {
					if *others.Ref(friend.Entity) > mine[i]+0.5 {
						change.Unlink(t, e, friend.Entity) // at the next barrier
					}
				}
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(friends.Len(), "are left")
	// Output:
	// 3000 friendships
	// 2171 are left
}

func ExampleReadFile() {
	list, err := network.ReadFile("testdata/roads.csv")
	if err != nil {
		log.Fatal(err)
	}
	w := shoal.NewWorld()
	roads, homes := network.NewUndirected[float64](w, "roads"), make([]shoal.Entity, len(list.Names))
	for i := range homes {
		homes[i] = w.Spawn()
	}
	if err := roads.LinkAll(homes, list.Edges, func(i int) float64 { return list.Weights[i] }); err != nil {
		log.Fatal(err)
	}

	view := roads.Undirected(homes, func(length float64) float64 { return length })
	paths := path.DijkstraFrom(view.Node(0), view)
	fmt.Println(list.Names[0], "to", list.Names[3], "is", paths.WeightTo(3))
	// Output: Ann to Di is 3.75
}
