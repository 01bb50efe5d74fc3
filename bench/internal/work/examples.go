package work

import (
	"fmt"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/flocking"
	"github.com/shoal-ecs/shoal/examples/schelling"
	"github.com/shoal-ecs/shoal/examples/sir"
	"github.com/shoal-ecs/shoal/examples/sugarscape"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/runner"
)

// Open sets the example up, for a caller that runs the schedule itself.
func (m Model) Open(size string, workers int) (*shoal.World, *shoal.Schedule, error) {
	switch m.Name {
	case wolfsheep.Model.Name:
		return open(wolfsheep.Model, size, workers)
	case flocking.Model.Name:
		return open(flocking.Model, size, workers)
	case schelling.Model.Name:
		return open(schelling.Model, size, workers)
	case sugarscape.Model.Name:
		return open(sugarscape.Model, size, workers)
	case sir.Model.Name:
		return open(sir.Model, size, workers)
	}
	return nil, nil, fmt.Errorf("no example is called %q", m.Name)
}

func open[P any](example runner.Model[P], size string, workers int) (*shoal.World, *shoal.Schedule, error) {
	p, ok := example.Sizes[size]
	if !ok {
		return nil, nil, fmt.Errorf("there is no size %q; give small, large or huge", size)
	}
	return start(example, p, 1, workers)
}
