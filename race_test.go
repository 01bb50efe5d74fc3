package shoal_test

// The race and fault suite. Run it with the race detector:
//
//	go test -race -run Race . ./internal/tests/race
//	go test -race -run Race -timeout 0 -v . ./internal/tests/race -soak 10m
//
// Under the detector, a usual run has a third of the seeds; .ci/run has all without it.
// A soak repeats the suite with fresh seeds, and ends by printing how many
// operations it made. A failure prints its seed, for -seed. That repeats the
// operations, though not the way that goroutines interleave.
//
// This file puts many goroutines on one world, beside the collector. The other
// parts are in internal/tests/race:
//
//	model_test.go       random operations against a world made of maps
//	checks_test.go      what is compared with that world after each step
//	features_test.go    that world's links, marks, events and copies
//	graph_test.go       its graph
//	family_test.go      hierarchies, and terms and observers of links
//	linear_test.go      linearizability of changes to an idle world
//	schedule_test.go    random schedules on any workers; what may overlap
//	access_test.go      what the systems of those schedules can declare
//	kit_test.go         the kit's answers against those of plain loops
//	checkpoint_test.go  saving, cloning and restoring among those schedules
//	desync_test.go      comparing and replaying the worlds of those schedules
//	fault_test.go       each kind of fault at each point of a tick
//	failures_test.go    ways in which other ECS libraries have failed

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/internal/tests/soak"
)

// useFeature does one thing with e, which the stresser owns.
func (s *stresser) useFeature(e shoal.Entity, k *fixture.TestKind) {
	f := fixture.Fixture{World: s.w}
	switch draw := s.rng.IntN(40); {
	case draw < 12:
		s.liked[e] = fixture.PickFrom(s.rng, s.mine)
		f.Likes().Set(s.w, e, s.liked[e])
	case draw < 22:
		child := s.w.Spawn()
		f.ChildOf().Set(s.w, child, e)
		s.parents[child], s.issued = e, append(s.issued, child)
	case draw < 30:
		twin := s.w.Copy(e)
		if s.locks {
			s.w.Despawn(twin) // what it holds depends on when the last lock began
			return
		}
		s.want[twin], s.liked[twin] = s.want[e], s.liked[e]
		s.mine, s.issued = append(s.mine, twin), append(s.issued, twin)
	case draw < 38:
		k = s.kinds[k.Parts[0]]
		if k.Touch(s.w, e); k.Dynamic(e) == fixture.Damaged {
			s.t.Errorf("%v is damaged", e)
		}
	case draw < 39: // rare, like Shrink, because it stops the direct paths
		cancel := s.w.OnDespawn("brief", func(dead shoal.Entity) {
			if s.w.Alive(dead) {
				s.t.Errorf("%v is alive in its despawn observer", dead)
			}
		})
		defer cancel()
		s.w.Despawn(s.w.Spawn())
	default:
		if err := s.w.Shrink(); err != nil && !s.locks {
			s.t.Error(err)
		}
	}
}

// checkLinks checks a world at rest, and adds the children that should live to want.
func (s *stresser) checkLinks() {
	likes := fixture.Fixture{World: s.w}.Likes()
	for e := range s.want {
		want := s.liked[e]
		if _, alive := s.want[want]; !alive {
			want = shoal.Entity{}
		}
		require.Equal(s.t, want, fixture.TargetOf(likes, e), "the target of %v", e)
	}
	for child, parent := range s.parents {
		if _, alive := s.want[parent]; alive {
			s.want[child] = fixture.NoContents()
		}
	}
}

func TestMain(m *testing.M) { soak.Main(m) }

// A noticeboard shows recent handles to watchers. It is safe for concurrent use.
type noticeboard [64]atomic.Uint64

func (b *noticeboard) post(e shoal.Entity) { b[int(e.Index())%len(b)].Store(e.Bits()) }

// watcher returns a function that fails if a handle it saw alive, then dead, is alive.
func (b *noticeboard) watcher(t *testing.T, w *shoal.World) func() {
	var living, dead []shoal.Entity
	turn := 0
	return func() {
		turn++
		if e := shoal.EntityFromBits(b[turn%len(b)].Load()); len(living) < 64 && w.Alive(e) {
			living = append(living, e)
		}
		living = slices.DeleteFunc(living, func(e shoal.Entity) bool {
			died := !w.Alive(e)
			if died {
				dead = append(dead[max(len(dead)-64, 0):], e)
			}
			return died
		})
		if i := slices.IndexFunc(dead, w.Alive); i >= 0 {
			t.Errorf("%v came back to life", dead[i])
			dead = nil
		}
	}
}

