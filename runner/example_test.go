package runner_test

import (
	"context"
	"os"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

func ExampleRun() {
	type Params struct {
		Rate int `param:"rate" min:"0" max:"100" help:"spawns in a tick"`
	}
	fountain := runner.Model[Params]{
		Name: "fountain", About: "entities appear", Ticks: 10, Defaults: Params{Rate: 3},
		Define: func(_ *shoal.World, s *shoal.Schedule, p Params) {
			s.Add("spawn", func(sys *shoal.System) {
				sys.Once(func(t *shoal.Task) error {
					for range p.Rate {
						t.Spawn()
					}
					return nil
				})
			})
		},
	}

	// A program's main function would call runner.Main(fountain).
	runner.Run(context.Background(), []string{"fountain", "list"}, os.Stdout, os.Stderr, fountain)
	// Output:
	// fountain: entities appear (10 ticks)
	//
	//   parameter  default  values                        meaning
	//   rate       3        a whole number from 0 to 100  spawns in a tick
}
