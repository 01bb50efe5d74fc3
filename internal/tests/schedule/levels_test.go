package schedule_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

// A lineage mixes an entity's handle and the tick into its parent's lineage, so one that is read too early shows.
type lineage struct{ N uint64 }

type forest struct {
	Fixture
	lineages shoal.Component[lineage]
	childOf  shoal.Relation[ChildOf]
	all      []shoal.Entity
}

// newForest has n entities. parentOf returns a negative number for a root.
func newForest(t *testing.T, n int, parentOf func(i int) int) *forest {
	f := &forest{Fixture: NewFixture(t), all: make([]shoal.Entity, n)}
	f.lineages, f.childOf = shoal.NewComponent[lineage](f.World), f.ChildOf()
	f.lineages.SpawnAll(f.World, make([]lineage, n), f.all)
	for i, e := range f.all {
		if parent := parentOf(i); parent >= 0 && parent < n {
			f.childOf.Set(f.World, e, f.all[parent])
		}
	}
	return f
}

func (f *forest) inherit(sys *shoal.System) {
	own := shoal.Write[lineage](sys)
	shoal.EachLevel(sys, f.childOf, own, func(task *shoal.Task, parents []*lineage) error {
		for i, e := range task.Entities() {
			above := task.Tick()
			if parents[i] != nil {
				above = parents[i].N
			}
			own.In(task)[i].N = Stir(above, e.Bits())
		}
		return nil
	})
}

func (f *forest) requireInherited(t *testing.T) {
	t.Helper()
	for e := range f.Query(f.lineages).Entities() {
		parent, _ := f.childOf.Target(e)
		above, ok := f.lineages.Get(parent)
		if !ok {
			above.N = f.Tick() - 1
		}
		if f.lineages.Ref(e).N != Stir(above.N, e.Bits()) {
			t.Fatalf("%v was not visited after its parent %v in tick %d", e, parent, f.Tick()-1)
		}
	}
}

func TestEachLevelVisitsParentsFirst(t *testing.T) {
	const n = 5000 // more than one block
	shapes := map[string]func(i int) int{
		"no links":       func(int) int { return -1 },
		"short chains":   func(i int) int { return (i-1)*min(i%4, 1) + min(i%4, 1) - 1 },
		"children first": func(i int) int { return i + 700 },
		"one chain":      func(i int) int { return i - 1 },
		"chain backward": func(i int) int { return i + 1 },
		"binary tree":    func(i int) int { return (i+1)/2 - 1 },
		"star":           func(i int) int { return min(i, 1) - 1 },
		"deep and wide":  func(i int) int { return i - 1 - int(Stir(uint64(i), 1)>>40%300) },
	}
	for name, parentOf := range shapes {
		t.Run(name, func(t *testing.T) {
			f := newForest(t, n, parentOf)
			for _, workers := range []int{1, 3} {
				s := f.Schedule(workers)
				s.Add("inherit", f.inherit)
				RunTicks(t, s, 2)
				f.requireInherited(t)
			}
		})
	}
}

func TestEachLevelFollowsTheWorld(t *testing.T) {
	f, rng := newForest(t, 0, nil), NewRNG(1, 0)
	probe.CrampShards(f.World, 4, 64)
	s := f.Schedule(3)
	s.Add("inherit", func(sys *shoal.System) {
		sys.ChunkSize(7)
		f.inherit(sys)
	})
	for range 200 {
		f.all = append(f.all, f.lineages.Spawn(f.World, lineage{}))
	}
	relink := func(c shoal.Commands) {
		for range 60 {
			i := 1 + rng.IntN(len(f.all)-1)
			f.childOf.Set(c, f.all[i], f.all[rng.IntN(i)])
		}
	}
	pick := func() shoal.Entity { return PickFrom(rng, f.all[100:]) }
	changes := []func(){
		func() { relink(f.World) },
		func() { defer f.Lock()(); relink(f.World) },
		func() { f.childOf.Remove(f.World, pick()) },
		func() { f.Frozen.Set(f.World, pick(), Frozen{}) },
		func() { f.lineages.Remove(f.World, PickFrom(rng, f.all)) },
		func() { f.Despawn(pick()) },
		func() { require.NoError(t, f.Shrink()) },
		func() { // back to a world that differs in its links alone
			saved, err := f.Clone()
			require.NoError(t, err)
			relink(f.World)
			RunTicks(t, s, 1)
			require.NoError(t, f.Restore(saved))
		},
	}
	for round := range 6 * len(changes) {
		changes[round%len(changes)]()
		RunTicks(t, s, 1)
		f.requireInherited(t)
	}
}

