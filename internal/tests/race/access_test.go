package race_test

import (
	"slices"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/network"
	"github.com/shoal-ecs/shoal/terrain"
)

// A gauge is a component or a resource. Each K gives another type.
type gauge[K any] struct{ N uint64 }

// A touch is a system's use of one access, for one row. It mixes what it reads
// into sum, and sum into what it writes, so that any change of order shows.
type touch func(task *shoal.Task, row int, other shoal.Entity, sum uint64) uint64

type accessKind struct {
	name, over             string
	writes, column, lookup bool
	deferred               bool // it writes when the system ends, so any body may
	declare                func(w *shoal.World, sys *shoal.System) touch
}

// conflicts counts readers of distances too, since each may have to renew them first.
func (a accessKind) conflicts(b accessKind) bool {
	return a.over == b.over && (a.writes || b.writes || a.over == "distances")
}

func accessesTo[K any](name string) []accessKind {
	resource := name + " resource"
	return []accessKind{
		{name: "read", over: name, column: true, declare: func(_ *shoal.World, sys *shoal.System) touch {
			r := shoal.Read[gauge[K]](sys)
			return func(task *shoal.Task, row int, _ shoal.Entity, sum uint64) uint64 {
				return Stir(sum, r.In(task)[row].N)
			}
		}},
		{name: "write", over: name, column: true, writes: true, declare: func(_ *shoal.World, sys *shoal.System) touch {
			w := shoal.Write[gauge[K]](sys)
			return func(task *shoal.Task, row int, _ shoal.Entity, sum uint64) uint64 {
				g := &w.In(task)[row]
				g.N = Stir(sum, g.N)
				return g.N
			}
		}},
		{name: "write some", over: name, column: true, writes: true, declare: func(_ *shoal.World, sys *shoal.System) touch {
			w := shoal.WriteSome[gauge[K]](sys)
			return func(task *shoal.Task, row int, _ shoal.Entity, sum uint64) uint64 {
				g := &w.In(task)[row]
				if sum = Stir(sum, g.N); sum>>32%4 == 0 {
					g.N = sum
					w.Mark(task, row)
				}
				return sum
			}
		}},
		{name: "look up", over: name, lookup: true, declare: func(_ *shoal.World, sys *shoal.System) touch {
			f := shoal.Lookup[gauge[K]](sys)
			return func(_ *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 {
				g, _ := f.Get(other)
				return Stir(sum, g.N)
			}
		}},
		{name: "watch", over: name, column: true, declare: func(w *shoal.World, sys *shoal.System) touch {
			sys.Where(shoal.Changed(shoal.NewComponent[gauge[K]](w)))
			return func(_ *shoal.Task, _ int, _ shoal.Entity, sum uint64) uint64 { return sum }
		}},
		{name: "read", over: resource, declare: func(w *shoal.World, sys *shoal.System) touch {
			g := shoal.NewResource[gauge[K]](w).Read(sys)
			return func(_ *shoal.Task, _ int, _ shoal.Entity, sum uint64) uint64 { return Stir(sum, g.N) }
		}},
		{name: "write", over: resource, writes: true, declare: func(w *shoal.World, sys *shoal.System) touch {
			g := shoal.NewResource[gauge[K]](w).Write(sys)
			return func(_ *shoal.Task, _ int, _ shoal.Entity, sum uint64) uint64 {
				g.N = Stir(sum, g.N)
				return g.N
			}
		}},
	}
}

var accessKinds = slices.Concat(kitAccesses(), familyAccesses, graphAccesses(), accessesTo[int8]("A"), accessesTo[int16]("B"), accessesTo[int32]("C"), []accessKind{
	{name: "watch additions of", over: "B", column: true, declare: func(w *shoal.World, sys *shoal.System) touch {
		sys.Where(shoal.Added(shoal.NewComponent[gauge[int16]](w)))
		return func(_ *shoal.Task, _ int, _ shoal.Entity, sum uint64) uint64 { return sum }
	}},
	{name: "read", over: "removals", declare: func(_ *shoal.World, sys *shoal.System) touch {
		lists := []shoal.Removals{shoal.Removed[gauge[int16]](sys), shoal.Removed[Frozen](sys), shoal.Despawned(sys)}
		return func(_ *shoal.Task, _ int, _ shoal.Entity, sum uint64) uint64 {
			for _, list := range lists {
				if lost := list.Entities(); len(lost) > 0 {
					sum = Stir(sum, lost[sum%uint64(len(lost))].Bits())
				}
			}
			return sum
		}
	}},
	{name: "draw from", over: "a query", declare: func(w *shoal.World, sys *shoal.System) touch {
		all := w.Query(shoal.NewComponent[gauge[int16]](w)).Read(sys)
		return func(task *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 {
			rng := task.Rand(other, sum)
			drawn, _ := all.Random(&rng)
			sum += uint64(rng.Poisson(20*rng.ExpFloat64()) + rng.Binomial(50, 0.3) + rng.Choose([]float64{1, 2, 3}))
			return Stir(sum, drawn.Bits())
		}
	}},
	{name: "follow", over: "links", declare: func(w *shoal.World, sys *shoal.System) touch {
		links := shoal.NewRelation[Likes](w, shoal.Unlink).Read(sys)
		return func(_ *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 {
			for source := range links.Sources(other) {
				sum = Stir(sum, source.Bits())
			}
			target, _ := links.Target(other)
			return Stir(sum, target.Bits())
		}
	}},
})

// kitAccess returns the two accesses to a part of the kit.
func kitAccess[R, W any, P interface {
	Read(*shoal.System) R
	Write(*shoal.System) W
}](name string, part func(*shoal.World) P, read func(R, *shoal.Task, shoal.Entity, uint64) uint64, write func(W, *shoal.Task, shoal.Entity, uint64)) []accessKind {
	return []accessKind{
		{name: "read", over: name, declare: func(w *shoal.World, sys *shoal.System) touch {
			r := part(w).Read(sys)
			return func(task *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 {
				return read(r, task, other, sum)
			}
		}},
		{name: "write", over: name, writes: true, deferred: true, declare: func(w *shoal.World, sys *shoal.System) touch {
			writer := part(w).Write(sys)
			return func(task *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 {
				write(writer, task, other, sum)
				return sum
			}
		}},
	}
}

func channelOf(w *shoal.World) shoal.Neighbours[uint64] {
	return shoal.NewAxisNeighbours[uint64](w, "space", shoal.AxisBox{Size: shoal.Vec{X: 64, Y: 32}, Wrap: shoal.WrapX}, 4)
}

func kitAccesses() []accessKind {
	shape := shoal.Lattice{Width: 5, Height: 4}
	home := func(e shoal.Entity) shoal.Cell { return shape.Cell(int(e.Index()) % shape.Len()) }
	place := func(v uint64) shoal.Vec { return shoal.Vec{X: float64(v >> 32 % 64), Y: float64(v >> 40 % 32)} }
	send := func(w shoal.MessagesWriter[uint64], task *shoal.Task, to shoal.Entity, v uint64) {
		if w.Send(task, to, v); v>>32%64 == 0 {
			w.Broadcast(task, v)
		}
	}
	return slices.Concat(
		kitAccess("totals", func(w *shoal.World) shoal.Totals[uint64] { return shoal.NewTotals(w, "totals", 0, Stir) },
			func(r shoal.TotalsReader[uint64], _ *shoal.Task, e shoal.Entity, sum uint64) uint64 {
				return Stir(sum, r.For(e))
			}, send),
		kitAccess("messages", func(w *shoal.World) shoal.Messages[uint64] { return shoal.NewMessages[uint64](w, "mail") },
			func(r shoal.MessagesReader[uint64], _ *shoal.Task, e shoal.Entity, sum uint64) uint64 {
				for v := range r.For(e) {
					sum = Stir(sum, v)
				}
				return sum
			}, send),
		kitAccess("grid", func(w *shoal.World) shoal.Grid[uint64] { return shoal.NewGrid[uint64](w, "grid", shape) },
			func(r shoal.GridReader[uint64], _ *shoal.Task, e shoal.Entity, sum uint64) uint64 {
				return Stir(sum, r.Row(home(e).Y)[home(e).X])
			},
			func(w shoal.GridWriter[uint64], task *shoal.Task, e shoal.Entity, v uint64) { w.Set(task, home(e), v) }),
		[]accessKind{{name: "edit", over: "grid", writes: true, declare: func(w *shoal.World, sys *shoal.System) touch {
			editor := shoal.NewGrid[uint64](w, "grid", shape).Edit(sys)
			return func(task *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 {
				cell := &editor.Cells(task)[shape.Index(home(other))]
				*cell = Stir(sum, *cell)
				return *cell
			}
		}}},
		kitAccess("distances", func(w *shoal.World) terrain.Distances { return terrain.NewDistances(w, "exits", shape) },
			func(r terrain.DistancesReader, _ *shoal.Task, e shoal.Entity, sum uint64) uint64 {
				return Stir(Stir(sum, uint64(min(r.At(home(e)), 1e6)*1e9)), uint64(shape.Index(r.Next(home(e)))))
			},
			func(w terrain.DistancesWriter, task *shoal.Task, e shoal.Entity, v uint64) {
				w.SetGoal(task, home(e), v>>32%8 == 0)
				w.SetCost(task, home(e), []float64{1, 2, 3, terrain.Wall}[v>>40%4])
			}),
		kitAccess("neighbours", channelOf,
			func(r shoal.NeighboursReader[uint64], task *shoal.Task, e shoal.Entity, sum uint64) uint64 {
				for _, n := range r.Nearest(task, e, place(sum), 3) {
					sum = Stir(sum, n.Payload)
				}
				return Stir(sum, uint64(len(r.Within(task, e, place(sum), 2))))
			},
			func(w shoal.NeighboursWriter[uint64], task *shoal.Task, e shoal.Entity, v uint64) {
				w.Put(task, e, place(v), v)
			}),
		kitAccess("occupants", func(w *shoal.World) shoal.Occupants { return shoal.NewOccupants(w, "rooms", shape) },
			func(r shoal.OccupantsReader, _ *shoal.Task, e shoal.Entity, sum uint64) uint64 {
				for _, other := range r.At(home(e)) {
					sum = Stir(sum, other.Bits())
				}
				return sum
			},
			func(w shoal.OccupantsWriter, task *shoal.Task, e shoal.Entity, _ uint64) { w.Put(task, e, home(e)) }),
		[]accessKind{{name: "add to", over: "neighbours", writes: true, deferred: true, declare: func(w *shoal.World, sys *shoal.System) touch {
			out := channelOf(w).Add(sys)
			return func(task *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 {
				out.Put(task, other, place(sum), sum)
				return sum
			}
		}}})
}

// graphAccesses conflict with nothing, since a graph changes only at barriers.
func graphAccesses() []accessKind {
	return []accessKind{{name: "read and change", over: "graphs", declare: func(w *shoal.World, sys *shoal.System) touch {
		graphs := [2]network.Graph[uint64]{network.NewUndirected[uint64](w, "friends"), network.NewDirected[uint64](w, "debts")}
		in := [2]network.Reader[uint64]{graphs[0].Read(sys), graphs[1].Read(sys)}
		out := [2]network.Writer[uint64]{graphs[0].Write(sys), graphs[1].Write(sys)}
		return func(task *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 {
			which, near := sum>>32%2, shoal.EntityFromBits(1<<32|sum>>40%150)
			out[which].Link(task, near, other, sum)
			for _, n := range in[which].Incoming(other) {
				if sum = Stir(Stir(sum, n.Value), n.Entity.Bits()); sum>>32%4 == 0 {
					out[which].Unlink(task, n.Entity, other)
				}
			}
			return sum
		}
	}}}
}
