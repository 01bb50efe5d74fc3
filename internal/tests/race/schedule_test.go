package race_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/internal/tests/soak"
	"github.com/shoal-ecs/shoal/network"
	"github.com/shoal-ecs/shoal/terrain"
)

// To cover a new feature, add what a system can declare to accessKinds, and
// what it can do through its task to systemActions.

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

func (a accessKind) conflicts(b accessKind) bool { return a.over == b.over && (a.writes || b.writes) }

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

var accessKinds = slices.Concat(kitAccesses(), graphAccesses(), accessesTo[int8]("A"), accessesTo[int16]("B"), accessesTo[int32]("C"), []accessKind{
	{name: "watch additions of", over: "B", column: true, declare: func(w *shoal.World, sys *shoal.System) touch {
		sys.Where(shoal.Added(shoal.NewComponent[gauge[int16]](w)))
		return func(_ *shoal.Task, _ int, _ shoal.Entity, sum uint64) uint64 { return sum }
	}},
	{name: "draw from", over: "a query", declare: func(w *shoal.World, sys *shoal.System) touch {
		all := w.Query(shoal.NewComponent[gauge[int16]](w)).Read(sys)
		return func(task *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 {
			rng := task.Rand(other, sum)
			drawn, _ := all.Random(&rng)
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
}](name string, part func(*shoal.World) P, read func(R, shoal.Entity, uint64) uint64, write func(W, *shoal.Task, shoal.Entity, uint64)) []accessKind {
	return []accessKind{
		{name: "read", over: name, declare: func(w *shoal.World, sys *shoal.System) touch {
			r := part(w).Read(sys)
			return func(_ *shoal.Task, _ int, other shoal.Entity, sum uint64) uint64 { return read(r, other, sum) }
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

func kitAccesses() []accessKind {
	shape := shoal.Lattice{Width: 5, Height: 4}
	home := func(e shoal.Entity) shoal.Cell { return shape.Cell(int(e.Index()) % shape.Len()) }
	send := func(w shoal.MessagesWriter[uint64], task *shoal.Task, to shoal.Entity, v uint64) {
		if w.Send(task, to, v); v>>32%64 == 0 {
			w.Broadcast(task, v)
		}
	}
	return slices.Concat(
		kitAccess("totals", func(w *shoal.World) shoal.Totals[uint64] { return shoal.NewTotals(w, "totals", 0, Stir) },
			func(r shoal.TotalsReader[uint64], e shoal.Entity, sum uint64) uint64 { return Stir(sum, r.For(e)) }, send),
		kitAccess("messages", func(w *shoal.World) shoal.Messages[uint64] { return shoal.NewMessages[uint64](w, "mail") },
			func(r shoal.MessagesReader[uint64], e shoal.Entity, sum uint64) uint64 {
				for v := range r.For(e) {
					sum = Stir(sum, v)
				}
				return sum
			}, send),
		kitAccess("grid", func(w *shoal.World) shoal.Grid[uint64] { return shoal.NewGrid[uint64](w, "grid", shape) },
			func(r shoal.GridReader[uint64], e shoal.Entity, sum uint64) uint64 {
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
			func(r terrain.DistancesReader, e shoal.Entity, sum uint64) uint64 {
				return Stir(Stir(sum, uint64(min(r.At(home(e)), 1e6)*1e9)), uint64(shape.Index(r.Next(home(e)))))
			},
			func(w terrain.DistancesWriter, task *shoal.Task, e shoal.Entity, v uint64) {
				w.SetGoal(task, home(e), v>>32%8 == 0)
				w.SetCost(task, home(e), []float64{1, 2, 3, terrain.Wall}[v>>40%4])
			}),
		kitAccess("occupants", func(w *shoal.World) shoal.Occupants { return shoal.NewOccupants(w, "rooms", shape) },
			func(r shoal.OccupantsReader, e shoal.Entity, sum uint64) uint64 {
				for _, other := range r.At(home(e)) {
					sum = Stir(sum, other.Bits())
				}
				return sum
			},
			func(w shoal.OccupantsWriter, task *shoal.Task, e shoal.Entity, _ uint64) { w.Put(task, e, home(e)) }))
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

type gauges struct {
	A gauge[int8]
	B gauge[int16]
	C gauge[int32]
}

// An arena is the world of a random schedule. It is immutable during a run.
type arena struct {
	Fixture
	gauges  shoal.Bundle[gauges]
	b       shoal.Component[gauge[int16]]
	elders  []shoal.Entity // the first population, which all systems fight over
	chilled *shoal.Query
	likes   shoal.Relation[Likes]
	childOf shoal.Relation[ChildOf]
}

func (a *arena) spawn(c shoal.Commands, v uint64) shoal.Entity {
	return a.gauges.Spawn(c, gauges{gauge[int8]{v}, gauge[int16]{v + 1}, gauge[int32]{v + 2}})
}

// Each action of a system happens to one in so many of its rows.
var systemActions = []struct {
	oneIn uint64
	do    func(a *arena, c shoal.Commands, e, other shoal.Entity, v uint64)
}{
	{20, func(a *arena, c shoal.Commands, _, _ shoal.Entity, v uint64) { a.spawn(c, v) }},
	{300, func(a *arena, c shoal.Commands, _, _ shoal.Entity, v uint64) { // a burst, to outgrow the lane
		a.gauges.SpawnAll(c, make([]gauges, v%40), nil)
	}},
	{30, func(a *arena, c shoal.Commands, _, other shoal.Entity, v uint64) {
		shoal.NewComponent[shoal.Entity](a.World).Set(c, other, a.spawn(c, v))
	}},
	{12, func(_ *arena, c shoal.Commands, e, _ shoal.Entity, _ uint64) { c.Despawn(e) }},
	{3, func(a *arena, c shoal.Commands, _, other shoal.Entity, v uint64) { a.b.Set(c, other, gauge[int16]{v}) }},
	{20, func(a *arena, c shoal.Commands, _, other shoal.Entity, _ uint64) { a.b.Remove(c, other) }},
	{8, func(a *arena, c shoal.Commands, e, _ shoal.Entity, _ uint64) { a.Frozen.Set(c, e, Frozen{}) }},
	{20, func(_ *arena, c shoal.Commands, e, _ shoal.Entity, v uint64) { c.SetName(e, fmt.Sprint(v%16)) }},
	{200, func(a *arena, c shoal.Commands, _, _ shoal.Entity, _ uint64) { a.Frozen.RemoveAll(c, a.chilled) }},
	{3, func(a *arena, c shoal.Commands, e, other shoal.Entity, _ uint64) { a.likes.Set(c, e, other) }},
	{8, func(a *arena, c shoal.Commands, _, other shoal.Entity, _ uint64) { a.likes.Remove(c, other) }},
	{8, func(a *arena, c shoal.Commands, e, other shoal.Entity, _ uint64) { a.childOf.Set(c, e, other) }},
	{20, func(a *arena, c shoal.Commands, e, _ shoal.Entity, v uint64) { a.childOf.Set(c, e, a.spawn(c, v)) }},
	{20, func(_ *arena, c shoal.Commands, _, other shoal.Entity, _ uint64) { c.Copy(other) }},
	{5, func(a *arena, c shoal.Commands, _, other shoal.Entity, _ uint64) { a.b.Touch(c, other) }},
}

// observe adds observers that log their calls, and some that change the world.
func (a *arena) observe(log func(...any)) {
	a.OnSpawn("log", func(e shoal.Entity) { log("spawn", e) })
	a.OnDespawn("log", func(e shoal.Entity) { log("despawn", e) })
	a.Frozen.OnAdd("chill", func(e shoal.Entity, _ Frozen) { a.b.Set(a.World, e, gauge[int16]{e.Bits()}) })
	a.b.OnRemove("inherit", func(e shoal.Entity, old gauge[int16]) {
		if log("remove", e, old.N); old.N%4 == 0 {
			a.likes.Set(a.World, a.spawn(a.World, old.N), e)
		}
	})
}

// A blueprint is a random system. It is immutable.
type blueprint struct {
	body      string
	accesses  []accessKind
	actions   []int
	chunkSize int
	phase     int
}

func (b blueprint) conflicts(other blueprint) bool {
	return b.phase != other.phase ||
		slices.ContainsFunc(b.accesses, func(a accessKind) bool { return slices.ContainsFunc(other.accesses, a.conflicts) })
}

// allows reports whether the engine accepts the system with one more access.
func (b blueprint) allows(a accessKind) bool {
	oneTask := b.body == "once" || b.body == "turns"
	return b.body != "exclusive" && (b.body != "range" || !a.column) && (oneTask || a.column || a.deferred || !a.writes) &&
		!slices.ContainsFunc(b.accesses, func(had accessKind) bool {
			return had.conflicts(a) && (!oneTask && (had.lookup || a.lookup) || b.body == "turns" && (had.deferred || a.deferred))
		})
}

func randomBlueprints(rng *rand.Rand) []blueprint {
	systems, phase := make([]blueprint, 5+rng.IntN(8)), 0
	for i := range systems {
		b := &systems[i]
		b.body = PickFrom(rng, []string{"each", "each", "each", "each", "each", "range", "range", "once", "once", "turns", "exclusive"})
		if rng.IntN(6) == 0 || b.body == "exclusive" || i > 0 && systems[i-1].body == "exclusive" {
			phase++
		}
		b.phase, b.chunkSize = phase, PickFrom(rng, []int{5, 16, 40, 0})
		for range 1 + rng.IntN(4) {
			if a := PickFrom(rng, accessKinds); b.allows(a) {
				b.accesses = append(b.accesses, a)
			}
		}
		b.actions = rng.Perm(len(systemActions))[:rng.IntN(6)]
	}
	return systems
}

// A referee sees tasks begin and end. It is safe for concurrent use; nil does nothing.
type referee struct {
	t       *testing.T
	systems []blueprint

	mu                    sync.Mutex
	active                []int    // tasks, by system
	began                 []uint64 // the last tick, from 1, by system
	sideBySide, ownChunks int      // overlaps seen
}

func (r *referee) enter(system int, tick uint64) (leave func()) {
	if r == nil {
		return func() {}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for other, tasks := range r.active {
		switch {
		case other == system:
			r.ownChunks += tasks
		case !r.systems[system].conflicts(r.systems[other]):
			r.sideBySide += tasks
		case tasks > 0 || other > system && r.began[other] > tick:
			r.t.Errorf("tick %d: system %d ran beside or after system %d, which it conflicts with", tick, system, other)
		}
	}
	r.active[system]++
	r.began[system] = tick + 1
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.active[system]--
	}
}

// dawdle delays a task at random. The sleeps also make a phase costly enough to be shared.
func dawdle() {
	switch draw := rand.IntN(32); {
	case draw == 0:
		time.Sleep(50 * time.Microsecond)
	case draw < 16:
		runtime.Gosched()
	}
}

func (a *arena) act(b blueprint, c shoal.Commands, e, other shoal.Entity, sum uint64) {
	for _, i := range b.actions {
		if sum = Stir(sum, 1); sum>>32%systemActions[i].oneIn == 0 {
			systemActions[i].do(a, c, e, other, sum>>8)
		}
	}
}

func (a *arena) setUp(sys *shoal.System, b blueprint, enter func() (leave func())) {
	var touches []touch
	for _, access := range b.accesses {
		touches = append(touches, access.declare(a.World, sys))
	}
	if b.chunkSize > 0 {
		sys.ChunkSize(b.chunkSize)
	}
	visit := func(task *shoal.Task, entities []shoal.Entity) error {
		defer enter()()
		for row, e := range entities {
			rng := task.Rand(e, 0)
			sum, other := rng.Uint64(), a.elders[rng.IntN(len(a.elders))]
			for _, touch := range touches {
				sum = touch(task, row, other, sum)
			}
			a.act(b, task, e, other, sum)
		}
		return nil
	}
	switch b.body {
	case "each":
		sys.Each(func(task *shoal.Task) error { return visit(task, task.Entities()) })
	case "turns":
		sys.OneAtATime(func(task *shoal.Task) error { return visit(task, task.Entities()) })
	case "range":
		sys.Range(func() int { return len(a.elders) }, func(task *shoal.Task, from, to int) error { return visit(task, a.elders[from:to]) })
	case "once":
		sys.Where(shoal.Without(a.Frozen))
		sys.Once(func(task *shoal.Task) error {
			for chunk := range task.Chunks() {
				_ = visit(chunk, chunk.Entities())
			}
			return nil
		})
	default:
		sys.Exclusive(func(w *shoal.World) error {
			defer enter()()
			for _, e := range a.elders {
				a.act(b, w, e, a.elders[0], Stir(e.Bits(), w.Tick()))
			}
			return nil
		})
	}
}

// compete adds two systems, in which entities rank things by one gauge, and mix what they win into another.
func (a *arena) compete(s *shoal.Schedule, withRoom bool) {
	claims := shoal.NewRankedClaims[uint64](a.World, "things")
	s.Add("rank", func(sys *shoal.System) {
		wish, out := shoal.Read[gauge[int8]](sys), claims.Write(sys)
		if sys.ChunkSize(16); withRoom {
			out.Room(func(key uint64) int { return int(key % 4) })
		}
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			n := wish.In(task)[row].N
			out.Ask(task, e, n%7, n%23, n%61)
		})
	})
	s.Add("win", func(sys *shoal.System) {
		prize, in := shoal.Write[gauge[int32]](sys), claims.Read(sys)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			if key, won := in.Won(e); won {
				prize.In(task)[row].N = Stir(prize.In(task)[row].N, key)
			}
		})
	})
}

// A tickResult is all that some ticks leave to compare.
type tickResult struct {
	Digest  uint64
	Order   []shoal.Entity
	Stats   shoal.Stats
	Reports []string
}

func runBlueprints(t *testing.T, seed uint64, systems []blueprint, workers int, r *referee) (results []tickResult) {
	var reports []string
	w := shoal.NewWorld(shoal.Seed(seed), shoal.Strict(func(err error) { reports = append(reports, err.Error()) }))
	probe.CrampShards(w, 2, 64)
	a := &arena{Fixture: Fixture{World: w, Frozen: shoal.NewComponent[Frozen](w)}}
	a.gauges, a.b, a.chilled = shoal.NewBundle[gauges](w), shoal.NewComponent[gauge[int16]](w), w.Query(a.Frozen)
	a.likes, a.childOf = a.Likes(), a.ChildOf()
	if seed%2 == 0 {
		a.observe(func(event ...any) { reports = append(reports, fmt.Sprintln(event...)) })
	}
	for i := range 120 {
		a.elders = append(a.elders, a.spawn(w, uint64(i)))
	}
	s := a.Schedule(workers)
	for i, b := range systems {
		if i > 0 && b.phase != systems[i-1].phase {
			s.Barrier()
		}
		s.Add(fmt.Sprint(i), func(sys *shoal.System) {
			a.setUp(sys, b, func() func() {
				leave := r.enter(i, w.Tick())
				if workers > 1 {
					dawdle()
				}
				return leave
			})
		})
	}
	a.compete(s, seed%3 == 0)
	for range 2 {
		RunTicks(t, s, 2)
		require.NoError(t, probe.CheckInvariants(w))
		stats := w.Stats()
		stats.Bytes = 0 // all that Shrink may change
		results = append(results, tickResult{DigestOf(t, w), slices.Collect(w.Query().Entities()), stats, reports})
		if reports = nil; workers == 3 || workers == 8 {
			require.NoError(t, w.Shrink())
		}
	}
	soak.Operations.Add(w.Stats().Applied + w.Stats().Skipped)
	return results
}

func TestRaceRandomSchedules(t *testing.T) {
	var sideBySide, ownChunks int
	soak.Rounds(t, 20, func(seed uint64) {
		rng := NewRNG(seed, 0)
		systems := randomBlueprints(rng)
		want := runBlueprints(t, seed, systems, 1, nil)
		for _, workers := range []int{2, 3, 8, 64} {
			procs := PickFrom(rng, []int{1, 2, 4, 16})
			defer soak.UseProcs(procs)()
			// A referee's mutex hides races from the detector, so half the runs have none.
			var r *referee
			if rng.IntN(2) == 0 {
				r = &referee{t: t, systems: systems, active: make([]int, len(systems)), began: make([]uint64, len(systems))}
			}
			require.Equal(t, want, runBlueprints(t, seed, systems, workers, r), "%d workers, GOMAXPROCS %d", workers, procs)
			if r != nil {
				sideBySide, ownChunks = sideBySide+r.sideBySide, ownChunks+r.ownChunks
			}
		}
	})
	t.Logf("tasks overlapped %d times across systems and %d times within one", sideBySide, ownChunks)
	assert.Positive(t, sideBySide, "no two systems ran side by side")
	assert.Positive(t, ownChunks, "no two chunks ran side by side")
}

func TestRaceSystemsOverlapUnlessTheyConflict(t *testing.T) {
	soak.Rounds(t, 1, func(seed uint64) {
		rng := NewRNG(seed, 0)
		for _, first := range accessKinds {
			for _, second := range accessKinds {
				defer soak.UseProcs(PickFrom(rng, []int{1, 2, 4}))()
				// The first system waits for the second: briefly if that must
				// not come, and if it must, for longer than any machine takes.
				conflict, patience := first.conflicts(second), 20*time.Second
				if conflict {
					patience = 5 * time.Millisecond
				}
				w, arrived, met := shoal.NewWorld(), make(chan struct{}), false
				s := shoal.NewSchedule(w, shoal.Workers(PickFrom(rng, []int{2, 3, 8, 64})))
				s.Add("first", func(sys *shoal.System) {
					first.declare(w, sys)
					Once(func(*shoal.Task) {
						select {
						case <-arrived:
							met = true
						case <-time.After(patience):
						}
					})(sys)
				})
				s.Add("second", func(sys *shoal.System) {
					second.declare(w, sys)
					Once(func(*shoal.Task) { close(arrived) })(sys)
				})
				RunTicks(t, s, 1)
				require.Equal(t, !conflict, met, "%s %s, then %s %s", first.name, first.over, second.name, second.over)
			}
		}
	})
}
