package network

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"

	"github.com/shoal-ecs/shoal"
)

// Undirected returns a view of an undirected graph for gonum's algorithms. It has the given nodes,
// whose IDs are their indices in the slice, and the edges among them. An edge weighs what weight
// returns for its value, or 1 if weight is nil.
//
// The view gives nodes in the order of the slice, and neighbours in the graph's order. Many of
// gonum's algorithms range over maps all the same, so sort what they return before it reaches a
// result. The view copies no edges, and may be used wherever [Graph.Neighbours] may.
func (g Graph[V]) Undirected(nodes []shoal.Entity, weight func(V) float64) graph.WeightedUndirected {
	return undirectedView[V]{g.view(false, nodes, weight)}
}

// Directed returns a view of a directed graph for gonum's algorithms. The rules of
// [Graph.Undirected] apply.
func (g Graph[V]) Directed(nodes []shoal.Entity, weight func(V) float64) graph.WeightedDirected {
	return directedView[V]{g.view(true, nodes, weight)}
}

// A view is immutable.
type view[V any] struct {
	graph  Graph[V]
	nodes  []shoal.Entity
	ids    map[shoal.Entity]id
	weight func(V) float64
}

// gonum tells the two kinds of graph apart by their methods.
type (
	undirectedView[V any] struct{ *view[V] }
	directedView[V any]   struct{ *view[V] }
)

func (g Graph[V]) view(directed bool, nodes []shoal.Entity, weight func(V) float64) *view[V] {
	if g.state.Directed != directed {
		panic(fmt.Sprintf("network: the %v is %s; ask for the view of that name", g.part, manner(g.state.Directed)))
	}
	if weight == nil {
		weight = func(V) float64 { return 1 }
	}
	v := &view[V]{g, append([]shoal.Entity(nil), nodes...), make(map[shoal.Entity]id, len(nodes)), weight}
	for i, e := range nodes {
		if v.ids[e] = id(i); len(v.ids) != i+1 {
			panic(fmt.Sprintf("network: a view of the %v has %v twice; give each node once", g.part, e))
		}
	}
	return v
}

// id and weightedEdge stand in for those of gonum's package simple, which would bring its matrices.
type id int64

func (i id) ID() int64 { return int64(i) }

type weightedEdge struct {
	from, to id
	weight   float64
}

func (e weightedEdge) From() graph.Node         { return e.from }
func (e weightedEdge) To() graph.Node           { return e.to }
func (e weightedEdge) Weight() float64          { return e.weight }
func (e weightedEdge) ReversedEdge() graph.Edge { return weightedEdge{e.to, e.from, e.weight} }

// entity returns the zero handle, which has no edges, for an ID that is not the view's.
func (v *view[V]) entity(i int64) shoal.Entity {
	if v.Node(i) == nil {
		return shoal.Entity{}
	}
	return v.nodes[i]
}

func (v *view[V]) Node(i int64) graph.Node {
	if i < 0 || i >= int64(len(v.nodes)) {
		return nil
	}
	return id(i)
}

func (v *view[V]) Nodes() graph.Nodes {
	return iterator.NewImplicitNodes(0, len(v.nodes), func(i int) graph.Node { return id(i) })
}

func (v *view[V]) among(neighbours []Neighbour[V]) graph.Nodes {
	nodes := make([]graph.Node, 0, len(neighbours))
	for _, n := range neighbours {
		if i, ok := v.ids[n.Entity]; ok {
			nodes = append(nodes, i)
		}
	}
	return iterator.NewOrderedNodes(nodes)
}

func (v *view[V]) From(i int64) graph.Nodes { return v.among(v.graph.Neighbours(v.entity(i))) }

func (v *view[V]) WeightedEdge(from, to int64) graph.WeightedEdge {
	if value, ok := v.graph.Value(v.entity(from), v.entity(to)); ok {
		return weightedEdge{id(from), id(to), v.weight(value)}
	}
	return nil
}

func (v *view[V]) Edge(from, to int64) graph.Edge { return v.WeightedEdge(from, to) }
func (v *view[V]) HasEdgeBetween(x, y int64) bool { return v.Edge(x, y) != nil || v.Edge(y, x) != nil }

func (v *view[V]) Weight(from, to int64) (float64, bool) {
	if e := v.WeightedEdge(from, to); e != nil {
		return e.Weight(), true
	} else if from == to {
		return 0, true
	}
	return math.Inf(1), false
}

func (v undirectedView[V]) EdgeBetween(x, y int64) graph.Edge { return v.Edge(x, y) }
func (v undirectedView[V]) WeightedEdgeBetween(x, y int64) graph.WeightedEdge {
	return v.WeightedEdge(x, y)
}

func (v directedView[V]) HasEdgeFromTo(from, to int64) bool { return v.Edge(from, to) != nil }
func (v directedView[V]) To(i int64) graph.Nodes            { return v.among(v.graph.Incoming(v.entity(i))) }
