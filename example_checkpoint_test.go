package shoal_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/shoal-ecs/shoal"
)

func ExampleWorld_Save() {
	type Age int
	define := func(w *shoal.World) shoal.Component[Age] {
		shoal.NameType[Age](w, "age") // optional: the file outlives a renaming
		return shoal.NewComponent[Age](w)
	}

	w := shoal.NewWorld()
	e := define(w).Spawn(w, 7)
	var file bytes.Buffer
	if err := w.Save(&file); err != nil {
		log.Fatal(err)
	}

	fresh := shoal.NewWorld()
	ages := define(fresh)
	if err := fresh.Load(&file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(*ages.Ref(e), fresh.Spawn() == w.Spawn())
	// Output: 7 true
}

func ExampleWorld_Restore() {
	w := shoal.NewWorld()
	s := shoal.NewSchedule(w)
	s.Add("breed", func(sys *shoal.System) {
		sys.Once(func(t *shoal.Task) error {
			t.Spawn()
			return nil
		})
	})

	start, err := w.Clone()
	if err != nil {
		log.Fatal(err)
	}
	for _, ticks := range []int{5, 2} {
		if err := s.Run(context.Background(), ticks); err != nil {
			log.Fatal(err)
		}
		fmt.Println(w.Len(), "entities at tick", w.Tick())
		if err := w.Restore(start); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// 5 entities at tick 5
	// 2 entities at tick 2
}
