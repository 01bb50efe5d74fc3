package race_test

import (
	"github.com/stretchr/testify/require"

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
