package race_test

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/random"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/internal/tests/soak"
	"github.com/shoal-ecs/shoal/network"
	"github.com/shoal-ecs/shoal/shard"
)

// To cover a new feature, add its state to reference, its calls to modelOps,
// and its reads to modelChecks. Each call is then made in each of modelModes.

// A reference is a world made of maps. Tasks may read it; only the test changes it.
type reference struct {
	live  map[shoal.Entity]Contents
	names map[shoal.Entity]string
	last  map[uint32]uint32 // the last generation issued, by index
	stats shoal.Stats
	seed  uint64

	links   [2]map[shoal.Entity]modelLink      // by OnDeath, then by source
	linking []func()                           // waits for the end of the barrier
	linked  int                                // how many links have been made
	marks   map[shoal.Entity]modelMarks        // since the watchers last ran
	losses  [TestComponents + 1][]shoal.Entity // likewise, by component; the last has the deaths
	events  eventLog                           // since the last check

	edges       modelEdges    // nil without a graph
	edgeChanges []func() bool // wait for the end of the barrier
}

// count notes whether a change did something, and passes that on.
func (r *reference) count(applied bool) bool {
	if applied {
		r.stats.Applied++
	} else {
		r.stats.Skipped++
	}
	return applied
}

func (r *reference) alive(e shoal.Entity) bool {
	_, ok := r.live[e]
	return ok
}

func (r *reference) despawn(e shoal.Entity) {
	if r.count(r.alive(e)) {
		r.become(e, NoContents())
		r.events.add(e, "despawn")
		r.losses[TestComponents] = append(r.losses[TestComponents], e)
	}
	delete(r.live, e)
	delete(r.names, e)
}

func (r *reference) set(e shoal.Entity, kinds []*TestKind, k *TestKind, v int) {
	if r.count(r.alive(e)) {
		r.become(e, r.live[e].With(kinds, k, v))
		r.touch(e, k.Parts...)
	}
}

func (r *reference) hasAny(e shoal.Entity, k *TestKind) bool {
	return r.alive(e) && r.live[e] != r.live[e].Without(k)
}

func (r *reference) remove(e shoal.Entity, k *TestKind) {
	if r.count(r.hasAny(e, k)) {
		r.become(e, r.live[e].Without(k))
	}
}

func (r *reference) setName(e shoal.Entity, name string) {
	taken := name != "" && r.names[e] != name && slices.Contains(slices.Collect(maps.Values(r.names)), name)
	if r.count(r.alive(e) && !taken) {
		r.names[e] = name
	}
}

type modelQuery struct {
	*shoal.Query
	matches func(shoal.Entity, Contents) bool
}

// A trial is a world beside its reference.
type trial struct {
	*reference
	t       *rapid.T
	w       *shoal.World
	kinds   []*TestKind
	queries []modelQuery
	known   []shoal.Entity // live, dead and forged
	reports int64
	calls   int64

	graph     network.Graph[int]
	relations [2]modelRelation                 // by OnDeath
	observed  eventLog                         // nil without observers
	mirrors   [2]map[shoal.Entity]shoal.Entity // nil without observers of links
	misheard  int
	draws     []modelDraw // by query, when the watchers last ran
	watchers  *shoal.Schedule
	watched   [TestComponents][2]func() []shoal.Entity // Added and Changed
	removed   []func() []shoal.Entity                  // as the losses; nil if no system reads them
}

// The world of a trial starts with so many shards, of so many usable slots.
const trialShards, trialSlots = 2, 5

