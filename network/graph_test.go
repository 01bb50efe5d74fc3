package network_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/network"
)

type neighbours = []network.Neighbour[int]

func newGraph(w *shoal.World, directed bool) network.Graph[int] {
	if directed {
		return network.NewDirected[int](w, "it")
	}
	return network.NewUndirected[int](w, "it")
}

func bothWays(t *testing.T, test func(t *testing.T, directed bool)) {
	t.Run("undirected", func(t *testing.T) { test(t, false) })
	t.Run("directed", func(t *testing.T) { test(t, true) })
}

func spawn(w *shoal.World, n int) []shoal.Entity {
	nodes := make([]shoal.Entity, n)
	shoal.NewComponent[Health](w).SpawnAll(w, make([]Health, n), nodes)
	return nodes
}

type plainLists map[shoal.Entity]neighbours

func (l plainLists) find(self, other shoal.Entity) int {
	return slices.IndexFunc(l[self], func(n network.Neighbour[int]) bool { return n.Entity == other })
}

func (l plainLists) put(self, other shoal.Entity, v int) {
	if at := l.find(self, other); at >= 0 {
		l[self][at].Value = v
	} else {
		l[self] = append(l[self], network.Neighbour[int]{Value: v, Entity: other})
	}
}

func (l plainLists) remove(self, other shoal.Entity) bool {
	at, last := l.find(self, other), len(l[self])-1
	if at >= 0 {
		l[self][at], l[self] = l[self][last], l[self][:last]
	}
	return at >= 0
}

// A plainGraph is the documented behaviour, with nothing for speed. An undirected one has one map twice.
type plainGraph struct{ out, in plainLists }

type operation struct {
	from, to shoal.Entity
	value    int // below 0 to unlink
}

func (p plainGraph) do(w *shoal.World, op operation) bool {
	if op.value < 0 {
		defer p.in.remove(op.to, op.from)
		return p.out.remove(op.from, op.to)
	}
	if !w.Alive(op.from) || !w.Alive(op.to) {
		return false
	}
	p.out.put(op.from, op.to, op.value)
	p.in.put(op.to, op.from, op.value)
	return true
}

func (p plainGraph) forget(dead shoal.Entity) {
	for _, n := range slices.Clone(p.out[dead]) {
		p.in.remove(n.Entity, dead)
	}
	delete(p.out, dead)
	for _, n := range slices.Clone(p.in[dead]) {
		p.out.remove(n.Entity, dead)
	}
	delete(p.in, dead)
}

func (p plainGraph) check(t *testing.T, g network.Graph[int], directed bool, known []shoal.Entity) {
	edges := 0
	for i, e := range known {
		if !slices.Equal(p.out[e], g.Neighbours(e)) || !slices.Equal(p.in[e], g.Incoming(e)) {
			t.Fatalf("%v has %v and %v; want %v and %v", e, g.Neighbours(e), g.Incoming(e), p.out[e], p.in[e])
		}
		for _, n := range p.out[e] {
			if directed || n.Entity.Index() >= e.Index() {
				edges++
			}
		}
		for _, other := range []shoal.Entity{known[0], known[1], known[i/2]} {
			at := p.out.find(e, other)
			if v, ok := g.Value(e, other); ok != (at >= 0) || ok && v != p.out[e][at].Value {
				t.Fatalf("the edge from %v to %v is %v, %v", e, other, v, ok)
			}
		}
	}
	require.Equal(t, edges, g.Len())
}

// A trial gives a graph and its reference the same random operations.
type trial struct {
	*testing.T
	rng      *rand.Rand
	w        *shoal.World
	g        network.Graph[int]
	s        *shoal.Schedule
	directed bool
	workers  int
	plain    plainGraph
	known    []shoal.Entity // the first three are hubs
	batch    []operation
	doomed   shoal.Entity
}

