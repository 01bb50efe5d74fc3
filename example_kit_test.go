package shoal_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/shoal-ecs/shoal"
)

func ExampleGrid_UpdateRows() {
	w := shoal.NewWorld()
	heat, s := shoal.NewGrid[float64](w, "heat", shoal.Lattice{Width: 4, Height: 3}), shoal.NewSchedule(w)
	heat.Cells()[1] = 8

	s.Add("spread", func(sys *shoal.System) {
		old := heat.Read(sys)
		heat.UpdateRows(sys, func(_ *shoal.Task, y int, row []float64) error {
			if y == 0 || y == heat.Height-1 {
				return nil // the walls keep their heat
			}
			above, here, below := old.Row(y-1), old.Row(y), old.Row(y+1)
			for x := 1; x < len(row)-1; x++ {
				row[x] = (above[x] + here[x-1] + here[x+1] + below[x]) / 4
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(heat.Cells())
	// Output: [0 8 0 0 0 2 0 0 0 0 0 0]
}

func ExampleOccupants() {
	w := shoal.NewWorld()
	for _, c := range []shoal.Cell{{X: 1}, {X: 2}, {X: 1}} {
		shoal.NewComponent[shoal.Cell](w).Spawn(w, c)
	}
	rooms := shoal.NewOccupants(w, "rooms", shoal.Lattice{Width: 3, Height: 3})

	s := shoal.NewSchedule(w)
	s.Add("check in", func(sys *shoal.System) {
		cell, lists := shoal.Read[shoal.Cell](sys), rooms.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				lists.Put(t, e, cell.In(t)[i])
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rooms.At(shoal.Cell{X: 1}))
	// Output: [E-00000001:00001 E-00000003:00001]
}

func ExampleMessages() {
	type Coins int

	w := shoal.NewWorld()
	purses, gifts := shoal.NewComponent[Coins](w), shoal.NewMessages[Coins](w, "gifts")
	king := purses.Spawn(w, 0)
	for range 1000 {
		purses.Spawn(w, 10)
	}

	s := shoal.NewSchedule(w)
	s.Add("give", func(sys *shoal.System) {
		purse, post := shoal.Write[Coins](sys), gifts.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			coins := purse.In(t)
			for i := range coins {
				post.Send(t, king, coins[i]/2)
				coins[i] -= coins[i] / 2
			}
			return nil
		})
	})
	s.Add("receive", func(sys *shoal.System) {
		purse, post := shoal.Write[Coins](sys), gifts.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				for gift := range post.For(e) {
					purse.In(t)[i] += gift
				}
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(*purses.Ref(king))
	// Output: 5000
}

func ExampleTotals() {
	type Health int

	w := shoal.NewWorld()
	lives, s := shoal.NewComponent[Health](w), shoal.NewSchedule(w)
	dragon := lives.Spawn(w, 100)
	for range 10 {
		shoal.NewComponent[shoal.Entity](w).Spawn(w, dragon)
	}

	damage := shoal.NewTotals(w, "damage", 0, func(a, b Health) Health { return a + b })
	s.Add("attack", func(sys *shoal.System) {
		target, blows := shoal.Read[shoal.Entity](sys), damage.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			for _, victim := range target.In(t) {
				blows.Send(t, victim, 3)
			}
			return nil
		})
	})
	s.Add("suffer", func(sys *shoal.System) {
		health, taken := shoal.Write[Health](sys), damage.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			left := health.In(t)
			for i, e := range t.Entities() {
				left[i] -= taken.For(e)
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(*lives.Ref(dragon))
	// Output: 70
}

func ExampleReduction() {
	w := shoal.NewWorld()
	summary, histogram := shoal.NewSummary(w, "summary"), shoal.NewHistogram(w, "histogram", 0, 1200, 3)
	round := shoal.NewCollection[int](w, "round numbers")
	odd := shoal.NewReduction(w, "odd", 0, func(a, b int) int { return a + b })

	s := shoal.NewSchedule(w)
	s.Add("measure", func(sys *shoal.System) {
		numbers, bins, list, count := summary.Write(sys), histogram.Write(sys), round.Write(sys), odd.Write(sys)
		sys.Range(func() int { return 1000 }, func(t *shoal.Task, from, to int) error {
			for i := from; i < to; i++ {
				numbers.In(t).Add(float64(i))
				bins.In(t).Add(float64(i))
				*count.In(t) += i % 2
				if part := list.In(t); i%250 == 0 {
					*part = append(*part, i)
				}
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Value().Mean(), histogram.Value().Bins, round.Value(), odd.Value())
	// Output: 499.5 [400 400 200] [0 250 500 750] 500
}

func ExampleClaimsWriter_Retry() {
	type Seat int

	w := shoal.NewWorld()
	guests := []shoal.Entity{w.Spawn(), w.Spawn(), w.Spawn(), w.Spawn()}
	seated, seats := shoal.NewComponent[Seat](w), shoal.NewClaims[Seat](w, "seats")

	s := shoal.NewSchedule(w)
	s.Add("ask", func(sys *shoal.System) {
		claims := seats.Write(sys)
		sys.Once(func(t *shoal.Task) error {
			for _, e := range guests {
				claims.Ask(t, e, 1) // all want the best seat
			}
			return nil
		})
		claims.Retry(2, func(_ shoal.Entity, lost Seat, _ shoal.Rand) (Seat, bool) { return lost + 1, true })
	})
	s.Add("sit", func(sys *shoal.System) {
		claims := seats.Read(sys)
		sys.Once(func(t *shoal.Task) error {
			for _, e := range guests {
				if seat, won := claims.Won(e); won {
					seated.Set(t, e, seat)
				}
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(seated.Count(), "of", len(guests), "seated")
	// Output: 3 of 4 seated
}

func ExampleSystem_When() {
	type Water int

	w := shoal.NewWorld()
	tank, s := shoal.NewResource[Water](w), shoal.NewSchedule(w)
	s.Add("rain", func(sys *shoal.System) {
		water := tank.Write(sys)
		sys.Every(10)
		sys.Once(func(*shoal.Task) error {
			*water++
			return nil
		})
	})
	s.Add("overflow", func(sys *shoal.System) {
		water := tank.Read(sys)
		sys.When(func() bool { return *water == 3 })
		sys.Once(func(*shoal.Task) error { return shoal.ErrStop })
	})
	if err := s.Run(context.Background(), shoal.Forever); err != nil {
		log.Fatal(err)
	}
	fmt.Println("stopped:", s.Stopped(), "after", w.Tick(), "ticks")
	// Output: stopped: true after 21 ticks
}

// threeOnATorus returns a schedule that puts three points, of which only the outer two are apart.
func threeOnATorus() (*shoal.World, *shoal.Schedule, shoal.Neighbours[struct{}]) {
	w := shoal.NewWorld()
	for _, x := range []float64{97, 1, 3} {
		shoal.NewComponent[shoal.Vec](w).Spawn(w, shoal.Vec{X: x})
	}
	torus := shoal.Box{Size: shoal.Vec{X: 100, Y: 100}, Wrap: true}
	space := shoal.NewNeighbours[struct{}](w, "space", torus, 5)

	s := shoal.NewSchedule(w)
	s.Add("put", func(sys *shoal.System) {
		pos, points := shoal.Read[shoal.Vec](sys), space.Write(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				points.Put(t, e, pos.In(t)[i], struct{}{})
			}
			return nil
		})
	})
	return w, s, space
}

func ExampleNeighboursReader_Near() {
	_, s, space := threeOnATorus()
	s.Add("search", func(sys *shoal.System) {
		points := space.Read(sys)
		sys.Once(func(t *shoal.Task) error {
			for _, n := range points.Near(t, shoal.Entity{}, shoal.Vec{X: 95}) {
				fmt.Println(n.Entity, "at", n.Offset.X)
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	// Output: E-00000001:00001 at 2
}

func ExampleSurvey_EachPoint() {
	type Company int
	w, s, space := threeOnATorus()
	for _, e := range slices.Collect(w.Query().Entities()) {
		shoal.NewComponent[Company](w).Set(w, e, 0)
	}

	crowding := shoal.NewSurvey[Company](w, "crowding", space)
	s.Add("count", func(sys *shoal.System) {
		crowding.EachPoint(sys, func(_ *shoal.Task, p *shoal.SurveyPoint[Company, struct{}], others []shoal.Neighbour[struct{}]) {
			p.Result = Company(len(others))
		})
	})
	s.Add("collect", func(sys *shoal.System) {
		company, counts := shoal.Write[Company](sys), crowding.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				company.In(t)[i], _ = counts.For(e)
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	for c := range w.Query().Chunks() {
		fmt.Println(shoal.NewComponent[Company](w).In(c))
	}
	// Output: [1 2 1]
}

func ExampleSurvey_EachPair() {
	w, s, space := threeOnATorus()
	springs := shoal.NewSurvey[shoal.Vec](w, "springs", space)
	s.Add("pull", func(sys *shoal.System) {
		const skin = 0.5
		springs.EachPair(sys, skin, func(_ *shoal.Task, a, b *shoal.SurveyPoint[shoal.Vec, struct{}], offset shoal.Vec, _ float64) {
			a.Result, b.Result = a.Result.Add(offset), b.Result.Sub(offset)
		}, shoal.Vec.Add)
	})
	s.Add("print", func(sys *shoal.System) {
		pos, pulls := shoal.Read[shoal.Vec](sys), springs.Read(sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				pull, _ := pulls.For(e)
				fmt.Println(pos.In(t)[i].X, "is pulled by", pull.X)
			}
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 97 is pulled by 4
	// 1 is pulled by -2
	// 3 is pulled by -2
}
