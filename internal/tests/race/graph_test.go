package race_test

import (
	"maps"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/network"
)

// modelEdges has each edge's value, by its two ends. Package network tests the order of neighbours.
type modelEdges map[[2]shoal.Entity]int

// addGraph leaves some worlds without one, since those keep no list of their deaths.
func (x *trial) addGraph() {
	if rapid.Bool().Draw(x.t, "networked") {
		x.graph, x.edges = network.NewDirected[int](x.w, "edges"), modelEdges{}
	}
}

func (x *trial) writeGraph(sys *shoal.System) (out network.Writer[int]) {
	if x.edges != nil {
		out = x.graph.Write(sys)
	}
	return out
}

// changeEdge links, or now and then unlinks. Outside ticks that applies at once, even under a lock.
func (c *caller) changeEdge(from shoal.Entity, v int) {
	if c.edges == nil {
		return
	}
	to, unlink := c.handle(v%5), v%4 == 3
	change := func() (applied bool) {
		ends := [2]shoal.Entity{from, to}
		if unlink {
			_, applied = c.edges[ends]
			delete(c.edges, ends)
		} else if applied = c.alive(from) && c.alive(to); applied {
			c.edges[ends] = v
		}
		return applied
	}
	task, inTask := c.c.(*shoal.Task)
	switch {
	case !inTask && unlink:
		require.Equal(c.t, change(), c.graph.Unlink(from, to))
	case !inTask:
		require.Equal(c.t, change(), c.graph.Link(from, to, v))
	case unlink:
		c.graphWriter.Unlink(task, from, to)
	default:
		c.graphWriter.Link(task, from, to, v)
	}
	if inTask {
		c.then(func() { c.edgeChanges = append(c.edgeChanges, change) })
	}
}

// settleEdges follows a barrier's commands and cascades.
func (r *reference) settleEdges() {
	maps.DeleteFunc(r.edges, func(ends [2]shoal.Entity, _ int) bool { return !r.alive(ends[0]) || !r.alive(ends[1]) })
	for _, change := range r.edgeChanges {
		change()
	}
	r.edgeChanges = nil
}

func (x *trial) checkEdges() {
	if x.edges == nil {
		return
	}
	out, in, halves := modelEdges{}, modelEdges{}, 0
	for _, e := range x.known {
		for _, n := range x.graph.Neighbours(e) {
			out[[2]shoal.Entity{e, n.Entity}], halves = n.Value, halves+1
		}
		for _, n := range x.graph.Incoming(e) {
			in[[2]shoal.Entity{n.Entity, e}], halves = n.Value, halves+1
		}
	}
	require.Equal(x.t, []any{x.edges, x.edges, len(x.edges), 2 * len(x.edges)}, []any{out, in, x.graph.Len(), halves})
}
