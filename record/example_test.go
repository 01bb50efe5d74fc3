package record_test

import (
	"context"
	"log"
	"os"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/record"
)

func ExampleCSV() {
	w := shoal.NewWorld()
	s := shoal.NewSchedule(w)
	s.Add("spawn", func(sys *shoal.System) {
		sys.Once(func(t *shoal.Task) error { t.Spawn(); return nil })
	})

	rows := record.NewCSV(os.Stdout)
	for {
		if err := rows.Write(w.Tick(), map[string]float64{"entities": float64(w.Len())}); err != nil {
			log.Fatal(err)
		}
		if w.Tick() == 2 || s.Stopped() {
			break
		}
		if err := s.Run(context.Background(), 1); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// tick,entities
	// 0,0
	// 1,1
	// 2,2
}
