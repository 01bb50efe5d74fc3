package checkpoint_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/shard"
)

func TestDiscardingAComponentJoinsTables(t *testing.T) {
	old := declared(registerNamed[oldTree])
	trees, health, want := shoal.NewComponent[oldTree](old), shoal.NewComponent[Health](old), shoal.NewWorld()
	watch := func(w *shoal.World) func() []shoal.Entity {
		s := shoal.NewSchedule(w)
		take := AddWatcher(s, "watch", shoal.Changed(shoal.NewComponent[Health](w)))
		return func() []shoal.Entity {
			RunTicks(t, s, 1)
			return take()
		}
	}
	var last shoal.Entity
	for i := range shard.Size + 100 {
		last = old.Spawn()
		if want.Spawn(); i%3 > 0 {
			health.Set(old, last, Health(i))
			shoal.NewComponent[Health](want).Set(want, last, Health(i))
		}
		if i%50 == 0 {
			trees.Set(old, last, anOldTree())
		}
	}
	watch(old)()
	touched := shoal.EntityFromBits(1<<32 | 51)
	health.Set(old, touched, 50)
	load := func() *shoal.World {
		return loadInto(t, declared(discarding("component T"), func(w *shoal.World) { shoal.NewComponent[Health](w) }), SnapshotOf(t, old))
	}
	w := load()
	assert.Equal(t, DigestOf(t, want), DigestOf(t, w))
	assert.Equal(t, SnapshotOf(t, w), SnapshotOf(t, load()))
	assert.Equal(t, []shoal.Entity{touched}, watch(w)(), "marks move with their rows")
}

func TestTwoComponentsMayBecomeOne(t *testing.T) {
	old := worldWith(version2{1})
	grams := shoal.NewComponent[version1](old)
	e := grams.Spawn(old, version1{2000})
	_, w := mustLoad[version2](t, SnapshotOf(t, old), versions)
	assert.Equal(t, version2{2}, ValueOf(t, shoal.NewComponent[version2](w), e))
	grams.Set(old, first, version1{})
	assert.ErrorContains(t, refusal[version2](t, SnapshotOf(t, old), versions), "two components that both become")
}

// A market has a value of T in each kind of place. It belongs to one test.
type market[T any] struct {
	*shoal.World
	price  shoal.Resource[T]
	stalls shoal.Grid[T]
	offers shoal.Messages[T]
	best   shoal.Totals[T]
	sales  shoal.Reduction[[]T]
	air    shoal.Neighbours[T]
}

func defineMarket[T any](w *shoal.World, radius float64) market[T] {
	shoal.NewComponent[T](w)
	return market[T]{
		w, shoal.NewResource[T](w), shoal.NewGrid[T](w, "stalls", shoal.Lattice{Width: 1, Height: 1}), shoal.NewMessages[T](w, "offers"),
		shoal.NewTotals(w, "best", *new(T), func(_, b T) T { return b }), shoal.NewCollection[T](w, "sales"),
		shoal.NewNeighbours[T](w, "air", shoal.Box{Size: shoal.Vec{X: 9, Y: 9}, Wrap: true}, radius),
	}
}

func oldMarket(t testing.TB) []byte {
	m, v := defineMarket[version1](shoal.NewWorld(), 1), version1{4000}
	shoal.NewComponent[version1](m.World).Spawn(m.World, v)
	registerNamed[oldTree](m.World)
	shoal.NewComponent[oldTree](m.World).Spawn(m.World, anOldTree())
	shoal.NewComponent[version1](m.World).Set(m.World, shoal.NewComponent[string](m.World).Spawn(m.World, "gone"), v)
	shoal.NewGrid[oldLeaf](m.World, "gone", shoal.Lattice{Width: 1, Height: 1})
	shoal.NewResource[struct{}](m.World)
	*m.price.Ref(), m.stalls.Cells()[0] = v, v
	s := shoal.NewSchedule(m.World)
	s.Add("trade", func(sys *shoal.System) {
		offers, best, sales, air := m.offers.Write(sys), m.best.Write(sys), m.sales.Write(sys), m.air.Write(sys)
		Once(func(task *shoal.Task) {
			offers.Send(task, first, v)
			best.Send(task, first, v)
			*sales.In(task) = append(*sales.In(task), v)
			air.Put(task, first, shoal.Vec{X: 7}, v)
		})(sys)
	})
	require.NoError(t, s.Run(t.Context(), 1))
	return SnapshotOf(t, m.World)
}