// The order of a shard's entities is kept while nothing changes there, but their ancestors may lie elsewhere.
func TestEachLevelFollowsAncestorsInOtherShards(t *testing.T) {
	f := newForest(t, 0, nil)
	probe.CrampShards(f.World, 4, 1)
	var chain [4]shoal.Entity
	for i := range chain {
		chain[i] = f.lineages.Spawn(f.World, lineage{})
	}
	likes, s := f.Likes(), f.Schedule(1)
	for i := range 3 {
		likes.Set(f.World, chain[i], chain[i+1])
	}
	var seen []uint64
	s.Add("list", func(sys *shoal.System) {
		shoal.EachLevel(sys, likes, shoal.Write[lineage](sys), func(_ *shoal.Task, parents []*lineage) error {
			if seen = append(seen, 0); parents[0] != nil {
				seen[len(seen)-1] = parents[0].N
			}
			return nil
		})
	})
	RunTicks(t, s, 1)
	f.Frozen.Set(f.World, chain[1], Frozen{}) // moves its value
	for i, e := range chain {
		f.lineages.Ref(e).N = uint64(i)
	}
	RunTicks(t, s, 1)
	f.Despawn(chain[2]) // which leaves two roots, and one child
	RunTicks(t, s, 1)
	assert.Equal(t, []uint64{0, 3, 2, 1, 0, 0, 1}, seen[4:])
}

func TestEachLevelNamesAnEntityOfACycle(t *testing.T) {
	for _, length := range []int{1, 2, 40} {
		f := newForest(t, 60, func(i int) int { return i + 1 })
		f.childOf.Set(f.World, f.all[59], f.all[60-length])
		s, wanted := f.Schedule(2), false
		s.Add("inherit", func(sys *shoal.System) {
			sys.When(func() bool { return wanted })
			f.inherit(sys)
		})
		RunTicks(t, s, 1)
		wanted = true
		for range 2 {
			require.ErrorContains(t, s.Run(t.Context(), 1),
				fmt.Sprintf(`system "inherit" failed in tick 1: %v is its own ancestor in the relation fixture.ChildOf`, f.all[60-length]))
		}
		assert.Zero(t, ValueOf(t, f.lineages, f.all[0]))
		f.childOf.Remove(f.World, f.all[59])
		RunTicks(t, s, 1)
		f.requireInherited(t)
	}
}

func TestEachLevelSharesALevel(t *testing.T) {
	f := newForest(t, 3, func(i int) int { return min(i, 1) - 1 })
	s := f.Schedule(2)
	var met sync.WaitGroup // hangs the test unless both children are visited at once
	met.Add(2)
	s.Add("meet", func(sys *shoal.System) {
		sys.ChunkSize(1)
		shoal.EachLevel(sys, f.childOf, shoal.Write[lineage](sys), func(_ *shoal.Task, parents []*lineage) error {
			if parents[0] == nil {
				time.Sleep(time.Millisecond) // so that the other worker goes idle
				return nil
			}
			met.Done()
			met.Wait()
			return nil
		})
	})
	RunTicks(t, s, 1)
}

