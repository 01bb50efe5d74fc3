package world_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

type (
	crate struct{ Label string }
	load  struct{ A, B float64 }
	mark  struct{}
	cargo struct {
		Crate crate
		Load  load
	}
)

// shipping makes random changes, by batches or one by one, and returns the
// digest and the order of iteration after each.
func shipping(t *testing.T, batches bool, within func(*shoal.World, func(shoal.Commands))) (history []any) {
	w, rng := shoal.NewWorld(shoal.Limit(1<<20)), rand.New(rand.NewPCG(1, 2))
	cargoes, crates := shoal.NewBundle[cargo](w), shoal.NewComponent[crate](w)
	loads, marks := shoal.NewComponent[load](w), shoal.NewComponent[mark](w)
	queries := []*shoal.Query{w.Query(), w.Query(marks), w.Query(shoal.Without(marks)), w.Query(loads, shoal.Without(crates))}
	for step := range 40 {
		q, choice := queries[rng.IntN(len(queries))], rng.IntN(6)
		matching := slices.Collect(q.Entities())
		values := make([]cargo, rng.IntN(5000)+1)
		for i := range values {
			values[i] = cargo{crate{fmt.Sprint(i % 7)}, load{float64(i), float64(step)}}
		}
		handles := make([]shoal.Entity, len(values))
		within(w, func(c shoal.Commands) {
			either := func(all func(), one func(shoal.Entity)) {
				if batches {
					all()
					return
				}
				for _, e := range matching {
					one(e)
				}
			}
			switch {
			case choice < 2 && batches:
				cargoes.SpawnAll(c, values, handles)
			case choice < 2:
				for i, v := range values {
					handles[i] = cargoes.Spawn(c, v)
				}
			case choice == 2:
				either(func() { marks.SetAll(c, q, mark{}) }, func(e shoal.Entity) { marks.Set(c, e, mark{}) })
			case choice == 3:
				either(func() { cargoes.SetAll(c, q, values[0]) }, func(e shoal.Entity) { cargoes.Set(c, e, values[0]) })
			case choice == 4:
				either(func() { crates.RemoveAll(c, q) }, func(e shoal.Entity) { crates.Remove(c, e) })
			default:
				either(func() { q.DespawnAll(c) }, c.Despawn)
			}
			if step%8 == 7 && len(matching) > 0 {
				c.SetName(matching[0], fmt.Sprint(step))
			}
		})
		require.NoError(t, probe.CheckInvariants(w))
		history = append(history, handles, DigestOf(t, w), slices.Collect(queries[0].Entities()), w.Stats().Applied)
	}
	return history
}

func TestBatchesEqualTheirSingleChanges(t *testing.T) {
	for name, within := range map[string]func(*shoal.World, func(shoal.Commands)){
		"idle": func(w *shoal.World, change func(shoal.Commands)) { change(w) },
		"locked": func(w *shoal.World, change func(shoal.Commands)) {
			defer w.Lock()()
			change(w)
		},
		"task": func(w *shoal.World, change func(shoal.Commands)) {
			s := shoal.NewSchedule(w)
			s.Add("change", Once(func(t *shoal.Task) { change(t) }))
			RunTicks(t, s, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			singles, batches := shipping(t, false, within), shipping(t, true, within)
			for i := range singles {
				require.Equal(t, singles[i], batches[i], "step %d", i/4)
			}
		})
	}
}