func newMarket() market[version3] {
	return defineMarket[version3](declared(registerNamed[newTree], matching(newTree{Tags: []string{"new"}}),
		converting(func(v version1) version2 { return version2{float64(v.Grams) / 1000} }),
		converting(func(v version2) version3 { return version3{v.Kilos, 1} }),
		discarding("component string"), discarding("grid gone"), discarding("resource struct {}")), 3)
}

// look returns what a system finds in flight and nearby.
func (m market[T]) look(t *testing.T, others ...shoal.Entity) (found []T) {
	s := shoal.NewSchedule(m.World)
	s.Add("trade", func(sys *shoal.System) {
		offers, best, air := m.offers.Read(sys), m.best.Read(sys), m.air.Read(sys)
		Once(func(task *shoal.Task) {
			found = append(slices.Collect(offers.For(first)), best.For(first))
			for _, n := range air.Near(task, shoal.Entity{}, shoal.Vec{}) {
				found = append(found, n.Payload)
			}
			for _, e := range others {
				found = append(found, best.For(e))
			}
		})(sys)
	})
	if err := s.Run(t.Context(), 1); err != nil {
		require.ErrorIs(t, err, shoal.ErrLimit)
	}
	return found
}

func TestValuesMigrateInsideParts(t *testing.T) {
	m, want := newMarket(), version3{4, 1}
	m.OnSpawn("spawns", func(e shoal.Entity) { t.Errorf("an observer heard of %v", e) })
	shoal.NewComponent[version3](m.World).OnAdd("adds", func(e shoal.Entity, _ version3) { t.Errorf("an observer heard of %v", e) })
	loadInto(t, m.World, oldMarket(t))
	assert.Equal(t, []version3{want, want, want}, append([]version3{*m.price.Ref(), m.stalls.Cells()[0]}, m.sales.Value()...))
	assert.Equal(t, []version3{want, want, want, {}}, m.look(t, shoal.EntityFromBits(1<<32|2)), "the last has no total, so the identity")
}

func TestDiscardLeavesOutOnlyWhatDoesNotFit(t *testing.T) {
	old := worldWith(Health(1))
	shoal.NewGrid[int](old, "heat", shoal.Lattice{Width: 1, Height: 1}).Cells()[0] = 7
	for width, want := range map[int][]int{1: {7}, 2: {0, 0}} {
		w := declared(registerNamed[Health], discarding("grid heat"), discarding("component T"))
		heat := shoal.NewGrid[int](w, "heat", shoal.Lattice{Width: width, Height: 1})
		assert.True(t, shoal.NewComponent[Health](loadInto(t, w, SnapshotOf(t, old))).Has(first))
		assert.Equal(t, want, heat.Cells())
	}
	assert.ErrorContains(t, refusal[Health](t, SnapshotOf(t, old), func(w *shoal.World) {
		shoal.NewGrid[int](w, "heat", shoal.Lattice{Width: 2, Height: 1})
	}), `shoal.Discard(w, "grid heat")`)
}

func TestIndexesAreRebuiltOrRefusedByName(t *testing.T) {
	square, cell := shoal.Lattice{Width: 3, Height: 3}, shoal.Cell{X: 2, Y: 1}
	old := worldWith(Health(1))
	rooms := shoal.NewOccupants(old, "rooms", square)
	Emit(t, old, 1, "put", 1, func(sys *shoal.System) func(*shoal.Task, int) {
		out := rooms.Write(sys)
		return func(task *shoal.Task, _ int) { out.Put(task, first, cell) }
	})
	_, w := mustLoad[Health](t, SnapshotOf(t, old), func(w *shoal.World) {
		rooms = shoal.NewOccupants(w, "rooms", shoal.Lattice{Width: 5, Height: 2, Wrap: true})
	})
	assert.Equal(t, []shoal.Entity{first}, rooms.At(cell))
	assert.ErrorContains(t, refusal[Health](t, SnapshotOf(t, old), func(w *shoal.World) {
		shoal.NewOccupants(w, "rooms", shoal.Lattice{Width: 2, Height: 3})
	}), `the occupants "rooms" was {Width:3`)
	assert.ErrorContains(t, refusal[Health](t, SnapshotOf(t, w), func(w *shoal.World) { shoal.NewOccupants(w, "rooms", square) }), "Wrap:true}")

	old = shoal.NewWorld()
	air := func(w *shoal.World, side float64) shoal.Neighbours[int] {
		return shoal.NewNeighbours[int](w, "air", shoal.Box{Size: shoal.Vec{X: side, Y: side}, Wrap: true}, 1)
	}
	Emit(t, old, 1, "put", 1, func(sys *shoal.System) func(*shoal.Task, int) {
		out := air(old, 9).Write(sys)
		return func(task *shoal.Task, _ int) { out.Put(task, first, shoal.Vec{}, 0) }
	})
	assert.ErrorContains(t, refusal[Health](t, SnapshotOf(t, old), func(w *shoal.World) { air(w, 8) }), `the neighbours "air" was {Box`)
}