func newTrial(t *rapid.T) *trial {
	x := &trial{t: t, reference: &reference{
		live: map[shoal.Entity]Contents{}, names: map[shoal.Entity]string{}, last: map[uint32]uint32{},
		links: [2]map[shoal.Entity]modelLink{{}, {}}, marks: map[shoal.Entity]modelMarks{}, events: eventLog{},
	}}
	var options []shoal.WorldOption
	if rapid.Bool().Draw(t, "limited") {
		options = append(options, shoal.Limit(1<<20))
	}
	x.w = shoal.NewWorld(append(options, shoal.Seed(x.seed), shoal.Strict(func(error) { x.reports++ }))...)
	probe.CrampShards(x.w, trialShards, trialSlots)
	x.kinds = TestKinds(x.w)
	x.known = []shoal.Entity{{}, entity.New(9*shard.Size, 1), entity.New(shard.Size-1, 1<<31|1)}
	k := x.kinds
	x.queries = []modelQuery{
		{x.w.Query(k[0].Term), func(_ shoal.Entity, c Contents) bool { return c[0] != Absent }},
		{x.w.Query(k[1].Term, shoal.Without(k[2].Term)), func(_ shoal.Entity, c Contents) bool { return c[1] != Absent && c[2] == Absent }},
		{x.w.Query(shoal.AnyOf(k[2].Term, k[3].Term)), func(_ shoal.Entity, c Contents) bool { return c[2] != Absent || c[3] != Absent }},
		{x.w.Query(k[7].Term, shoal.Optional(k[0].Term)), func(_ shoal.Entity, c Contents) bool { return !slices.Contains(c[3:6], Absent) }},
		{x.w.Query(), func(shoal.Entity, Contents) bool { return true }},
	}
	x.addFeatures()
	x.addGraph()
	return x
}

func (x *trial) matching(q modelQuery) (found []shoal.Entity) {
	for e, c := range x.live {
		if q.matches(e, c) {
			found = append(found, e)
		}
	}
	return found
}

// A modelCall is one random call. It is drawn ahead, so that a task can make it.
type modelCall struct {
	Op                         string
	Entity, Kind, Query, Value int
}

// A caller makes calls on the world, and notes what they should do. It belongs
// to one goroutine.
type caller struct {
	*trial
	c       shoal.Commands
	born    []shoal.Entity
	effects []func()
	q       modelQuery // of the current call

	graphWriter network.Writer[int] // in a task
}

func (c *caller) then(effect func()) { c.effects = append(c.effects, effect) }

func (c *caller) thenEach(entities []shoal.Entity, effect func(e shoal.Entity)) {
	for _, e := range entities {
		c.then(func() { effect(e) })
	}
}

func (c *caller) spawned(k *TestKind, v int, born ...shoal.Entity) {
	c.born = append(c.born, born...)
	for i, e := range born {
		c.then(func() { c.spawn(e, NoContents().With(c.kinds, k, v+i)) })
	}
}

var modelNames = []string{"", "ada", "bob", "cy"}

