package shoal_test

import (
	"fmt"
	"log"

	"github.com/shoal-ecs/shoal"
)

func ExampleWorld_Reseed() {
	w := shoal.NewWorld(shoal.Seed(1))
	burntIn, err := w.Clone()
	if err != nil {
		log.Fatal(err)
	}
	var draws []uint64
	for _, seed := range []uint64{2, 3, 2} {
		if err := w.Restore(burntIn); err != nil {
			log.Fatal(err)
		}
		if err := w.Reseed(seed); err != nil {
			log.Fatal(err)
		}
		rng := w.Rand("weather")
		draws = append(draws, rng.Uint64())
	}
	fmt.Println(draws[0] == draws[1], draws[0] == draws[2])
	// Output: false true
}
