// Package runner gives a model a command line: parameters, progress and output.
package runner

import "github.com/shoal-ecs/shoal"

// Model describes a simulation whose parameters are the fields of the struct P.
// A field's tags say how the command line sets it:
//
//	Width int `param:"width" min:"1" max:"10000" help:"cells from east to west"`
//
// A Model is not changed by the runner, and is safe to share.
type Model[P any] struct {
	// Name and About are what the command line calls the model, and says of it.
	Name, About string
	// Ticks is the default length of a run.
	Ticks int
	// Defaults are the parameters that nobody sets.
	Defaults P
	// Sizes are named sets of parameters, which -set size=NAME starts from.
	Sizes map[string]P
	// Define registers the types on a world, and adds the systems to its schedule.
	Define func(w *shoal.World, s *shoal.Schedule, p P)
	// Populate creates the starting state of a world that Define has seen.
	Populate func(w *shoal.World, p P) error
	// Metrics measures a world between ticks, and changes nothing in it.
	Metrics func(w *shoal.World, p P) map[string]float64
}
