package sir

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/network"
	"github.com/shoal-ecs/shoal/runner"
)

// Params are the model's parameters.
type Params struct {
	Nodes        int     `param:"nodes" start:"true" min:"1" max:"100000000" help:"nodes of the random graph"`
	Degree       float64 `param:"degree" start:"true" min:"0" max:"100000" help:"mean number of neighbours in the random graph"`
	Edges        string  `param:"edges" start:"true" file:"true" help:"an undirected edge list, which replaces the random graph"`
	Infected     int     `param:"infected" start:"true" min:"0" max:"100000000" help:"nodes that start infected"`
	Transmission float64 `param:"transmission" min:"0" max:"1" help:"chance in a tick of infecting each susceptible neighbour"`
	Recovery     float64 `param:"recovery" min:"0" max:"1" help:"chance in a tick of recovering"`
	Rewire       float64 `param:"rewire" min:"0" max:"1" help:"chance in a tick that a susceptible node swaps an infected neighbour for a stranger"`
}

func sized(nodes int) Params {
	return Params{Nodes: nodes, Degree: 10, Infected: 10, Transmission: 0.05, Recovery: 0.2}
}

// Model describes the model to the runner.
var Model = runner.Model[Params]{
	Name: "sir", About: "an epidemic spreads over a network of contacts",
	Ticks: shoal.Forever, Defaults: sized(100_000),
	Sizes:  map[string]Params{"small": sized(1000), "large": sized(100_000), "huge": sized(1_000_000)},
	Define: define, Memory: memory, Populate: populate, Metrics: metrics, Draw: draw,
}

// memory is a little under the measured bytes for each node and link.
func memory(p Params) (defined, populated, running int64) {
	if p.Edges != "" {
		return 0, 0, 0 // the reader has its own limit
	}
	need := int64(p.Nodes) * (48 + int64(8*min(p.Degree, float64(p.Nodes))))
	return 0, need, need
}

// graph returns the number of nodes and the edges between them, of which none is a loop.
func graph(p Params, rng *shoal.Rand) (int, []network.Edge, error) {
	if p.Edges == "" {
		edges, err := network.ErdosRenyi(rng, p.Nodes, p.Degree)
		return p.Nodes, edges, err
	}
	list, err := network.ReadFile(p.Edges)
	return len(list.Names), slices.DeleteFunc(list.Edges, func(e network.Edge) bool { return e.From == e.To }), err
}

func populate(w *shoal.World, p Params) error {
	rng := w.Rand("populate")
	n, edges, err := graph(p, &rng)
	if err != nil {
		return err
	}
	if p.Infected > n {
		return fmt.Errorf("%d of %d nodes cannot start infected; set infected to at most %[2]d", p.Infected, n)
	}
	stages, nodes := make([]Health, n), make([]shoal.Entity, n)
	for i := range p.Infected {
		stages[i] = Infected
	}
	rng.Shuffle(n, func(i, j int) { stages[i], stages[j] = stages[j], stages[i] })
	shoal.NewComponent[Health](w).SpawnAll(w, stages, nodes)
	return Contacts(w).LinkAll(nodes, edges, nil)
}

func metrics(w *shoal.World, _ Params) map[string]float64 {
	var count [Recovered + 1]float64
	health := shoal.NewComponent[Health](w)
	for c := range w.Query(health).Chunks() {
		for _, stage := range health.In(c) {
			count[stage]++
		}
	}
	return map[string]float64{
		"susceptible": count[Susceptible], "infected": count[Infected], "recovered": count[Recovered], "links": float64(Contacts(w).Len()),
	}
}

// draw gives each node a cell of a square, since a random graph has no shape to show.
func draw(w *shoal.World, _ Params, c *runner.Canvas) {
	colours := [...]color.RGBA{Susceptible: {0, 114, 178, 255}, Infected: {255, 120, 0, 255}, Recovered: {200, 200, 200, 255}}
	health, side, at := shoal.NewComponent[Health](w), int(math.Ceil(math.Sqrt(float64(max(w.Len(), 1))))), 0
	c.View(0, 0, float64(side), float64(side))
	for chunk := range w.Query(health).Chunks() {
		for i, stage := range health.In(chunk) {
			c.Owner(chunk.Entities()[i])
			c.Rect(float64(at%side), float64(at/side), 1, 1, colours[stage])
			at++
		}
	}
}