func (x *trial) define(w *shoal.World) {
	shoal.NewComponent[Health](w)
	x.w, x.g, x.s = w, newGraph(w, x.directed), shoal.NewSchedule(w, shoal.Workers(x.workers))
	for half := range 2 {
		x.s.Add(fmt.Sprint("change ", half), func(sys *shoal.System) {
			out := x.g.Write(sys)
			sys.ChunkSize(7)
			EachIndex(sys, batchSize/2, func(t *shoal.Task, i int) error {
				if op := x.batch[half*batchSize/2+i]; op.value < 0 {
					out.Unlink(t, op.from, op.to)
				} else {
					out.Link(t, op.from, op.to, op.value)
				}
				if i == 50 {
					t.Despawn(x.doomed)
				}
				return nil
			})
		})
	}
}

const batchSize = 400

func (x *trial) draw(unlinks float64) operation {
	op := operation{PickFrom(x.rng, x.known), PickFrom(x.rng, x.known), x.rng.IntN(1000)}
	if x.rng.IntN(3) > 0 {
		op.from = x.known[x.rng.IntN(3)]
	}
	if x.rng.IntN(2) == 0 {
		op.from, op.to = op.to, op.from
	}
	if x.rng.Float64() < unlinks {
		if op.value = -1; len(x.plain.out[op.from]) > 0 {
			op.to = PickFrom(x.rng, x.plain.out[op.from]).Entity
		}
	}
	return op
}

func (x *trial) step(unlinks float64) {
	x.batch, x.doomed = x.batch[:0], PickFrom(x.rng, x.known)
	for range batchSize {
		x.batch = append(x.batch, x.draw(unlinks))
	}
	switch x.rng.IntN(8) {
	case 0:
		for _, op := range x.batch {
			if op.value < 0 {
				require.Equal(x, x.plain.do(x.w, op), x.g.Unlink(op.from, op.to))
			} else {
				require.Equal(x, x.plain.do(x.w, op), x.g.Link(op.from, op.to, op.value))
			}
		}
	case 1: // the newcomer takes the slot of the dead
		at := x.rng.IntN(6)
		x.w.Despawn(x.known[at])
		x.plain.forget(x.known[at])
		x.known = append(x.known, x.known[at])
		x.known[at] = x.w.Spawn()
	case 2:
		nodes := append(slices.DeleteFunc(slices.Clone(x.known), func(e shoal.Entity) bool { return !x.w.Alive(e) }), x.w.Spawn())
		edges := make([]network.Edge, 100)
		for i := range edges {
			edges[i] = network.Edge{From: int32(x.rng.IntN(len(nodes))), To: int32(len(nodes) - 1 - x.rng.IntN(5))}
			x.plain.do(x.w, operation{nodes[edges[i].From], nodes[edges[i].To], i})
		}
		x.known = append(x.known, nodes[len(nodes)-1])
		require.NoError(x, x.g.LinkAll(nodes, edges, func(i int) int { return i }))
	case 3: // a detour that is rolled back must leave nothing behind
		before := CloneOf(x.T, x.w)
		RunTicks(x.T, x.s, 1)
		far := spawn(x.w, 2100)
		x.g.Link(far[len(far)-1], x.known[0], 1)
		require.NoError(x, x.w.Restore(before))
	default:
		RunTicks(x.T, x.s, 1)
		x.plain.forget(x.doomed)
		for _, op := range x.batch {
			x.plain.do(x.w, op)
		}
	}
}

func TestRandomOperationsAgreeWithAPlainGraph(t *testing.T) {
	bothWays(t, func(t *testing.T, directed bool) {
		EachCarrier(t, func(t *testing.T, carry CarryFunc) {
			seed := uint64(len(t.Name()))
			x := &trial{T: t, rng: NewRNG(seed, 0), directed: directed, workers: 1 + int(seed%4), plain: plainGraph{plainLists{}, plainLists{}}}
			if !directed {
				x.plain.in = x.plain.out
			}
			x.define(shoal.NewWorld())
			for i, e := range spawn(x.w, 3000) {
				if i%12 == 0 {
					x.known = append(x.known, e)
				}
			}
			x.known = append(x.known, shoal.Entity{}, shoal.EntityFromBits(1<<32|1<<31))
			for i := range 40 {
				x.step([]float64{0.1, 0.95}[i/10%2])
				switch digest := DigestOf(t, x.w); i % 9 {
				case 4:
					require.Equal(t, digest, DigestOf(t, carry(x.w, x.define)))
				case 8:
					require.NoError(t, x.w.Shrink())
					require.Equal(t, digest, DigestOf(t, x.w))
				}
				x.plain.check(t, x.g, directed, x.known)
			}
		})
	})
}