func TestEachLevelKeepsMarks(t *testing.T) {
	f := newForest(t, 8, func(i int) int { return i - 4 })
	s := f.Schedule(2)
	s.Add("inherit", func(sys *shoal.System) {
		sys.Where(shoal.Changed(f.Health))
		f.inherit(sys)
	})
	take := AddWatcher(s, "watch", shoal.Changed(f.lineages))
	f.Health.SetAll(f.World, f.Query(), 0)
	RunTicks(t, s, 1)
	assert.Equal(t, f.all, take())
	f.Health.Touch(f.World, f.all[2])
	f.Health.Touch(f.World, f.all[6])
	RunTicks(t, s, 1)
	assert.Equal(t, []shoal.Entity{f.all[2], f.all[6]}, take())
	assert.Equal(t, Stir(Stir(1, f.all[2].Bits()), f.all[6].Bits()), ValueOf(t, f.lineages, f.all[6]).N)
}

func TestEachLevelRefusesMisuse(t *testing.T) {
	f := newForest(t, 2, func(i int) int { return i - 1 })
	s := shoal.NewSchedule(f.World, shoal.Check())
	s.Add("inherit", f.inherit)
	RunTicks(t, s, 1)
	var foreign shoal.Writer[lineage]
	s.Add("spoil", func(sys *shoal.System) {
		foreign = shoal.Write[lineage](sys)
		shoal.EachLevel(sys, f.childOf, foreign, func(_ *shoal.Task, parents []*lineage) error {
			if parents[0] != nil {
				parents[0].N++
			}
			return nil
		})
	})
	require.ErrorContains(t, s.Run(t.Context(), 1), `system "spoil" failed in tick 1: check: it wrote to the schedule_test.lineage of a parent`)
	require.ErrorContains(t, PanicOf(func() {
		s.Add("borrow", func(sys *shoal.System) { shoal.EachLevel(sys, f.childOf, foreign, nil) })
	}), "a Writer that is not its own")
}

func TestEachLevelSortsWithoutAllocating(t *testing.T) {
	f := newForest(t, 3000, func(i int) int { return i - 50 })
	s := f.Schedule(1)
	s.Add("inherit", f.inherit)
	s.Add("relink", Once(func(task *shoal.Task) { f.childOf.Set(task, f.all[60], f.all[task.Tick()%2]) }))
	RunTicks(t, s, 5)
	ctx := t.Context()
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = s.Run(ctx, 2) }))
}

// BenchmarkEachLevel has 200,000 entities in chains of four, beside one that changes in each
// tick. If its link changes, they are all sorted again, as after a Restore.
func BenchmarkEachLevel(b *testing.B) {
	type local struct{ X, Y, Angle float64 }
	type global local
	type node struct {
		local
		global
	}
	const n = 200_000
	for _, stride := range []int{1, n / 4} {
		for _, order := range []string{"kept", "sorted"} {
			b.Run(fmt.Sprintf("parent=%d rows before/order=%s", stride, order), func(b *testing.B) {
				w, all := shoal.NewWorld(), make([]shoal.Entity, n)
				childOf, health := shoal.NewRelation[ChildOf](w, shoal.Cascade), shoal.NewComponent[Health](w)
				shoal.NewBundle[node](w).SpawnAll(w, make([]node, n), all)
				for i, e := range all {
					if i/stride%4 > 0 {
						childOf.Set(w, e, all[i-stride])
					}
				}
				s := shoal.NewSchedule(w)
				s.Add("place", func(sys *shoal.System) {
					in, out := shoal.Read[local](sys), shoal.Write[global](sys)
					shoal.EachLevel(sys, childOf, out, func(t *shoal.Task, parents []*global) error {
						from, to := in.In(t), out.In(t)
						for i, p := range parents {
							if to[i] = global(from[i]); p != nil {
								to[i] = global{p.X + from[i].X, p.Y + from[i].Y, p.Angle + from[i].Angle}
							}
						}
						return nil
					})
				})
				other := w.Spawn()
				s.Add("disturb", Once(func(t *shoal.Task) {
					if health.Set(t, other, 1); order == "sorted" {
						childOf.Set(t, other, all[t.Tick()%2])
					}
				}))
				require.NoError(b, s.Run(b.Context(), 3))
				b.ResetTimer()
				require.NoError(b, s.Run(b.Context(), b.N))
			})
		}
	}
}
