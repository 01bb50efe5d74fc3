package race_test

import (
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// mirrorLinks has observers keep a copy of the links, for checkMirror.
func (x *trial) mirrorLinks() {
	for onDeath, r := range x.relations {
		mirror := map[shoal.Entity]shoal.Entity{}
		x.mirrors[onDeath] = mirror
		r.OnChange("mirror", func(source, old, next shoal.Entity) {
			if old != mirror[source] || old == next {
				x.misheard++
			}
			if mirror[source] = next; next == (shoal.Entity{}) {
				delete(mirror, source)
			}
		})
	}
}

func (x *trial) checkMirror() {
	require.Zero(x.t, x.misheard, "calls of OnChange with the wrong old target")
	for onDeath, mirror := range x.mirrors {
		if mirror == nil {
			continue
		}
		require.Len(x.t, mirror, len(x.links[onDeath]))
		for source, l := range x.links[onDeath] {
			require.Equal(x.t, l.target, mirror[source])
		}
	}
}

// addLinkQueries adds queries with terms on links.
func (x *trial) addLinkQueries() {
	likes := shoal.NewRelation[Likes](x.w, shoal.Unlink)
	for linked, term := range []shoal.Term{shoal.Without(likes), likes} {
		x.queries = append(x.queries, modelQuery{x.w.Query(term), func(e shoal.Entity, _ Contents) bool {
			_, has := x.links[shoal.Unlink][e]
			return has == (linked == 1)
		}})
	}
}

// ServesUnder names a relation that random schedules keep free of cycles.
type ServesUnder struct{}

func servesUnder(w *shoal.World) shoal.Relation[ServesUnder] {
	return shoal.NewRelation[ServesUnder](w, shoal.Unlink)
}

// enlist links e to an elder. Only links to lower handles are made, so no cycle can close.
func (a *arena) enlist(c shoal.Commands, e, elder shoal.Entity, _ uint64) {
	if elder.Bits() < e.Bits() {
		a.under.Set(c, e, elder)
	}
}

// descend gives a system a body that mixes each parent's new gauge into its children's, and then calls visit.
func (a *arena) descend(sys *shoal.System, visit func(*shoal.Task, []shoal.Entity) error) {
	own := shoal.Write[gauge[int32]](sys)
	shoal.EachLevel(sys, a.under, own, func(task *shoal.Task, parents []*gauge[int32]) error {
		for i, parent := range parents {
			if g := &own.In(task)[i]; parent != nil {
				g.N = Stir(parent.N, g.N)
			}
		}
		return visit(task, task.Entities())
	})
}

var familyAccesses = []accessKind{
	{name: "match", over: "links", column: true, declare: func(w *shoal.World, sys *shoal.System) touch {
		sys.Where(shoal.Without(shoal.NewRelation[ChildOf](w, shoal.Cascade)))
		return func(_ *shoal.Task, _ int, _ shoal.Entity, sum uint64) uint64 { return sum }
	}},
	{name: "scribble on", over: "scratch memory", declare: func(*shoal.World, *shoal.System) touch {
		return func(task *shoal.Task, _ int, _ shoal.Entity, sum uint64) uint64 {
			pad := shoal.Scratch[uint64](task, 1+int(sum>>32%5))
			pad[0] += sum
			return Stir(pad[0], pad[len(pad)-1])
		}
	}},
}

// copyTree copies a tree at once, under a lock or in a task. It is no op, because it gives
// only the root's handle, and a later call of the same barrier could end the others unseen.
func (x *trial) copyTree() {
	onDeath, c := rapid.IntRange(0, 1).Draw(x.t, "relation"), &caller{trial: x, c: x.w}
	r, root := x.relations[onDeath], c.handle(rapid.IntRange(0, MaxValue).Draw(x.t, "root"))
	if l, linked := x.links[onDeath][root]; linked {
		root = l.target // which has a child
	}
	family, children := []shoal.Entity{root}, x.sources(onDeath)
	for i := 0; i < len(family); i++ {
		family = append(family, without(children[family[i]], root)...)
	}
	var twin shoal.Entity
	switch rapid.SampledFrom([]string{"at once", "under a lock", "in a task"}).Draw(x.t, "way") {
	case "at once":
		twin = r.CopyTree(x.w, root)
	case "under a lock":
		unlock := x.w.Lock()
		twin = r.CopyTree(x.w, root)
		x.check()
		unlock()
	default:
		s := shoal.NewSchedule(x.w, shoal.Workers(2))
		s.Add("copy", Once(func(task *shoal.Task) { c.c, twin = task, r.CopyTree(task, root) }))
		require.NoError(x.t, s.Run(x.t.Context(), 1))
	}
	if !x.alive(root) {
		require.Zero(x.t, twin)
		x.count(false)
		return
	}
	c.born = []shoal.Entity{twin}
	for i := 0; i < len(c.born); i++ {
		c.born = append(c.born, without(slices.Collect(r.Sources(c.born[i])), twin)...)
	}
	require.Len(x.t, c.born, len(family))
	for i, e := range family {
		c.then(func() { x.spawn(c.born[i], x.live[e]) })
		for onDeath, links := range x.links {
			if l, linked := links[e]; linked {
				if inside := slices.Index(family, l.target); inside >= 0 {
					l.target = c.born[inside]
				}
				c.then(func() { x.setLink(shoal.OnDeath(onDeath), c.born[i], l.target) })
			}
		}
	}
	x.commit(c)
}

func without(all []shoal.Entity, e shoal.Entity) []shoal.Entity {
	return slices.DeleteFunc(all, func(other shoal.Entity) bool { return other == e })
}

// mourn logs, in an observer, the targets that a dead entity had.
func (x *trial) mourn(e shoal.Entity) {
	for onDeath, r := range x.relations {
		if target, ok := r.LastTarget(e); ok {
			x.observed.add(e, "had", onDeath, target)
		}
	}
}

// checkTargetTerms checks the term for each target.
func (x *trial) checkTargetTerms() {
	for onDeath, r := range x.relations {
		for target, sources := range x.sources(onDeath) {
			require.ElementsMatch(x.t, sources, slices.Collect(x.w.Query(r.To(target)).Entities()))
		}
	}
}
