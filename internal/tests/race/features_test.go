package race_test

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

type modelLink struct {
	target shoal.Entity
	serial int
}

type modelRelation interface {
	Set(c shoal.Commands, source, target shoal.Entity)
	Remove(c shoal.Commands, source shoal.Entity)
	Target(source shoal.Entity) (shoal.Entity, bool)
	Sources(target shoal.Entity) iter.Seq[shoal.Entity]
	LastTarget(source shoal.Entity) (shoal.Entity, bool)
	To(target shoal.Entity) shoal.Term
	CopyTree(c shoal.Commands, root shoal.Entity) shoal.Entity
	OnChange(name string, observe func(source, old, next shoal.Entity)) (cancel func())
}

// modelMarks says, for each component, whether it counts as added and as changed.
type modelMarks [TestComponents][2]bool

// An eventLog has each entity's events in order. The reference does not know the
// order of a batch's entities, so TestRaceRandomSchedules covers that across them.
type eventLog map[shoal.Entity][]string

func (l eventLog) add(e shoal.Entity, event ...any) { l[e] = append(l[e], fmt.Sprintln(event...)) }

func (x *trial) addFeatures() {
	x.relations = [2]modelRelation{shoal.NewRelation[Likes](x.w, shoal.Unlink), shoal.NewRelation[ChildOf](x.w, shoal.Cascade)}
	x.watchers = shoal.NewSchedule(x.w, shoal.Workers(2))
	for part, k := range x.kinds[:TestComponents] {
		x.watched[part][0] = AddWatcher(x.watchers, fmt.Sprint("added ", part), shoal.Added(k.Term))
		x.watched[part][1] = AddWatcher(x.watchers, fmt.Sprint("changed ", part), shoal.Changed(k.Term))
	}
	if rapid.Bool().Draw(x.t, "reads removals") { // which turns direct paths off too
		for part, k := range x.kinds[:TestComponents] {
			x.removed = append(x.removed, AddRemovalsReader(x.watchers, fmt.Sprint("removed ", part), k.Removed))
		}
		x.removed = append(x.removed, AddRemovalsReader(x.watchers, "despawned", shoal.Despawned))
	}
	x.addLinkQueries()
	x.addDraws()
	if rapid.Bool().Draw(x.t, "mirrored") {
		x.mirrorLinks()
	}
	if !rapid.Bool().Draw(x.t, "observed") {
		return // observers turn the direct paths off
	}
	x.observed = eventLog{}
	x.w.OnSpawn("spawn", func(e shoal.Entity) { x.observed.add(e, "spawn") })
	for part, k := range x.kinds[:TestComponents] {
		k.OnAdd(func(e shoal.Entity, v int) { x.observed.add(e, "add", part, v) })
		k.OnRemove(func(e shoal.Entity, v int) { x.observed.add(e, "remove", part, v) })
	}
	x.w.OnDespawn("despawn", func(e shoal.Entity) {
		x.observed.add(e, "despawn")
		x.mourn(e)
	})
}

// addDraws has a watcher count each query's entities, and draw one.
func (x *trial) addDraws() {
	x.watchers.Add("draw", func(sys *shoal.System) {
		var readers []shoal.QueryReader
		for _, q := range x.queries {
			readers = append(readers, q.Read(sys))
		}
		Once(func(task *shoal.Task) {
			x.draws = nil
			for i, r := range readers {
				rng := task.RandAt(i, 0)
				e, _ := r.Random(&rng)
				x.draws = append(x.draws, modelDraw{r.Len(), e})
			}
		})(sys)
	})
}

type modelDraw struct {
	among int
	drawn shoal.Entity
}

// writeSome has a system change and mark some values of the first component.
func (x *trial) writeSome() {
	s, chosen := shoal.NewSchedule(x.w, shoal.Workers(3)), rapid.Uint8().Draw(x.t, "chosen")
	isChosen := func(e shoal.Entity) bool { return chosen>>(e.Index()%8)%2 == 1 }
	s.Add("write some", func(sys *shoal.System) {
		health := shoal.WriteSome[Health](sys)
		sys.ChunkSize(2)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			if isChosen(e) {
				health.In(task)[row] /= 2
				health.Mark(task, row)
			}
		})
	})
	require.NoError(x.t, s.Run(x.t.Context(), 1))
	for e, values := range x.live {
		if values[0] != Absent && isChosen(e) {
			values[0] /= 2
			x.live[e] = values
			x.touch(e, 0)
		}
	}
}

func (r *reference) spawn(e shoal.Entity, c Contents) {
	r.count(true)
	r.events.add(e, "spawn")
	r.live[e] = NoContents()
	r.become(e, c)
}

// become gives a live entity new contents, with the events and marks of its gains and losses.
func (r *reference) become(e shoal.Entity, next Contents) {
	marks := r.marks[e]
	for part, old := range r.live[e] {
		switch {
		case old == Absent && next[part] != Absent:
			r.events.add(e, "add", part, next[part])
			marks[part] = [2]bool{true, true}
		case old != Absent && next[part] == Absent:
			r.events.add(e, "remove", part, old)
			marks[part], r.losses[part] = [2]bool{}, append(r.losses[part], e)
		}
	}
	r.live[e], r.marks[e] = next, marks
}

func (r *reference) touch(e shoal.Entity, parts ...int) {
	marks := r.marks[e]
	for _, part := range parts {
		marks[part][1] = true
	}
	r.marks[e] = marks
}

// changeLink has change made at the end of the barrier, for a source that is alive now.
func (r *reference) changeLink(source shoal.Entity, change func() (applied bool)) {
	if !r.alive(source) {
		r.count(false)
		return
	}
	r.linking = append(r.linking, func() { r.count(!r.alive(source) || change()) })
}

