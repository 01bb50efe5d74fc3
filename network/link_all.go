package network

import (
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal"
)

// LinkAll makes all the edges at once, as [Graph.Link] does. An edge's node numbers are indices
// into nodes, whose entities must be alive and distinct. The value of edges[i] is value(i), or zero
// if value is nil. It is faster than single calls, and stores new edge lists next to each other in
// memory. On an error nothing has changed.
func (g Graph[V]) LinkAll(nodes []shoal.Entity, edges []Edge, value func(i int) V) error {
	s := g.outsideTick()
	if err := checkNodes(g.world, nodes); err != nil {
		return err
	}
	out := &filling[V]{lists: &s.Out, nodes: nodes, next: make([]int, len(nodes))}
	in := out
	if s.Directed {
		in = &filling[V]{lists: &s.In, nodes: nodes, next: make([]int, len(nodes))}
	}
	for i, e := range edges {
		if min(e.From, e.To) < 0 || int(max(e.From, e.To)) >= len(nodes) {
			return fmt.Errorf("network: edge %d joins nodes %d and %d, of %d; give an entity for each number from 0 up", i, e.From, e.To, len(nodes))
		}
		out.next[e.From]++
		in.next[e.To]++
	}
	values := make([]V, len(edges)) // all taken first, so that a panic in value leaves the graph whole
	for i := 0; value != nil && i < len(values); i++ {
		values[i] = value(i)
	}
	if out.start(); s.Directed {
		in.start()
	}
	for i, e := range edges {
		out.add(e.From, e.To, values[i])
		in.add(e.To, e.From, values[i])
	}
	if out.finish(); s.Directed {
		in.finish()
	}
	return nil
}

func checkNodes(w *shoal.World, nodes []shoal.Entity) error {
	sorted := make([]uint64, len(nodes))
	for i, e := range nodes {
		if sorted[i] = e.Bits(); !w.Alive(e) {
			return fmt.Errorf("network: node %d, %v, is not alive; spawn the nodes first, outside any query loop", i, e)
		}
	}
	slices.Sort(sorted)
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			return fmt.Errorf("network: the nodes have %v twice; give each node once", shoal.EntityFromBits(sorted[i]))
		}
	}
	return nil
}

// A filling adds many halves of edges to one side of a graph. It sorts them by node before it looks for
// repeats, since searching a random list for each would wait on the cache. It belongs to one goroutine.
type filling[V any] struct {
	lists *lists[V]
	nodes []shoal.Entity
	next  []int // by node: its number of halves until start, and then its next place in room, or hasList
	room  []Neighbour[V]
}

const hasList = -1

func (f *filling[V]) start() {
	total := 0
	for i, count := range f.next {
		if f.lists.of(f.nodes[i]) != nil {
			f.next[i] = hasList
		} else {
			f.next[i], total = total, total+count
		}
	}
	f.room = make([]Neighbour[V], total)
}

func (f *filling[V]) add(self, other int32, v V) {
	if at := f.next[self]; at == hasList {
		f.lists.put(f.nodes[self], f.nodes[other], v)
	} else {
		f.room[at], f.next[self] = Neighbour[V]{v, f.nodes[other]}, at+1
	}
}

// finish builds each new list over its own halves, and so never overtakes the one that it reads.
func (f *filling[V]) finish() {
	start := 0
	for i, end := range f.next {
		if end <= start {
			continue
		}
		e, halves := f.nodes[i], f.room[start:end:end]
		f.lists.reach(e.Index())
		n := f.lists.blockOf(e).claim(e)
		n.Neighbours, start = halves[:0], end
		for _, half := range halves {
			f.lists.put(e, half.Entity, half.Value)
		}
		clear(halves[len(n.Neighbours):]) // the values of repeats may hold pointers
	}
}