var modelOps = map[string]func(c *caller, e shoal.Entity, k *TestKind, v int){
	"spawn bare": func(c *caller, _ shoal.Entity, _ *TestKind, _ int) { c.spawned(&TestKind{}, 0, c.c.Spawn()) },
	"spawn":      func(c *caller, _ shoal.Entity, k *TestKind, v int) { c.spawned(k, v, k.Spawn(c.c, v)) },
	"spawn all":  func(c *caller, _ shoal.Entity, k *TestKind, v int) { c.spawned(k, v, k.SpawnAll(c.c, v, v%12)...) },
	"despawn": func(c *caller, e shoal.Entity, _ *TestKind, _ int) {
		c.c.Despawn(e)
		c.then(func() { c.despawn(e) })
	},
	"set": func(c *caller, e shoal.Entity, k *TestKind, v int) {
		k.Set(c.c, e, v)
		c.then(func() { c.set(e, c.kinds, k, v) })
	},
	"remove": func(c *caller, e shoal.Entity, k *TestKind, _ int) {
		k.Remove(c.c, e)
		c.then(func() { c.remove(e, k) })
	},
	"name": func(c *caller, e shoal.Entity, _ *TestKind, v int) {
		name := modelNames[v%len(modelNames)]
		c.c.SetName(e, name)
		c.then(func() { c.setName(e, name) })
	},
	"link":       (*caller).link,
	"link again": (*caller).link, // twice as likely, so that chains and cycles form
	"unlink":     (*caller).unlink,
	"copy":       (*caller).copy,
	"touch":      (*caller).touchPart,
	"edge":       func(c *caller, e shoal.Entity, _ *TestKind, v int) { c.changeEdge(e, v) },
	"despawn all": func(c *caller, _ shoal.Entity, _ *TestKind, _ int) {
		c.q.DespawnAll(c.c)
		c.thenEach(c.matching(c.q), c.despawn)
	},
	"set all": func(c *caller, _ shoal.Entity, k *TestKind, v int) {
		k.SetAll(c.c, c.q.Query, v)
		c.thenEach(c.matching(c.q), func(e shoal.Entity) { c.set(e, c.kinds, k, v) })
	},
	"remove all": func(c *caller, _ shoal.Entity, k *TestKind, _ int) {
		k.RemoveAll(c.c, c.q.Query)
		having := slices.DeleteFunc(c.matching(c.q), func(e shoal.Entity) bool { return !c.hasAny(e, k) })
		c.thenEach(having, func(e shoal.Entity) { c.remove(e, k) })
	},
}

var modelCalls = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) modelCall {
	number := rapid.IntRange(0, MaxValue-1)
	op := rapid.SampledFrom(slices.Sorted(maps.Keys(modelOps))).Draw(t, "op")
	return modelCall{op, number.Draw(t, "entity"), number.Draw(t, "kind"), number.Draw(t, "query"), number.Draw(t, "value")}
}), 1, 8)

func (c *caller) call(calls ...modelCall) *caller {
	for _, call := range calls {
		c.q = c.queries[call.Query%len(c.queries)]
		modelOps[call.Op](c, c.handle(call.Entity), c.kinds[call.Kind%len(c.kinds)], call.Value)
	}
	return c
}

// handle gives the newest handles for small numbers, which are the likeliest.
func (c *caller) handle(number int) shoal.Entity {
	handles := slices.Concat(c.known, c.born)
	return handles[len(handles)-1-number%len(handles)]
}

// issue checks the callers' new handles: each is the next of a slot that was
// free, and outside ticks that of the lowest.
func (x *trial) issue(callers ...*caller) {
	used := map[uint32]bool{}
	for e := range x.live {
		used[e.Index()] = true
	}
	usable := func(i uint32) bool {
		return !used[i] && (i >= trialShards*shard.Size || i%shard.Size >= shard.Size-trialSlots)
	}
	for _, c := range callers {
		for _, e := range c.born {
			require.True(x.t, usable(e.Index()), "the slot of %v is not free", e)
			require.Equal(x.t, x.last[e.Index()]+1, e.Generation(), "the generation of %v", e)
			for i := uint32(0); c.c == shoal.Commands(x.w) && i < e.Index(); i++ {
				if i < trialShards*shard.Size && i%shard.Size == 0 {
					i += shard.Size - trialSlots
				}
				if i < e.Index() && usable(i) {
					x.t.Fatalf("got %v while index %#x was free", e, i)
				}
			}
			used[e.Index()], x.last[e.Index()] = true, e.Generation()
			x.known = append(x.known, e)
		}
		x.calls += int64(len(c.effects))
	}
}

// commit has the reference catch up with the callers, in their order.
func (x *trial) commit(callers ...*caller) {
	x.issue(callers...)
	for _, c := range callers {
		for _, effect := range c.effects {
			effect()
		}
	}
	x.settle()
	x.settleEdges()
}

