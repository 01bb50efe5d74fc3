package shoal_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shoal-ecs/shoal"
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
