package shoal_test

import (
	"context"
	"fmt"
	"log"
	"reflect"

	"github.com/shoal-ecs/shoal"
)

func ExampleRelation() {
	type ChildOf struct{}

	w := shoal.NewWorld()
	childOf := shoal.NewRelation[ChildOf](w, shoal.Cascade)
	tree, branch, leaf := w.Spawn(), w.Spawn(), w.Spawn()
	childOf.Set(w, branch, tree)
	childOf.Set(w, leaf, branch)

	parent, _ := childOf.Target(leaf)
	fmt.Println(parent == branch)
	for child := range childOf.Sources(tree) {
		fmt.Println(child == branch)
	}
	w.Despawn(tree)
	fmt.Println(w.Len(), "left")
	// Output:
	// true
	// true
	// 0 left
}

func ExampleComponent_OnRemove() {
	type Purse int
	type Loot int

	w := shoal.NewWorld()
	purses, loot := shoal.NewComponent[Purse](w), shoal.NewComponent[Loot](w)
	purses.OnRemove("drop", func(_ shoal.Entity, old Purse) { loot.Spawn(w, Loot(old)) })
	loot.OnAdd("announce", func(_ shoal.Entity, coins Loot) { fmt.Println(coins, "coins dropped") })

	w.Despawn(purses.Spawn(w, 12))
	// Output: 12 coins dropped
}

func ExampleChanged() {
	type Price int

	w := shoal.NewWorld()
	prices := shoal.NewComponent[Price](w)
	prices.Spawn(w, 3)
	tea := prices.Spawn(w, 5)

	s := shoal.NewSchedule(w)
	s.Add("report", func(sys *shoal.System) {
		price := shoal.Read[Price](sys)
		sys.Where(shoal.Changed(price))
		sys.Once(func(t *shoal.Task) error {
			for chunk := range t.Chunks() {
				fmt.Println("tick", t.Tick(), price.In(chunk))
			}
			if t.Tick() == 1 {
				prices.Set(t, tea, 6)
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 4); err != nil {
		log.Fatal(err)
	}
	// Output:
	// tick 0 [3 5]
	// tick 2 [6]
}

func ExampleWorld_Copy() {
	type Genome string

	w := shoal.NewWorld()
	genomes := shoal.NewComponent[Genome](w)
	twin := w.Copy(genomes.Spawn(w, "GATTACA"))
	fmt.Println(genomes.Get(twin))
	// Output: GATTACA true
}

func ExampleDynamic() {
	type Position struct{ X, Y float64 }

	w := shoal.NewWorld()
	e := shoal.NewComponent[Position](w).Spawn(w, Position{1, 2})
	shoal.NewDynamic(w, reflect.TypeFor[string]()).Set(w, e, reflect.ValueOf("a label"))

	for _, c := range w.Components(e) {
		v, _ := c.Get(e)
		fmt.Println(c.Type().Name(), v)
	}
	// Unordered output:
	// Position {1 2}
	// string a label
}

func ExampleWorld_Shrink() {
	type Cargo [100]float64

	w := shoal.NewWorld()
	shoal.NewComponent[Cargo](w).SpawnAll(w, make([]Cargo, 10_000), nil)
	w.Query().DespawnAll(w)

	fmt.Println(w.Stats().Bytes>>20, "MiB")
	if err := w.Shrink(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Stats().Bytes>>20, "MiB")
	// Output:
	// 12 MiB
	// 0 MiB
}

func ExampleWorld_Stats() {
	w := shoal.NewWorld()
	prey := w.Spawn()
	w.Despawn(prey)
	w.Despawn(prey)

	stats := w.Stats()
	fmt.Println(stats.Entities, "entities,", stats.Applied, "changes applied,", stats.Skipped, "skipped")
	// Output: 0 entities, 2 changes applied, 1 skipped
}

func ExampleSchedule_Plan() {
	type Position struct{ X, Y float64 }
	idle := func(*shoal.Task) error { return nil }

	s := shoal.NewSchedule(shoal.NewWorld())
	s.Add("move", func(sys *shoal.System) {
		shoal.Write[Position](sys)
		sys.Each(idle)
	})
	s.Add("draw", func(sys *shoal.System) {
		shoal.Read[Position](sys)
		sys.Once(idle)
	})
	fmt.Print(s.Plan())
	// Output:
	// "move" (parallel over entities)
	// "draw" (one task)
	//     waits for "move", which writes shoal_test.Position
	// -- barrier --
}
