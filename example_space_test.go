package shoal_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/shoal-ecs/shoal"
)

func ExampleNeighboursReader_Nearest() {
	_, s, space := threeOnATorus()
	s.Add("look round", func(sys *shoal.System) {
		points := space.Read(sys)
		sys.Once(func(t *shoal.Task) error {
			for _, n := range points.Nearest(t, shoal.Entity{}, shoal.Vec{X: 95}, 2) {
				fmt.Println("one is at", n.Offset.X)
			}
			fmt.Println(len(points.Within(t, shoal.Entity{}, shoal.Vec{X: 95}, 1.5)), "are within 1.5")
			return nil
		})
	})
	if err := s.Run(context.Background(), 1); err != nil {
		log.Fatal(err)
	}
	// Output:
	// one is at 2
	// one is at 6
	// 0 are within 1.5
}

func ExampleAxisLattice() {
	w := shoal.NewWorld()
	cylinder := shoal.AxisLattice{Width: 8, Height: 4, Wrap: shoal.WrapX}
	heat := shoal.NewAxisGrid[float64](w, "heat", cylinder)
	fmt.Println(slices.Collect(heat.VonNeumann(shoal.Cell{}, 1)))
	// Output: [{7 0} {1 0} {0 1}]
}

func ExampleAxisBox() {
	w := shoal.NewWorld()
	channel := shoal.AxisBox{Size: shoal.Vec{X: 100, Y: 20, Z: 20}, Wrap: shoal.WrapX | shoal.WrapZ}
	space := shoal.NewAxisNeighbours[struct{}](w, "space", channel, 5)
	shoal.NewSurvey[int](w, "crowding", space)
	fmt.Println(channel.Offset(shoal.Vec{X: 1, Y: 1}, shoal.Vec{X: 99, Y: 19}))
	// Output: {-2 18 0}
}
