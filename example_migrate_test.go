package shoal_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/shoal-ecs/shoal"
)

// olderFile returns what an earlier model saved: one entity with a value, and any grids.
func olderFile[T any](name string, value T, grids ...string) (*bytes.Buffer, shoal.Entity) {
	w, file := shoal.NewWorld(), new(bytes.Buffer)
	shoal.NameType[T](w, name)
	e := shoal.NewComponent[T](w).Spawn(w, value)
	for _, grid := range grids {
		shoal.NewGrid[float64](w, grid, shoal.Lattice{Width: 4, Height: 4})
	}
	if err := w.Save(file); err != nil {
		log.Fatal(err)
	}
	return file, e
}

func ExampleMatchFields() {
	file, e := olderFile("animal", struct{ Age int16 }{7}, "scent")

	type Animal struct {
		Age    int64   // was an int16
		Energy float64 // is new
	}
	w := shoal.NewWorld()
	animals := shoal.NewComponent[Animal](w)
	shoal.NameType[Animal](w, "animal")
	shoal.MatchFields(w, Animal{Energy: 10})
	shoal.Discard(w, "grid scent")
	if err := w.Load(file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(*animals.Ref(e))
	// Output: {7 10}
}

func ExampleConvert() {
	file, e := olderFile("weight", int32(2500))

	type Grams int32
	type Mass struct{ Kilograms float64 }
	w := shoal.NewWorld()
	masses := shoal.NewComponent[Mass](w)
	shoal.NameType[Grams](w, "weight") // its name in the file
	shoal.Convert(w, func(g Grams) (Mass, error) { return Mass{float64(g) / 1000}, nil })
	if err := w.Load(file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(*masses.Ref(e))
	// Output: {2.5}
}
