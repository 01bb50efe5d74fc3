package shoal_test

import (
	"bytes"
	"context"
	"errors"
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

// An input for tick 2 arrives after 5 ticks, and counts as if it had been on time.
func ExampleWorld_Restore_lateInput() {
	type Score int

	ctx, w := context.Background(), shoal.NewWorld(shoal.ReuseSlices())
	scores, s := shoal.NewResource[Score](w), shoal.NewSchedule(w)
	inputs := map[uint64][]int{} // outside the world, so that a rollback keeps them
	s.Add("play", func(sys *shoal.System) {
		score := scores.Write(sys)
		sys.Once(func(t *shoal.Task) error {
			*score *= 2
			for _, input := range inputs[t.Tick()] {
				*score += Score(input)
			}
			return nil
		})
	})

	var ring [8]*shoal.World // the world before each of the latest ticks
	for i := range ring {
		ring[i] = shoal.NewWorld(shoal.ReuseSlices())
	}
	sums := map[uint64]uint64{} // to compare with the peers', once a tick's input is complete
	runTo := func(tick uint64) (err error) {
		for err == nil && w.Tick() < tick {
			if err = ring[w.Tick()%8].Restore(w); err == nil {
				err = s.Run(ctx, 1)
			}
			if err == nil {
				sums[w.Tick()], err = w.Checksum()
			}
		}
		return err
	}
	receive := func(tick uint64, input int) error {
		now := w.Tick()
		if tick+8 < now {
			return fmt.Errorf("the input for tick %d came too late", tick)
		}
		if inputs[tick] = append(inputs[tick], input); tick >= now {
			return nil
		}
		if err := w.Restore(ring[tick%8]); err != nil {
			return err
		}
		return runTo(now)
	}

	err := errors.Join(runTo(5), receive(2, 3))
	fmt.Println(err, w.Tick(), *scores.Ref())
	// Output: <nil> 5 12
}
