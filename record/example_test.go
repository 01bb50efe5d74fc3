package record_test

import (
	"context"
	"errors"
	"fmt"
	"io"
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

func ExampleParquet() {
	ctx, file := context.Background(), io.Discard
	w := shoal.NewWorld()
	s := shoal.NewSchedule(w)
	position, energy := shoal.NewComponent[Position](w), shoal.NewComponent[Energy](w)
	position.Spawn(w, Position{X: 1, Y: 2})

	rows := record.NewParquet(file, w.Query(position, shoal.Optional(energy)))
	for range 10 {
		if err := errors.Join(s.Run(ctx, 1), rows.Write()); err != nil {
			log.Fatal(err)
		}
	}
	if err := rows.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("left out:", rows.Omitted())
	// Output: left out: []
}
