package network_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/network"
)

func TestLinkAllGivesWhatSingleLinksGive(t *testing.T) {
	bothWays(t, func(t *testing.T, directed bool) {
		together, singly, rng := shoal.NewWorld(), shoal.NewWorld(), NewRNG(1, 0)
		g, reference, nodes := newGraph(together, directed), newGraph(singly, directed), spawn(together, 2500)
		require.Equal(t, nodes, spawn(singly, len(nodes)))
		rng.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
		for range 3 { // later rounds find some nodes with lists, and some without
			edges := make([]network.Edge, 3000)
			for i := range edges {
				// Low numbers are the likeliest, which makes hubs, loops and repeats.
				edges[i] = network.Edge{From: rng.Int32N(1 << rng.IntN(12)), To: rng.Int32N(1 << rng.IntN(12))}
				reference.Link(nodes[edges[i].From], nodes[edges[i].To], i)
			}
			require.NoError(t, g.LinkAll(nodes, edges, func(i int) int { return i }))
			require.Equal(t, DigestOf(t, singly), DigestOf(t, together))
		}
	})
}
