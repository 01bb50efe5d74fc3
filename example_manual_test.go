package shoal_test

import (
	"context"
	"fmt"
	"log"
	"reflect"

	"github.com/shoal-ecs/shoal"
)

// The examples share these types.
type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Frozen   struct{}
	Health   int
	Mover    struct {
		Position
		Velocity
	}
)

func ExampleWorld_Alive() {
	w := shoal.NewWorld()
	old := w.Spawn()
	w.Despawn(old)
	young := w.Spawn() // takes the same slot
	fmt.Println(old, w.Alive(old), young, w.Alive(young))
	// Output: E-00000001:00001 false E-00000001:00002 true
}

func ExampleQuery() {
	type Position struct{ X, Y float64 }
	type Velocity struct{ X, Y float64 }
	type Frozen struct{} // a tag
	type Mover struct {  // a bundle
		Position
		Velocity
	}

	w := shoal.NewWorld()
	pos, vel := shoal.NewComponent[Position](w), shoal.NewComponent[Velocity](w)
	frozen, movers := shoal.NewComponent[Frozen](w), shoal.NewBundle[Mover](w)
	a := movers.Spawn(w, Mover{Velocity: Velocity{X: 1}})
	b := movers.Spawn(w, Mover{Velocity: Velocity{X: 1}})
	frozen.Set(w, b, Frozen{})

	moving := w.Query(movers, shoal.Without(frozen))
	for c := range moving.Chunks() {
		p, v := pos.In(c), vel.In(c)
		for i := range p {
			p[i].X += v[i].X
		}
	}
	fmt.Println(pos.Ref(a).X, pos.Ref(b).X)
	// Output: 1 0
}

func ExampleWorld_Lock() {
	w := shoal.NewWorld()
	old := w.Spawn()

	unlock := w.Lock()
	w.Despawn(old)
	young := w.Spawn()
	fmt.Println(w.Alive(old), w.Alive(young))
	unlock()
	fmt.Println(w.Alive(old), w.Alive(young))
	// Output:
	// true false
	// false true
}

func ExampleSchedule_Barrier() {
	type Egg struct{}

	w := shoal.NewWorld()
	eggs, s := shoal.NewComponent[Egg](w), shoal.NewSchedule(w)
	s.Add("lay", func(sys *shoal.System) {
		sys.Once(func(t *shoal.Task) error {
			eggs.Spawn(t, Egg{})
			return nil
		})
	})
	s.Barrier() // without it, "find" would first see the egg in tick 1
	s.Add("find", func(sys *shoal.System) {
		sys.Where(eggs)
		sys.Each(func(t *shoal.Task) error {
			fmt.Println(len(t.Entities()), "egg in tick", t.Tick())
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	// Output: 1 egg in tick 0
}

func ExampleWorld_Between() {
	w := shoal.NewWorld()
	s := shoal.NewSchedule(w)
	s.Add("wait for a player", func(sys *shoal.System) {
		sys.When(func() bool { return w.Len() > 0 })
		sys.Once(func(*shoal.Task) error { return shoal.ErrStop })
	})

	ctx, done := context.Background(), make(chan error)
	go func() { done <- s.Run(ctx, shoal.Forever) }()

	err := w.Between(ctx, func() error {
		w.SetName(w.Spawn(), "player")
		return nil
	})
	fmt.Println(err, <-done, w.Len())
	// Output: <nil> <nil> 1
}

func ExampleGrid() {
	w := shoal.NewWorld()
	ring := shoal.Lattice{Width: 5, Height: 1, Wrap: true}
	heat := shoal.NewGrid[float64](w, "heat", ring)
	heat.Cells()[2] = 8

	s := shoal.NewSchedule(w)
	s.Add("spread", func(sys *shoal.System) {
		old := heat.Read(sys)
		heat.Update(sys, func(_ *shoal.Task, first int, cells []float64) error {
			for i := range cells {
				for n := range ring.VonNeumann(ring.Cell(first+i), 1) {
					cells[i] += (old.At(n) - old.Cells()[first+i]) / 4
				}
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(heat.Cells())
	// Output: [0 2 4 2 0]
}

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
