package shoal_test

import (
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