func TestEdgesGoHoweverAnEntityDies(t *testing.T) {
	for name, kill := range map[string]func(f Fixture, c shoal.Commands, victim, parent shoal.Entity){
		"alone":      func(_ Fixture, c shoal.Commands, victim, _ shoal.Entity) { c.Despawn(victim) },
		"by cascade": func(_ Fixture, c shoal.Commands, _, parent shoal.Entity) { c.Despawn(parent) },
		"in a batch": func(f Fixture, c shoal.Commands, _, _ shoal.Entity) { f.Query(f.Frozen).DespawnAll(c) },
		"and replaced": func(f Fixture, c shoal.Commands, victim, _ shoal.Entity) {
			c.Despawn(victim)
			f.Frozen.Spawn(c, Frozen{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			InEveryMode(t, func(t *testing.T, apply Applier) {
				f := NewFixture(t)
				g, victim, parent, other := newGraph(f.World, true), f.Frozen.Spawn(f.World, Frozen{}), f.Spawn(), f.Spawn()
				f.ChildOf().Set(f.World, victim, parent)
				require.True(t, g.Link(victim, other, 1) && g.Link(other, victim, 2) && g.Link(victim, victim, 3))
				apply(f, func(c shoal.Commands) { kill(f, c, victim, parent) })
				assert.Zero(t, g.Len())
				assert.Empty(t, slices.Concat(g.Neighbours(other), g.Incoming(other), g.Neighbours(victim)))
			})
		})
	}
}

func TestAReaderSeesWhatTheGraphHas(t *testing.T) {
	w, rng := shoal.NewWorld(), NewRNG(1, 0)
	g, s, nodes := newGraph(w, true), shoal.NewSchedule(w), append(spawn(w, 150), shoal.Entity{})
	plain := plainGraph{plainLists{}, plainLists{}}
	for i := range 300 {
		op := operation{PickFrom(rng, nodes), PickFrom(rng, nodes), i}
		require.Equal(t, plain.do(w, op), g.Link(op.from, op.to, op.value))
	}
	var seen []shoal.Entity
	s.Add("read", func(sys *shoal.System) {
		in := g.Read(sys)
		Once(func(*shoal.Task) {
			for e, list := range in.NeighboursOfAll(nodes) {
				seen = append(seen, e)
				assert.Equal(t, [3]neighbours{plain.out[e], plain.out[e], plain.in[e]}, [3]neighbours{list, in.Neighbours(e), in.Incoming(e)})
				for _, n := range list {
					v, _ := in.Value(e, n.Entity)
					assert.Equal(t, n.Value, v)
				}
			}
			for range in.NeighboursOfAll(nodes) {
				break
			}
		})(sys)
	})
	RunTicks(t, s, 1)
	assert.Equal(t, nodes, seen)
}

func TestALinkMayLeadToAPendingSpawnAndGoesWithAFailedTick(t *testing.T) {
	w, failure := shoal.NewWorld(), errors.New("boom")
	g, s, parent := newGraph(w, false), shoal.NewSchedule(w), w.Spawn()
	s.Add("bear", func(sys *shoal.System) {
		out := g.Write(sys)
		sys.Once(func(t *shoal.Task) error {
			out.Link(t, parent, t.Spawn(), 7)
			out.Link(t, parent, parent, 8)
			return failure
		})
	})
	require.Error(t, s.Run(t.Context(), 1))
	assert.Zero(t, g.Len())
	failure = nil
	RunTicks(t, s, 2)
	assert.Equal(t, 3, g.Len())
}

// If a change searched the hub's list, this would take hours.
func TestAHubIsNoSpecialCase(t *testing.T) {
	w := shoal.NewWorld()
	leaves := spawn(w, Sized(1_000_000))
	g, s, hub := newGraph(w, false), shoal.NewSchedule(w, shoal.Workers(2)), w.Spawn()
	s.Add("change", func(sys *shoal.System) {
		out := g.Write(sys)
		EachIndex(sys, len(leaves), func(t *shoal.Task, i int) error {
			switch {
			case t.Tick() == 0:
				out.Link(t, leaves[i], hub, i)
			case i%4 == 0:
				out.Unlink(t, hub, leaves[i])
			case i%4 == 1:
				t.Despawn(leaves[i])
			}
			return nil
		})
	})
	RunTicks(t, s, 1)
	require.Len(t, g.Neighbours(hub), len(leaves))
	RunTicks(t, s, 1)
	require.Equal(t, len(leaves)/2, g.Len())
	assert.False(t, slices.ContainsFunc(g.Neighbours(hub), func(n network.Neighbour[int]) bool {
		return n.Value%4 < 2 || leaves[n.Value] != n.Entity
	}))
	w.Despawn(hub)
	assert.Zero(t, g.Len())
}

func TestASteadyTickDoesNotAllocate(t *testing.T) {
	w := shoal.NewWorld()
	g, s, nodes := newGraph(w, true), shoal.NewSchedule(w, shoal.Workers(2)), spawn(w, 1500)
	s.Add("move", func(sys *shoal.System) {
		in, out := g.Read(sys), g.Write(sys)
		EachEntity(sys, func(t *shoal.Task, _ int, e shoal.Entity) {
			for _, list := range in.NeighboursOfAll([]shoal.Entity{e}) {
				for _, n := range list {
					out.Unlink(t, e, n.Entity)
				}
			}
			out.Link(t, e, nodes[t.Tick()%2], 0)
		})
	})
	RequireSteady(t, s)
}

func TestStatsCountAGraphAndShrinkGivesItsMemoryBack(t *testing.T) {
	w := shoal.NewWorld()
	g, nodes := newGraph(w, false), spawn(w, 2000)
	bare, empty := w.Stats().Bytes, DigestOf(t, w)
	for i := range 20_000 {
		g.Link(nodes[i%1000], nodes[1000+i/1000], i)
	}
	full := w.Stats().Bytes
	assert.Greater(t, int(full-bare), 20_000*2*12)
	for i := range 20_000 {
		g.Unlink(nodes[i%1000], nodes[1000+i/1000])
	}
	assert.Equal(t, empty, DigestOf(t, w))
	assert.Greater(t, int(w.Stats().Bytes-bare), 20_000*2*12, "what is kept for later counts too")
	require.NoError(t, w.Shrink())
	assert.LessOrEqual(t, w.Stats().Bytes, bare)
}

func TestMistakesAreNamed(t *testing.T) {
	w := shoal.NewWorld()
	g, nodes := newGraph(w, false), spawn(w, 2)
	assert.ErrorContains(t, g.LinkAll(nodes, []network.Edge{{0, 1}, {1, 2}}, nil), "edge 1 joins nodes 1 and 2, of 2")
	assert.ErrorContains(t, g.LinkAll([]shoal.Entity{{}}, nil, nil), "node 0")
	assert.ErrorContains(t, g.LinkAll(append(nodes, nodes[0]), []network.Edge{{0, 1}}, nil), "twice")
	assert.Zero(t, g.Len())
	assert.ErrorContains(t, PanicOf(func() { newGraph(w, true) }), `graph "it" is undirected`)
	assert.ErrorContains(t, PanicOf(func() { g.Directed(nodes, nil) }), `graph "it" is undirected`)
	assert.ErrorContains(t, PanicOf(func() { g.Undirected(append(nodes, nodes[0]), nil) }), "twice")

	other := shoal.NewWorld()
	shoal.NewComponent[Health](other)
	newGraph(other, true)
	assert.ErrorContains(t, other.Load(bytes.NewReader(SnapshotOf(t, w))), "was undirected and is now directed")

	s := shoal.NewSchedule(w)
	s.Add("direct", Once(func(*shoal.Task) { g.Link(nodes[0], nodes[1], 0) }))
	assert.ErrorContains(t, s.Run(t.Context(), 1), `system "direct"`)
}
