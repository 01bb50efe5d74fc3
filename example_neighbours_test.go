package shoal_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/shoal-ecs/shoal"
)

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
