package shoal_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/shoal-ecs/shoal"
)

// An input for tick 2 arrives after 5 ticks, and counts as if it had been on time.
func ExampleWorld_Restore_lateInput() {
	type Score int

	ctx, w := context.Background(), shoal.NewWorld()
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

	clones := map[uint64]*shoal.World{}
	runTo := func(tick uint64) (err error) {
		for err == nil && w.Tick() < tick {
			if clones[w.Tick()], err = w.Clone(); err == nil {
				err = s.Run(ctx, 1)
			}
		}
		return err
	}
	receive := func(tick uint64, input int) error {
		inputs[tick] = append(inputs[tick], input)
		now := w.Tick()
		if tick >= now {
			return nil
		}
		if err := w.Restore(clones[tick]); err != nil {
			return err
		}
		return runTo(now)
	}

	err := errors.Join(runTo(5), receive(2, 3))
	fmt.Println(err, w.Tick(), *scores.Ref())
	// Output: <nil> 5 12
}