// tick makes random calls from the tasks of some systems. With failure not nil,
// a last system returns it.
func (x *trial) tick(failure error) (callers []*caller) {
	s := shoal.NewSchedule(x.w, shoal.Workers(rapid.SampledFrom([]int{3, 1, 2, 8}).Draw(x.t, "workers")))
	for system, tasks := range rapid.SliceOfN(rapid.SliceOfN(modelCalls, 1, 4), 1, 3).Draw(x.t, "systems") {
		first := len(callers)
		callers = append(callers, make([]*caller, len(tasks))...)
		s.Add(fmt.Sprint(system), func(sys *shoal.System) {
			out := x.writeGraph(sys)
			if n := rapid.IntRange(-20, 20).Draw(x.t, "announced spawns"); n >= 0 {
				sys.Spawns(func(int) int { return n })
			}
			EachIndex(sys, len(tasks), func(task *shoal.Task, i int) error {
				runtime.Gosched() // so that other workers get tasks
				callers[first+i] = (&caller{trial: x, c: task, graphWriter: out}).call(tasks[i]...)
				return nil
			})
		})
	}
	s.Add("end", func(sys *shoal.System) { sys.Once(func(*shoal.Task) error { return failure }) })
	require.ErrorIs(x.t, s.Run(x.t.Context(), 1), failure)
	return callers
}

// deferring makes random calls on a locked world, which must not show them.
func (x *trial) deferring() *caller {
	c := (&caller{trial: x, c: x.w}).call(modelCalls.Draw(x.t, "calls")...)
	require.False(x.t, slices.ContainsFunc(c.born, x.w.Alive), "a deferred spawn is alive")
	require.ErrorIs(x.t, x.w.Reseed(x.seed+1), shoal.ErrLocked)
	x.check()
	return c
}

func (x *trial) reseed() {
	x.seed = rapid.Uint64().Draw(x.t, "seed")
	require.NoError(x.t, x.w.Reseed(x.seed))
}

func (x *trial) checkSeed() {
	require.Equal(x.t, shoal.Rand(random.Named("check").In(0).Derive(x.seed, x.w.Tick())), x.w.Rand("check"))
}

var modelModes = map[string]func(x *trial){
	"at once": func(x *trial) {
		for i, call := range modelCalls.Draw(x.t, "calls") {
			if i > 0 { // a check follows every mode
				x.check()
			}
			x.commit((&caller{trial: x, c: x.w}).call(call))
		}
	},
	"under locks": func(x *trial) {
		outer, inner := x.w.Lock(), x.w.Lock()
		first := x.deferring()
		outer()
		second := x.deferring()
		inner()
		x.commit(first, second)
	},
	"in a loop": func(x *trial) {
		var callers []*caller
		for range x.w.Query().Entities() {
			if callers = append(callers, x.deferring()); len(callers) == 2 {
				break
			}
		}
		x.commit(callers...)
	},
	"in tasks":         func(x *trial) { x.commit(x.tick(nil)...) },
	"shrink":           func(x *trial) { require.NoError(x.t, x.w.Shrink()) },
	"reseed":           (*trial).reseed,
	"copy a tree":      (*trial).copyTree,
	"write some":       (*trial).writeSome,
	"watch":            (*trial).checkMarks,
	"in a failed tick": func(x *trial) { x.issue(x.tick(ErrBoom)...) },
}

func TestRaceModel(t *testing.T) {
	soak.Rounds(t, soak.Seeds(6), func(seed uint64) {
		// Flags are rapid's only settings.
		for name, value := range map[string]any{"seed": seed | 1, "checks": 7, "steps": 28, "nofailfile": true, "shrinktime": "5s"} {
			require.NoError(t, flag.Set("rapid."+name, fmt.Sprint(value)))
		}
		rapid.Check(t, func(t *rapid.T) {
			x := newTrial(t)
			actions := map[string]func(*rapid.T){"": func(*rapid.T) { x.check() }}
			for name, mode := range modelModes {
				actions[name] = func(*rapid.T) { mode(x) }
			}
			t.Repeat(actions)
			soak.Operations.Add(x.calls)
		})
	})
}