func FuzzMigrate(f *testing.F) {
	payload := payloadOf(f, oldMarket(f))
	f.Add(payload)
	for _, change := range [][2]string{{"[]^2", "[]^1"}, {"[]^2", "[1]x"}, {"[2]c", "[0]c"}, {"int8", "func"}, {"Grams", "Kilos"}} {
		f.Add(bytes.ReplaceAll(payload, []byte(change[0]), []byte(change[1])))
	}
	f.Fuzz(func(t *testing.T, payload []byte) { migrateForged(t, payload) })
}

func TestForgedMigrationsAreRefusedOrSound(t *testing.T) {
	payload, rng, outcomes := payloadOf(t, oldMarket(t)), NewRNG(2, 0), map[bool]int{}
	for range 60 + Sized(200) {
		forged := slices.Clone(payload)
		forged[rng.IntN(len(forged))] ^= 1 << rng.IntN(8)
		outcomes[migrateForged(t, forged)]++
	}
	assert.Len(t, outcomes, 2)
}

// migrateForged is loadForged for a model that has changed.
func migrateForged(t *testing.T, payload []byte) (accepted bool) {
	m := newMarket()
	before := SnapshotOf(t, m.World)
	if m.Load(bytes.NewReader(framed(payload))) != nil {
		require.Equal(t, before, SnapshotOf(t, m.World))
		return false
	}
	require.NoError(t, probe.CheckInvariants(m.World))
	m.look(t)
	loadInto(t, newMarket().World, SnapshotOf(t, m.World))
	return true
}

func pairsInATick(t *testing.T, s *shoal.Schedule, survey shoal.Survey[int, struct{}]) (pairs int) {
	s.Add("count", func(sys *shoal.System) {
		survey.EachPair(sys, 0.1, func(_ *shoal.Task, _, _ *shoal.SurveyPoint[int, struct{}], _ shoal.Vec, _ float64) { pairs++ },
			func(a, b int) int { return a + b })
	})
	RunTicks(t, s, 1)
	return pairs
}

func TestASurveyListsItsPairsAgainForAnotherRadius(t *testing.T) {
	countPairs := func(w *shoal.World, radius float64, file []byte) int {
		air := shoal.NewNeighbours[struct{}](w, "air", shoal.Box{Size: shoal.Vec{X: 20, Y: 20}, Wrap: true}, radius)
		survey, s := shoal.NewSurvey[int](w, "pairs", air), shoal.NewSchedule(w, shoal.Workers(1))
		if file != nil {
			loadInto(t, w, file)
		} else {
			Emit(t, w, 1, "put", 20, func(sys *shoal.System) func(*shoal.Task, int) {
				out := air.Write(sys)
				return func(task *shoal.Task, i int) { out.Put(task, task.Spawn(), shoal.Vec{X: float64(i)}, struct{}{}) }
			})
		}
		return pairsInATick(t, s, survey)
	}
	old := shoal.NewWorld()
	assert.Equal(t, 20, countPairs(old, 1.5, nil))
	assert.Equal(t, 60, countPairs(shoal.NewWorld(), 3.5, SnapshotOf(t, old)))
}

func TestASurveyOutlivesItsDiscardedNeighbours(t *testing.T) {
	countPairs := func(w *shoal.World, side float64, file []byte) int {
		air := shoal.NewNeighbours[struct{}](w, "air", shoal.Box{Size: shoal.Vec{X: side, Y: side}, Wrap: true}, 1.5)
		survey, s := shoal.NewSurvey[int](w, "pairs", air), shoal.NewSchedule(w, shoal.Workers(1))
		if file != nil {
			loadInto(t, w, file)
		}
		for w.Len() < 20 {
			w.Spawn()
		}
		all := slices.Collect(w.Query().Entities())
		s.Add("put", func(sys *shoal.System) {
			out := air.Write(sys)
			EachIndex(sys, len(all), func(task *shoal.Task, i int) error {
				out.Put(task, all[i], shoal.Vec{X: float64(i + i%2*20)}, struct{}{})
				return nil
			})
		})
		return pairsInATick(t, s, survey)
	}
	old := shoal.NewWorld()
	assert.Equal(t, 1, countPairs(old, 40, nil))
	assert.Equal(t, 20, countPairs(declared(discarding("neighbours air")), 20, SnapshotOf(t, old)), "half the anchors are outside the new box")
}
