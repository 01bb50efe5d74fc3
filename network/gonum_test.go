package network_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func ids(nodes graph.Nodes) (all []int64) {
	for nodes.Next() {
		all = append(all, nodes.Node().ID())
	}
	return all
}

func TestAViewAgreesWithGonumsOwnGraph(t *testing.T) {
	const shown = 30
	bothWays(t, func(t *testing.T, directed bool) {
		w, rng := shoal.NewWorld(), NewRNG(1, 0)
		g, nodes, weight := newGraph(w, directed), spawn(w, shown+5), func(v int) float64 { return float64(v) }
		var view graph.Weighted
		var want interface {
			graph.Weighted
			graph.WeightedBuilder
		}
		if directed {
			view, want = g.Directed(nodes[:shown], weight), simple.NewWeightedDirectedGraph(0, math.Inf(1))
		} else {
			view, want = g.Undirected(nodes[:shown], weight), simple.NewWeightedUndirectedGraph(0, math.Inf(1))
		}
		for i := range shown {
			want.AddNode(simple.Node(i))
		}
		for v := range 80 {
			if from, to := rng.IntN(len(nodes)), rng.IntN(len(nodes)); from != to && g.Link(nodes[from], nodes[to], v) && max(from, to) < shown {
				want.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(from), T: simple.Node(to), W: float64(v)})
			}
		}
		backwards, isDirected := view.(graph.Directed)
		require.Equal(t, directed, isDirected)
		assert.ElementsMatch(t, ids(want.Nodes()), ids(view.Nodes()))
		paths, wantPaths := path.DijkstraAllPaths(view), path.DijkstraAllPaths(want)
		for from := int64(-1); from <= shown; from++ {
			assert.ElementsMatch(t, ids(want.From(from)), ids(view.From(from)))
			if other, ok := want.(graph.Directed); ok {
				assert.ElementsMatch(t, ids(other.To(from)), ids(backwards.To(from)))
			}
			for to := range int64(shown) {
				require.Equal(t, want.HasEdgeBetween(from, to), view.HasEdgeBetween(from, to))
				require.Equal(t, want.Edge(from, to) == nil, view.Edge(from, to) == nil)
				require.Equal(t, wantPaths.Weight(from, to), paths.Weight(from, to))
			}
		}
	})
}
