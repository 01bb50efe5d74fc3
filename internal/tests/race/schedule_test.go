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
)

// To cover a new feature, add what a system can declare to accessKinds, and
// what it can do through its task to systemActions.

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
	under   shoal.Relation[ServesUnder]
}

func newArena(w *shoal.World) *arena {
	a := &arena{Fixture: Fixture{World: w, Frozen: shoal.NewComponent[Frozen](w)}}
	a.gauges, a.b, a.chilled = shoal.NewBundle[gauges](w), shoal.NewComponent[gauge[int16]](w), w.Query(a.Frozen)
	a.likes, a.childOf, a.under = a.Likes(), a.ChildOf(), servesUnder(w)
	return a
}

func (a *arena) populate() {
	for i := range 120 {
		a.elders = append(a.elders, a.spawn(a.World, uint64(i)))
		a.enlist(a.World, a.elders[i], a.elders[i/3], 0)
	}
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
	{100, func(a *arena, c shoal.Commands, _, other shoal.Entity, _ uint64) { a.childOf.CopyTree(c, other) }},
	{2, (*arena).enlist},
	{5, func(a *arena, c shoal.Commands, _, other shoal.Entity, _ uint64) { a.b.Touch(c, other) }},
}

// observe adds observers that log their calls, and some that change the world.
func (a *arena) observe(log func(...any)) {
	a.OnSpawn("log", func(e shoal.Entity) { log("spawn", e) })
	a.OnDespawn("log", func(e shoal.Entity) {
		parent, _ := a.childOf.LastTarget(e)
		log("despawn", e, parent)
	})
	a.likes.OnChange("log", func(e, old, next shoal.Entity) { log("likes", e, old, next) })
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
	spawns    int // what it announces, if not 0
	phase     int
}

func (b blueprint) conflicts(other blueprint) bool {
	return b.phase != other.phase ||
		slices.ContainsFunc(b.accesses, func(a accessKind) bool { return slices.ContainsFunc(other.accesses, a.conflicts) })
}

func (b blueprint) adds() bool {
	return slices.ContainsFunc(b.accesses, func(a accessKind) bool { return a.name == "add to" })
}

// allows reports whether the engine accepts the system with one more access.
func (b blueprint) allows(a accessKind) bool {
	oneTask := b.body == "once" || b.body == "turns"
	return b.body != "exclusive" && (b.body != "range" || !a.column) && (oneTask || a.column || a.deferred || !a.writes) &&
		!slices.ContainsFunc(b.accesses, func(had accessKind) bool {
			writesAndAdds := had.deferred && a.deferred && had.name != a.name
			return had.conflicts(a) && (writesAndAdds || !oneTask && (had.lookup || a.lookup) || b.body == "turns" && (had.deferred || a.deferred))
		})
}

func randomBlueprints(rng *rand.Rand) []blueprint {
	systems, phase := make([]blueprint, 5+rng.IntN(8)), 0
	for i := range systems {
		b := &systems[i]
		b.body = PickFrom(rng, []string{"each", "each", "each", "each", "each", "range", "range", "once", "once", "turns", "levels", "exclusive"})
		if b.body == "levels" {
			b.accesses = accessesTo[int32]("C")[1:2:2] // the write that it makes anyway
		}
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
		if b.body != "exclusive" {
			b.spawns = PickFrom(rng, []int{0, 0, 0, 3, 60})
		}
	}
	return systems
}

// dealOut gives each system one of the accesses that none has had, so that a few rounds
// try them all. It returns the rest.
func dealOut(unused []accessKind, systems []blueprint) []accessKind {
	for i := range systems {
		b := &systems[i]
		if next := slices.IndexFunc(unused, b.allows); next >= 0 {
			b.accesses = append(b.accesses, unused[next])
		}
		for _, had := range b.accesses {
			unused = slices.DeleteFunc(unused, func(a accessKind) bool { return a.name == had.name && a.over == had.over })
		}
	}
	return unused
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
	if b.spawns > 0 {
		sys.Spawns(func(int) int { return b.spawns })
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
	case "levels":
		a.descend(sys, visit)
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
	a := newArena(w)
	if seed%2 == 0 {
		a.observe(func(event ...any) { reports = append(reports, fmt.Sprintln(event...)) })
	}
	a.populate()
	s, ticks, step := a.Schedule(workers), 2, uint64(0)
	add := func() {
		for i, b := range systems {
			if i > 0 && b.phase != systems[i-1].phase {
				s.Barrier()
			}
			s.Add(fmt.Sprint(i), func(sys *shoal.System) {
				a.setUp(sys, b, func() func() {
					leave := r.enter(i, step)
					if workers > 1 {
						dawdle()
					}
					return leave
				})
			})
		}
		a.compete(s, seed%3 == 0)
		s.Barrier()
		s.Add("count", Once(func(*shoal.Task) { step++ }))
	}
	if seed%5 < 2 { // the same work, as sub-steps
		s.Repeat(ticks, func() {
			if slices.ContainsFunc(systems, blueprint.adds) { // which must not pile up
				s.Add("clear", func(sys *shoal.System) {
					channelOf(w).Write(sys)
					sys.Once(IdleBody)
				})
			}
			add()
		})
		ticks = 1
	} else {
		add()
	}
	for range 2 {
		RunTicks(t, s, ticks)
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
	unused := slices.Clone(accessKinds)
	soak.Rounds(t, soak.Seeds(20), func(seed uint64) {
		rng := NewRNG(seed, 0)
		systems := randomBlueprints(rng)
		unused = dealOut(unused, systems)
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
	t.Logf("%d of %d kinds of access were not tried", len(unused), len(accessKinds))
	assert.Positive(t, sideBySide, "no two systems ran side by side")
	assert.Positive(t, ownChunks, "no two chunks ran side by side")
}

func TestRaceSystemsOverlapUnlessTheyConflict(t *testing.T) {
	soak.Rounds(t, 1, func(seed uint64) {
		rng := NewRNG(seed, 0)
		for _, first := range accessKinds {
			defer soak.UseProcs(PickFrom(rng, []int{1, 2, 4}))()
			w := shoal.NewWorld()
			for _, second := range accessKinds {
				// The first system waits for the second: briefly if that must
				// not come, and if it must, for longer than any machine takes.
				conflict, patience := first.conflicts(second), 20*time.Second
				if conflict {
					patience = 5 * time.Millisecond
				}
				arrived, met := make(chan struct{}), false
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