// A stresser changes entities of its own, and so knows what they must hold in
// the end. It belongs to one goroutine.
type stresser struct {
	t              *testing.T
	w              *shoal.World
	kinds          []*fixture.TestKind
	rng            *rand.Rand
	board          *noticeboard
	all            *shoal.Query // shared
	locks          bool         // any stresser may lock, so changes may be deferred
	want           map[shoal.Entity]fixture.Contents
	mine           []shoal.Entity
	issued         []shoal.Entity
	liked, parents map[shoal.Entity]shoal.Entity // targets, which may have died since
}

func (s *stresser) adopt(k *fixture.TestKind, v int, born ...shoal.Entity) {
	for i, e := range born {
		s.want[e] = fixture.NoContents().With(s.kinds, k, v+i)
		s.board.post(e)
	}
	s.mine, s.issued = append(s.mine, born...), append(s.issued, born...)
}

func (s *stresser) step() {
	k, v := fixture.PickFrom(s.rng, s.kinds), s.rng.IntN(fixture.MaxValue)
	if len(s.mine) == 0 {
		s.adopt(k, v, k.Spawn(s.w, v))
	}
	i := s.rng.IntN(len(s.mine))
	e := s.mine[i]
	switch draw := s.rng.IntN(100); {
	case draw < 18:
		s.adopt(k, v, k.Spawn(s.w, v))
	case draw < 20:
		s.adopt(k, v, k.SpawnAll(s.w, v, 3)...)
	case draw < 40:
		s.w.Despawn(e)
		delete(s.want, e)
		s.mine = slices.Delete(s.mine, i, i+1)
	case draw < 60:
		k.Set(s.w, e, v)
		s.want[e] = s.want[e].With(s.kinds, k, v)
	case draw < 75:
		k.Remove(s.w, e)
		s.want[e] = s.want[e].Without(k)
	case draw < 77:
		s.w.SetName(e, e.String()) // its despawn then reaches beyond its shard
	case draw < 79:
		s.all.Count()
	case draw < 81:
		s.tag(e)
	case draw >= 90:
		s.useFeature(e, k)
	case draw < 83 && s.locks:
		s.inspect()
	default:
		got := fixture.ReadContents(s.kinds, func(k *fixture.TestKind) int { return k.Get(e) })
		if slices.Contains(got[:], fixture.Damaged) || !s.locks && (got != s.want[e] || !s.w.Alive(e)) {
			s.t.Errorf("%v holds %v, want %v", e, got, s.want[e])
		}
	}
}

// tag registers a type, which may be new, and passes e through a table with it.
func (s *stresser) tag(e shoal.Entity) {
	p := probe.NumberedComponent(s.w, s.rng.IntN(200))
	p.Set(s.w, e, 1)
	p.Remove(s.w, e)
}

// inspect checks that the world stands still under a lock.
func (s *stresser) inspect() {
	defer s.w.Lock()()
	var seen []shoal.Entity
	for c := range s.all.Chunks() {
		seen = append(seen, c.Entities()...)
		if k, e := fixture.PickFrom(s.rng, s.kinds[:fixture.TestComponents]), c.Entities()[0]; k.At(c, 0) == fixture.Damaged || k.At(c, 0) != k.Ref(e) {
			s.t.Errorf("%v holds %d by chunk and %d by handle", e, k.At(c, 0), k.Ref(e))
		}
	}
	runtime.Gosched()
	if len(seen) != s.w.Len() || !slices.Equal(seen, slices.Collect(s.all.Entities())) {
		s.t.Error("the world changed under a lock")
	}
}

func stressWorld(t *testing.T, seed uint64, locks, observed bool) {
	const goroutines, steps, cramped = 8, 1200, 3
	defer soak.UseProcs(2 + int(seed%7))()
	w := shoal.NewWorld(shoal.Limit(1 << 20)) // so that the count against it is checked too
	probe.CrampShards(w, cramped, 40)
	board, all := new(noticeboard), w.Query()
	census := 0 // observers run one at a time
	if observed {
		w.OnSpawn("census", func(shoal.Entity) { census++ })
		w.OnDespawn("census", func(shoal.Entity) { census-- })
	}
	stop := soak.KeepCalling(runtime.GC, board.watcher(t, w))
	crew := make([]*stresser, goroutines)
	var group sync.WaitGroup
	for i := range crew {
		group.Go(func() {
			s := &stresser{t: t, w: w, kinds: fixture.TestKinds(w), rng: fixture.NewRNG(seed, i), board: board, all: all, locks: locks}
			crew[i], s.want = s, map[shoal.Entity]fixture.Contents{}
			s.liked, s.parents = map[shoal.Entity]shoal.Entity{}, map[shoal.Entity]shoal.Entity{}
			for n := 0; n < steps && !t.Failed(); n += 20 {
				for range 20 {
					s.step()
				}
				runtime.Gosched()
			}
		})
	}
	group.Wait()
	stop()
	soak.Operations.Add(goroutines * steps)

	require.NoError(t, probe.CheckInvariants(w))
	kinds, want, issued := fixture.TestKinds(w), map[shoal.Entity]fixture.Contents{}, fixture.HandleSet{}
	for _, s := range crew {
		s.checkLinks()
		maps.Copy(want, s.want)
		issued.Add(t, s.issued...)
	}
	for e := range issued {
		values, alive := want[e]
		if !alive {
			values = fixture.NoContents()
		}
		require.Equal(t, alive, w.Alive(e), e)
		require.Equal(t, values, fixture.ReadContents(kinds, func(k *fixture.TestKind) int { return k.Get(e) }), e)
	}
	require.Equal(t, []int{len(want), len(want)}, []int{w.Len(), all.Count()})
	if observed {
		require.Equal(t, len(want), census)
	}
	require.Greater(t, probe.ShardCount(w), cramped, "the stress must add a shard")
}