func (r *reference) setLink(onDeath shoal.OnDeath, source, target shoal.Entity) {
	r.changeLink(source, func() bool {
		links := r.links[onDeath]
		switch old, had := links[source]; {
		case had && old.target == target:
		case onDeath == shoal.Unlink && !r.alive(target):
			delete(links, source)
		default:
			r.linked++
			links[source] = modelLink{target, r.linked}
		}
		return true
	})
}

// settle ends a barrier: it makes the links, and cuts those of the dead until none is left.
func (r *reference) settle() {
	earlier := r.linked
	for _, change := range r.linking {
		change()
	}
	r.linking = nil
	had := [2]map[shoal.Entity]modelLink{maps.Clone(r.links[0]), maps.Clone(r.links[1])}
	// A new link to a dead target is never made, though it dooms its source.
	maps.DeleteFunc(had[shoal.Cascade], func(_ shoal.Entity, l modelLink) bool { return l.serial > earlier && !r.alive(l.target) })
	for again := true; again; {
		again = false
		for onDeath, links := range r.links {
			for source, l := range links {
				if r.alive(source) && r.alive(l.target) {
					continue
				}
				if delete(links, source); r.alive(source) && shoal.OnDeath(onDeath) == shoal.Cascade {
					r.despawn(source)
					again = true
				}
			}
		}
	}
	for onDeath, links := range had {
		for source, l := range links {
			if !r.alive(source) {
				r.events.add(source, "had", onDeath, l.target)
			}
		}
	}
}

func (c *caller) link(e shoal.Entity, k *TestKind, v int) {
	onDeath, target := shoal.OnDeath(k.Parts[0]%2), c.handle(v%8)
	c.relations[onDeath].Set(c.c, e, target)
	c.then(func() { c.setLink(onDeath, e, target) })
}

func (c *caller) unlink(e shoal.Entity, k *TestKind, _ int) {
	onDeath := k.Parts[0] % 2
	c.relations[onDeath].Remove(c.c, e)
	c.then(func() {
		c.changeLink(e, func() bool {
			_, had := c.links[onDeath][e]
			delete(c.links[onDeath], e)
			return had
		})
	})
}

func (c *caller) copy(e shoal.Entity, _ *TestKind, _ int) {
	twin := c.c.Copy(e)
	values, alive := c.live[e]
	if !alive {
		c.then(func() {
			require.Zero(c.t, twin)
			c.count(false)
		})
		return
	}
	c.born = append(c.born, twin)
	c.then(func() { c.spawn(twin, values) })
	for onDeath, links := range c.links {
		if l, ok := links[e]; ok {
			c.then(func() { c.setLink(shoal.OnDeath(onDeath), twin, l.target) })
		}
	}
}

func (c *caller) touchPart(e shoal.Entity, k *TestKind, _ int) {
	k = c.kinds[k.Parts[0]]
	k.Touch(c.c, e)
	c.then(func() {
		if c.count(c.hasAny(e, k)) {
			c.touch(e, k.Parts...)
		}
	})
}

// sources returns the sources of each target, in the order of linking.
func (r *reference) sources(onDeath int) map[shoal.Entity][]shoal.Entity {
	links, sources := r.links[onDeath], map[shoal.Entity][]shoal.Entity{}
	for _, e := range slices.SortedFunc(maps.Keys(links), func(a, b shoal.Entity) int { return cmp.Compare(links[a].serial, links[b].serial) }) {
		sources[links[e].target] = append(sources[links[e].target], e)
	}
	return sources
}

func (x *trial) checkLinks() {
	for onDeath, links := range x.links {
		sources := x.sources(onDeath)
		for _, e := range x.known {
			target, ok := x.relations[onDeath].Target(e)
			got := slices.Collect(x.relations[onDeath].Sources(e))
			if want, linked := links[e]; target != want.target || ok != linked || !slices.Equal(got, sources[e]) {
				x.t.Fatalf("in relation %d, %v has the target %v and the sources %v; want %v and %v", onDeath, e, target, got, want.target, sources[e])
			}
		}
	}
}

func (x *trial) checkEvents() {
	if x.observed != nil {
		require.Equal(x.t, x.events, x.observed)
	}
	clear(x.events)
	clear(x.observed)
}

func (x *trial) checkMarks() {
	require.NoError(x.t, x.watchers.Run(x.t.Context(), 1))
	for part, takes := range x.watched {
		for sort, take := range takes {
			want := slices.DeleteFunc(slices.Collect(maps.Keys(x.marks)), func(e shoal.Entity) bool { return !x.marks[e][part][sort] })
			require.ElementsMatch(x.t, want, take(), "%s(component %d)", [...]string{"Added", "Changed"}[sort], part)
		}
	}
	for part, take := range x.removed {
		require.ElementsMatch(x.t, x.losses[part], take(), "the losses of component %d, or for the last the deaths", part)
	}
	for i, draw := range x.draws {
		want := x.matching(x.queries[i])
		require.Len(x.t, want, draw.among, "query %d", i)
		if want == nil {
			want = []shoal.Entity{{}}
		}
		require.Contains(x.t, want, draw.drawn, "query %d", i)
	}
	x.checkTargetTerms()
	clear(x.marks)
	clear(x.losses[:])
}

func (x *trial) checkDynamic() {
	e := x.known[len(x.known)-1]
	want, alive := x.live[e]
	if !alive {
		want = NoContents()
	}
	require.Equal(x.t, want, ReadContents(x.kinds, func(k *TestKind) int { return k.Dynamic(e) }))
	require.Len(x.t, x.w.Components(e), len(slices.DeleteFunc(want[:], func(v int) bool { return v == Absent })))
}
