package network_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/network"
)

func stream() *shoal.Rand { return new(shoal.NewWorld().Rand("test")) }

// degreesOf returns a function that requires a graph without loops or repeats, and gives its degrees.
func degreesOf(t *testing.T, nodes int) func([]network.Edge, error) []int {
	return func(edges []network.Edge, err error) []int {
		require.NoError(t, err)
		degrees, seen := make([]int, nodes), map[network.Edge]bool{}
		for _, e := range edges {
			pair := network.Edge{From: min(e.From, e.To), To: max(e.From, e.To)}
			if seen[pair] || e.From == e.To {
				t.Fatalf("%v is a loop or a repeat", e)
			}
			seen[pair] = true
			degrees[e.From]++
			degrees[e.To]++
		}
		return degrees
	}
}

func share(degrees []int, k int) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(degrees), func(d int) bool { return d != k }))) / float64(len(degrees))
}

const many = 20_000

func TestErdosRenyiHasPoissonDegrees(t *testing.T) {
	degrees, want := degreesOf(t, many)(network.ErdosRenyi(stream(), many, 3)), math.Exp(-3)
	for k := range 9 {
		assert.InDelta(t, want, share(degrees, k), 0.012, "degree %d", k)
		want *= 3 / float64(k+1)
	}
	assert.Equal(t, []int{4, 4, 4, 4, 4}, degreesOf(t, 5)(network.ErdosRenyi(stream(), 5, 4)))
	assert.Equal(t, []int{0}, degreesOf(t, 1)(network.ErdosRenyi(stream(), 1, 0)))
	assert.Equal(t, []int{0, 0}, degreesOf(t, 2)(network.ErdosRenyi(stream(), 2, 1e-300)))
}

func TestWattsStrogatzMovesItsShareOfTheRing(t *testing.T) {
	for _, rewire := range []float64{0, 0.2, 1} {
		edges, err := network.WattsStrogatz(stream(), many, 4, rewire)
		assert.GreaterOrEqual(t, slices.Min(degreesOf(t, many)(edges, err)), 2)
		require.Len(t, edges, 2*many)
		moved := slices.DeleteFunc(edges, func(e network.Edge) bool { return (e.To-e.From+many)%many <= 2 })
		assert.InDelta(t, rewire, float64(len(moved))/(2*many), 0.01)
	}
	for nodes := 5; nodes < 12; nodes++ { // with few places to move to, or none
		degreesOf(t, nodes)(network.WattsStrogatz(stream(), nodes, (nodes-1)&^1, 1))
	}
}

func TestBarabasiAlbertHasItsPowerLaw(t *testing.T) {
	const links = 2
	degrees := degreesOf(t, many)(network.BarabasiAlbert(stream(), many, links))
	for k := links; k < 10; k++ {
		assert.InDelta(t, 2*links*(links+1)/float64(k*(k+1)*(k+2)), share(degrees, k), 0.012, "degree %d", k)
	}
	assert.Equal(t, links, slices.Min(degrees))
}

func TestImpossibleGraphsAreRefused(t *testing.T) {
	refusal := func(_ []network.Edge, err error) error { return err }
	for want, err := range map[string]error{
		"mean degree of 10 among 10": refusal(network.ErdosRenyi(stream(), 10, 10)),
		"mean degree of NaN":         refusal(network.ErdosRenyi(stream(), 10, math.NaN())),
		"5000000000 edges":           refusal(network.ErdosRenyi(stream(), 1e9, 10)),
		"an even degree":             refusal(network.WattsStrogatz(stream(), 10, 3, 0)),
		"probability 2":              refusal(network.WattsStrogatz(stream(), 10, 2, 2)),
		"fewer than the nodes":       refusal(network.BarabasiAlbert(stream(), 3, 3)),
	} {
		assert.ErrorContains(t, err, want)
	}
}
