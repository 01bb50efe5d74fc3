package network

import (
	"fmt"
	"iter"
	"runtime"

	"github.com/shoal-ecs/shoal"
)

// Graph is a part that holds edges between entities, each with a value of type V; use struct{} for
// none. There is at most one edge from one entity to another, or to itself. Both ends keep a copy
// of the value.
//
// A Graph is an immutable value, safe to copy and to share. Its methods that take no system are for
// use outside a tick, or in an exclusive system or an observer. Several goroutines may read at
// once, but not while one links, unlinks or despawns.
type Graph[V any] struct {
	world *shoal.World
	part  *shoal.Part
	state *state[V]
}

// A Neighbour is an edge as one of its ends sees it. It is a plain value.
type Neighbour[V any] struct {
	Value V
	// Entity is the other end.
	Entity shoal.Entity
}

// An Edge joins two nodes by their numbers, which count from 0. It is a plain value.
type Edge struct{ From, To int32 }

// NewUndirected returns w's graph with this name, whose edges lead both ways.
func NewUndirected[V any](w *shoal.World, name string) Graph[V] { return newGraph[V](w, name, false) }

// NewDirected returns w's graph with this name, whose edges lead one way.
func NewDirected[V any](w *shoal.World, name string) Graph[V] { return newGraph[V](w, name, true) }

func newGraph[V any](w *shoal.World, name string, directed bool) Graph[V] {
	part, s := shoal.NewPart(w, "graph", name, definition[V]{directed})
	if s.Directed != directed {
		panic(fmt.Sprintf("network: the world's %v is %s; declare it the same everywhere", part, manner(s.Directed)))
	}
	return Graph[V]{w, part, s}
}

func (g Graph[V]) outsideTick() *state[V] {
	g.part.MustBeOutsideTick()
	return g.state
}

// Link makes an edge at once, or replaces its value. It reports false, and does nothing, unless
// both ends are alive. An entity that was spawned in a query loop is not alive until the loop ends.
func (g Graph[V]) Link(from, to shoal.Entity, v V) bool {
	s, alive := g.outsideTick(), g.world.Alive(from) && g.world.Alive(to)
	if alive {
		s.link(from, to, v)
	}
	return alive
}

// Unlink removes an edge at once, and reports whether there was one.
func (g Graph[V]) Unlink(from, to shoal.Entity) bool {
	s := g.outsideTick()
	found := s.Out.remove(from, to)
	s.incoming().remove(to, from)
	s.dropEmptyBlocks()
	return found
}

// Neighbours returns the edges that lead from e, as [Reader.Neighbours] does. The slice is valid
// until the graph changes.
func (g Graph[V]) Neighbours(e shoal.Entity) []Neighbour[V] { return g.outsideTick().Out.of(e) }

// Incoming returns the edges that lead to e, as [Reader.Incoming] does. The slice is valid until
// the graph changes.
func (g Graph[V]) Incoming(e shoal.Entity) []Neighbour[V] { return g.outsideTick().incoming().of(e) }

// Value returns an edge's value, and whether there is such an edge, as [Reader.Value] does.
func (g Graph[V]) Value(from, to shoal.Entity) (V, bool) { return g.outsideTick().value(from, to) }

// Len returns the number of edges. An undirected edge counts once.
func (g Graph[V]) Len() int { return g.outsideTick().edges() }

// Read declares that the system reads the graph. It sees the edges as the last barrier left them.
func (g Graph[V]) Read(sys *shoal.System) Reader[V] {
	return Reader[V]{g.part.Use(sys).Read(), g.state}
}

// Reader reads a graph. It is an immutable value, for use only in the body of the system that
// obtained it.
type Reader[V any] struct {
	use   *shoal.Use
	state *state[V]
}

// Neighbours returns the edges that lead from e. A new edge is appended, and the last edge takes
// the place of a removed one. Do not write to the slice, or keep it past the task.
func (r Reader[V]) Neighbours(e shoal.Entity) []Neighbour[V] {
	r.use.MustHold()
	return r.state.Out.of(e)
}

// NeighboursOfAll yields each of the entities with its [Reader.Neighbours]. For entities that are
// scattered over a large graph that is faster than single calls, since it fetches many lists at once.
func (r Reader[V]) NeighboursOfAll(entities []shoal.Entity) iter.Seq2[shoal.Entity, []Neighbour[V]] {
	return func(yield func(shoal.Entity, []Neighbour[V]) bool) {
		var lists [fetched][]Neighbour[V]
		for i, e := range entities {
			if i%fetched == 0 {
				r.fetch(&lists, entities[i:min(i+fetched, len(entities))])
			}
			if !yield(e, lists[i%fetched]) {
				return
			}
		}
	}
}

const fetched = 64

// fetch has short loops in which no load waits for another, so their misses of the cache overlap.
func (r Reader[V]) fetch(lists *[fetched][]Neighbour[V], entities []shoal.Entity) {
	r.use.MustHold()
	for i, e := range entities {
		lists[i] = r.state.Out.of(e)
	}
	var touched uint32
	for _, list := range lists[:len(entities)] {
		if len(list) > 0 {
			touched += list[0].Entity.Index() + list[len(list)-1].Entity.Index()
		}
	}
	runtime.KeepAlive(touched)
}

// Incoming returns the edges that lead to e, under the rules of [Reader.Neighbours]. In an
// undirected graph the two methods return the same edges.
func (r Reader[V]) Incoming(e shoal.Entity) []Neighbour[V] {
	r.use.MustHold()
	return r.state.incoming().of(e)
}

// Value returns an edge's value, and whether there is such an edge. At worst it looks through the
// edges of the end that has fewer edges.
func (r Reader[V]) Value(from, to shoal.Entity) (V, bool) {
	r.use.MustHold()
	return r.state.value(from, to)
}

// Len returns the number of edges. An undirected edge counts once.
func (r Reader[V]) Len() int {
	r.use.MustHold()
	return r.state.edges()
}
