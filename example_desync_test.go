package shoal_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/shoal-ecs/shoal"
)

func ExampleDiff() {
	type Health int

	w := shoal.NewWorld()
	health := shoal.NewComponent[Health](w)
	knight, orc := health.Spawn(w, 10), health.Spawn(w, 3)
	sent, err := w.Clone() // what the clients have
	if err != nil {
		log.Fatal(err)
	}

	health.Set(w, knight, 8)
	w.Despawn(orc)

	found, err := shoal.Diff(sent, w)
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range found {
		switch {
		case d.Kind == "entity" && !d.InB:
			fmt.Println("despawn", d.Entity)
		case d.Kind == "component" && d.InB:
			v, _ := shoal.NewDynamic(w, d.Type).Get(d.Entity)
			fmt.Println("set", d.Entity, d.Type.Name(), v)
		}
	}
	// Output:
	// set E-00000001:00001 Health 8
	// despawn E-00000002:00001
}

func ExampleVerifyReplay() {
	type Cargo []int

	build := func(workers int) (*shoal.Schedule, error) {
		w := shoal.NewWorld()
		ship := shoal.NewComponent[Cargo](w).Spawn(w, Cargo{0})
		w.Copy(ship) // the mistake: both ships have one slice
		s := shoal.NewSchedule(w, shoal.Workers(workers))
		s.Add("load", func(sys *shoal.System) {
			cargo := shoal.Write[Cargo](sys)
			sys.Each(func(t *shoal.Task) error {
				cargo.In(t)[0][0]++
				return nil
			})
		})
		return s, nil
	}
	fmt.Println(shoal.Verify(context.Background(), build, 10))

	err := shoal.VerifyReplay(context.Background(), build, 10)
	if d, ok := errors.AsType[*shoal.Divergence](err); ok {
		fmt.Println(d.What, "of", d.Entity)
	}
	// Output:
	// <nil>
	// the component shoal_test.Cargo of E-00000002:00001
}

func ExampleWriteSome() {
	type Purse int

	w := shoal.NewWorld()
	shoal.NewComponent[Purse](w).SpawnAll(w, []Purse{20, 500, 70}, nil)
	s := shoal.NewSchedule(w)
	s.Add("report", func(sys *shoal.System) {
		purses := shoal.Read[Purse](sys)
		sys.Where(shoal.Changed(purses))
		sys.Each(func(t *shoal.Task) error {
			fmt.Println("tick", t.Tick(), purses.In(t))
			return nil
		})
	})
	s.Add("loot", func(sys *shoal.System) {
		purses := shoal.WriteSome[Purse](sys)
		sys.Each(func(t *shoal.Task) error {
			for i, coins := range purses.In(t) {
				if coins > 100 {
					purses.In(t)[i] = 100
					purses.Mark(t, i)
				}
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 3); err != nil {
		log.Fatal(err)
	}
	// Output:
	// tick 0 [20 500 70]
	// tick 1 [100]
}

func ExampleRemoved() {
	type Torch struct{}

	w := shoal.NewWorld()
	torches, s := shoal.NewComponent[Torch](w), shoal.NewSchedule(w)
	s.Add("lights out", func(sys *shoal.System) {
		gone := shoal.Removed[Torch](sys)
		sys.Once(func(*shoal.Task) error {
			for _, e := range gone.Entities() {
				fmt.Println(e, "is dark; alive:", w.Alive(e))
			}
			return nil
		})
	})
	torches.Remove(w, torches.Spawn(w, Torch{}))
	w.Despawn(torches.Spawn(w, Torch{}))
	if err := s.Run(context.Background(), 2); err != nil {
		log.Fatal(err)
	}
	// Output:
	// E-00000001:00001 is dark; alive: true
	// E-00000002:00001 is dark; alive: false
}