func TestRaceStressIdleWorld(t *testing.T) {
	soak.Rounds(t, soak.Seeds(3), func(seed uint64) { stressWorld(t, seed, false, false) })
}

func TestRaceStressWithLocksAndLoops(t *testing.T) {
	soak.Rounds(t, soak.Seeds(3), func(seed uint64) { stressWorld(t, seed, true, false) })
}

func TestRaceStressWithObservers(t *testing.T) {
	locks := false
	soak.Rounds(t, 2, func(seed uint64) {
		stressWorld(t, seed, locks, true)
		locks = !locks
	})
}

func TestRaceStressBesideARun(t *testing.T) {
	soak.Rounds(t, soak.Seeds(4), func(seed uint64) {
		const population, visitors, visits = 200, 3, 15
		defer soak.UseProcs(2 + int(seed%7))()
		f := fixture.NewFixture(t, shoal.Seed(seed))
		probe.CrampShards(f.World, 3, 70)
		parcels, board, issued := shoal.NewComponent[fixture.Parcel](f.World), new(noticeboard), fixture.HandleSet{}
		for i := range population {
			issued.Add(t, parcels.Spawn(f.World, fixture.NewParcel(i)))
		}
		// Each tick replaces entities, and is whole only once its second phase has run.
		s := f.Schedule(2 + int(seed>>8%7))
		s.Add("replace", func(sys *shoal.System) {
			column := shoal.Read[fixture.Parcel](sys)
			sys.ChunkSize(16)
			fixture.EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				if rng := task.Rand(e, 0); rng.IntN(4) == 0 {
					board.post(e)
					task.Despawn(e)
					f.Frozen.Set(task, parcels.Spawn(task, column.In(task)[row]), fixture.Frozen{})
				}
			})
		})
		s.Barrier()
		frozen := f.Query(f.Frozen)
		s.Add("thaw", fixture.Once(func(task *shoal.Task) { f.Frozen.RemoveAll(task, frozen) }))

		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- s.Run(ctx, shoal.Forever) }()
		stop := soak.KeepCalling(runtime.GC, board.watcher(t, f.World), func() {
			f.Len()
			shoal.NewComponent[fixture.Parcel](f.World)
		})
		var guests []shoal.Entity // guarded by Between
		visit := func() error {
			var numbers [population]int
			for c := range f.Query(parcels).Chunks() {
				for _, p := range parcels.In(c) {
					if !assert.NotEqual(t, fixture.Damaged, p.Value()) {
						return nil
					}
					numbers[p.Value()]++
				}
			}
			assert.Equal(t, slices.Repeat([]int{1}, population), numbers[:])
			assert.Equal(t, []int{population + len(guests), 0}, []int{f.Len(), f.Frozen.Count()})
			guests = append(guests, f.Spawn())
			return errors.Join(f.Shrink(), probe.CheckInvariants(f.World))
		}
		var group sync.WaitGroup
		for range visitors {
			group.Go(func() {
				for range visits {
					for tick := f.Tick(); f.Tick() == tick && f.Between(ctx, func() error { return nil }) == nil; {
						runtime.Gosched()
					}
					assert.NoError(t, f.Between(ctx, visit))
				}
			})
		}
		go func() {
			group.Wait()
			cancel()
		}()
		assert.Equal(t, context.Canceled, <-done)
		cancel()
		group.Wait()
		stop()
		issued.Add(t, guests...)
		assert.Equal(t, population+visitors*visits, f.Len())
		soak.Operations.Add(int64(f.Tick()) * population)
	})
}
