package network

import (
	"fmt"
	"math"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/portable"
)

// maxGenerated bounds the nodes and the edges of a generator.
const maxGenerated = 1 << 30

func checkSize(nodes int, edges float64) error {
	if nodes < 0 || nodes > maxGenerated || edges > maxGenerated {
		return fmt.Errorf("network: a graph of %d nodes and %.0f edges; give from 0 to %d of each", nodes, edges, maxGenerated)
	}
	return nil
}

// ErdosRenyi returns an undirected graph in which each pair of nodes has an edge with the same
// probability, so that a node has degree neighbours on average.
func ErdosRenyi(rng *shoal.Rand, nodes int, degree float64) ([]Edge, error) {
	others := float64(max(nodes-1, 0))
	if !(degree >= 0 && degree <= others) {
		return nil, fmt.Errorf("network: a mean degree of %v among %d nodes; give from 0 to %.0f", degree, nodes, others)
	}
	expected := float64(float64(nodes) * degree / 2)
	if err := checkSize(nodes, expected); err != nil || degree == 0 {
		return nil, err
	}
	edges := make([]Edge, 0, int(expected)+4*int(math.Sqrt(expected)))
	// The number of pairs between one edge and the next is geometric, so one draw skips them all.
	perPair, n := portable.Log(1-degree/others), int64(nodes)
	for from, to := int64(1), int64(-1); ; {
		gap := portable.Log(1-rng.Float64()) / perPair
		if !(gap >= 0 && gap < float64(n*n)) {
			return edges, nil
		}
		for to += 1 + int64(gap); to >= from && from < n; from++ {
			to -= from
		}
		if from == n {
			return edges, nil
		}
		edges = append(edges, Edge{int32(from), int32(to)})
	}
}

// WattsStrogatz returns an undirected small-world graph. It puts the nodes in a ring and joins each
// to its degree nearest nodes, where degree must be even. Then each edge, with the probability
// rewire, moves its far end to a random node, without making a loop or a second edge between two
// nodes.
func WattsStrogatz(rng *shoal.Rand, nodes, degree int, rewire float64) ([]Edge, error) {
	switch {
	case degree < 0 || degree%2 != 0 || degree >= max(nodes, 1):
		return nil, fmt.Errorf("network: a ring of %d nodes with degree %d; give an even degree below the number of nodes", nodes, degree)
	case !(rewire >= 0 && rewire <= 1):
		return nil, fmt.Errorf("network: rewiring with probability %v; give from 0 to 1", rewire)
	}
	half := degree / 2
	if err := checkSize(nodes, float64(nodes)*float64(half)); err != nil {
		return nil, err
	}
	edges := make([]Edge, nodes*half)
	for i := range edges {
		edges[i] = Edge{int32(i / half), int32((i/half + i%half + 1) % nodes)}
	}
	// An edge of the ring is found by its place, so only those that moved need a set.
	moved, gained := map[Edge]bool{}, make([]int, nodes)
	leads := func(from, to int) bool {
		step := (to - from + nodes) % nodes
		return step <= half && int(edges[from*half+step-1].To) == to || moved[Edge{int32(from), int32(to)}]
	}
	for i := range edges {
		from := int(edges[i].From)
		if rng.Float64() >= rewire || degree+gained[from] == nodes-1 {
			continue
		}
		to := from
		for to == from || leads(from, to) || leads(to, from) {
			to = rng.IntN(nodes)
		}
		gained[edges[i].To]--
		gained[to]++
		edges[i].To = int32(to)
		moved[edges[i]] = true
	}
	return edges, nil
}

// BarabasiAlbert returns an undirected graph that grew by preferential attachment. The first
// links+1 nodes are all joined. Each later node is joined to as many different earlier nodes as
// links says, drawn in proportion to their degrees.
func BarabasiAlbert(rng *shoal.Rand, nodes, links int) ([]Edge, error) {
	if links < 1 || links >= nodes {
		return nil, fmt.Errorf("network: %d links for each of %d nodes; give at least 1, and fewer than the nodes", links, nodes)
	}
	total := float64(links) * float64(2*int64(nodes)-int64(links)-1) / 2
	if err := checkSize(nodes, total); err != nil {
		return nil, err
	}
	edges := make([]Edge, 0, int(total))
	for from := range int32(links + 1) {
		for to := range from {
			edges = append(edges, Edge{from, to})
		}
	}
	chosenBy := make([]int32, nodes)
	for from := int32(links + 1); int(from) < nodes; from++ {
		// A random end of a random edge is a node in proportion to its degree.
		for earlier := len(edges); len(edges) < earlier+links; {
			e := edges[rng.IntN(earlier)]
			if to := [...]int32{e.From, e.To}[rng.IntN(2)]; chosenBy[to] != from {
				chosenBy[to], edges = from, append(edges, Edge{from, to})
			}
		}
	}
	return edges, nil
}
