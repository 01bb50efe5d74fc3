package work

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/bench/internal/plain"
	"github.com/shoal-ecs/shoal/examples/flocking"
	"github.com/shoal-ecs/shoal/examples/schelling"
	"github.com/shoal-ecs/shoal/examples/sir"
	"github.com/shoal-ecs/shoal/examples/sugarscape"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/runner"
)

// Metrics are a model's measures of its state, by name.
type Metrics = map[string]float64

// A Simulation is one run of a model, set up. It belongs to one goroutine.
type Simulation struct {
	Run     func(ticks int) error
	Metrics func() Metrics
}

// A Model is an example and its twin in plain Go. It is a plain value.
type Model struct {
	Name string
	// Ticks is the length of a whole run, and HugeTicks of what is timed at the size huge.
	Ticks, HugeTicks int
	Shoal            func(size string, seed uint64, workers int) (Simulation, error)
	Plain            func(size string, seed uint64) (Simulation, error)
	// slack is the share by which the twins' metrics may differ: in one run at
	// the size huge, and summed over several seeds at another.
	slack, hugeSlack float64
	// settling is how many ticks pass before chance lets the twins agree, if more than a few.
	settling int
}

// Models returns the examples that have a twin. The plain wolfsheep, schelling
// and sugarscape wake their agents one at a time, so they agree only statistically.
func Models() []Model {
	return []Model{
		twins(wolfsheep.Model, plainWolfsheep, Model{HugeTicks: 20, slack: 0.15, hugeSlack: 0.02}),
		twins(flocking.Model, plainFlocking, Model{HugeTicks: 5, slack: 1e-4, hugeSlack: 1e-6}),
		twins(schelling.Model, plainSchelling, Model{HugeTicks: 20, slack: 0.02, hugeSlack: 0.02}),
		twins(sugarscape.Model, plainSugarscape, Model{HugeTicks: 10, slack: 0.02, hugeSlack: 0.005}),
		twins(sir.Model, plainSIR, Model{Ticks: 100, HugeTicks: 100, settling: 60, slack: 0.05, hugeSlack: 0.01}),
	}
}

// Agree returns an error unless the example's metrics are close to its twin's.
func (m Model) Agree(size string, got, want Metrics) error {
	slack := m.slack
	if size == "huge" {
		slack = m.hugeSlack
	}
	for name, v := range want {
		if !(math.Abs(got[name]-v) <= slack*v) {
			return fmt.Errorf("%s: Shoal has %v and plain Go %v, which is more than %v%% apart", name, got[name], v, 100*slack)
		}
	}
	return nil
}

func twins[P any](example runner.Model[P], twin func(P, uint64) (plain.Model, error), m Model) Model {
	m.Name, m.Ticks = example.Name, cmp.Or(m.Ticks, example.Ticks)
	m.Shoal = func(size string, seed uint64, workers int) (Simulation, error) {
		p := example.Sizes[size]
		w, s, err := start(example, p, seed, workers)
		return Simulation{ticks(s), func() Metrics { return example.Metrics(w, p) }}, err
	}
	m.Plain = func(size string, seed uint64) (Simulation, error) {
		model, err := twin(example.Sizes[size], seed)
		return Simulation{repeat(model.Tick), model.Metrics}, err
	}
	return m
}

func start[P any](example runner.Model[P], p P, seed uint64, workers int) (*shoal.World, *shoal.Schedule, error) {
	w := shoal.NewWorld(shoal.Seed(seed))
	s := shoal.NewSchedule(w, shoal.Workers(workers))
	example.Define(w, s, p)
	return w, s, example.Populate(w, p)
}

func newPCG(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func plainWolfsheep(p wolfsheep.Params, seed uint64) (plain.Model, error) {
	return plain.NewMeadow(newPCG(seed), int32(p.Width), p.Sheep, p.Wolves, int16(p.Regrowth), p.SheepBirth, p.WolfBirth), nil
}

func plainSchelling(p schelling.Params, seed uint64) (plain.Model, error) {
	return plain.NewTown(newPCG(seed), p.Width, p.Agents, p.Radius, p.Threshold), nil
}

// plainFlocking starts from the example's own birds, so that only rounding sets the two apart.
func plainFlocking(p flocking.Params, seed uint64) (plain.Model, error) {
	w, _, err := start(flocking.Model, p, seed, 1)
	bird, birds := shoal.NewComponent[flocking.Bird](w), make([]plain.Bird, 0, p.Birds)
	for chunk := range w.Query(bird).Chunks() {
		for _, b := range bird.In(chunk) {
			birds = append(birds, plain.Bird{X: b.At.X, Y: b.At.Y, VX: b.Velocity.X, VY: b.Velocity.Y})
		}
	}
	return plain.NewSky(birds, p.Width, p.Sight), err
}

// plainSugarscape starts from the example's own land and agents.
func plainSugarscape(p sugarscape.Params, seed uint64) (plain.Model, error) {
	w, _, err := start(sugarscape.Model, p, seed, 1)
	cell, traits, wealth := shoal.NewComponent[shoal.Cell](w), shoal.NewComponent[sugarscape.Traits](w), shoal.NewComponent[sugarscape.Wealth](w)
	foragers := make([]plain.Forager, 0, p.Agents)
	for e := range w.Query(cell).Entities() {
		at, own := cell.Ref(e), traits.Ref(e)
		foragers = append(foragers, plain.Forager{
			X: int32(at.X), Y: int32(at.Y), Sight: own.Sight, Metabolism: own.Metabolism, Wealth: float64(*wealth.Ref(e)),
		})
	}
	return plain.NewScape(newPCG(seed), p.Width, sugarscape.NewLand(w, p).Capacity.Cells(), foragers), err
}

// plainSIR starts from the example's own network and cases. Its lists lie side by side, as the example's do.
func plainSIR(p sir.Params, seed uint64) (plain.Model, error) {
	w, _, err := start(sir.Model, p, seed, 1)
	stage, contacts := shoal.NewComponent[sir.Health](w), sir.Contacts(w)
	neighbours, health, all := make([][]int32, w.Len()+1), make([]uint8, w.Len()+1), make([]int32, 0, 2*contacts.Len())
	for e := range w.Query(stage).Entities() {
		first := len(all)
		for _, other := range contacts.Neighbours(e) {
			all = append(all, int32(other.Entity.Index()))
		}
		neighbours[e.Index()], health[e.Index()] = all[first:], uint8(*stage.Ref(e))
	}
	return plain.NewEpidemic(newPCG(seed), neighbours, health, p.Transmission, p.Recovery), err
}
