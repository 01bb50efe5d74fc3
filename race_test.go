package shoal_test

// The race and fault suite. Run it with the race detector:
//
//	go test -race -run Race .
//	go test -race -run Race -timeout 0 -v . -soak 10m
//
// A soak repeats the suite with fresh seeds, and ends by printing how many
// operations it made. A failure prints its seed, for -seed. That repeats the
// operations, though not the way that goroutines interleave.
//
//	race_test.go           many goroutines on one world, beside the collector
//	race_model_test.go     random operations against a world made of maps
//	race_features_test.go  that world's links, marks, events and copies
//	race_linear_test.go    linearizability of changes to an idle world
//	race_schedule_test.go  random schedules on any workers; what may overlap
//	race_fault_test.go     each kind of fault at each point of a tick
//	race_failures_test.go  ways in which other ECS libraries have failed

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/shoal-ecs/shoal"
)

var (
	soakTime  = flag.Duration("soak", 0, "repeat the tests with fresh seeds for this long")
	suiteSeed = flag.Uint64("seed", 1, "the seed of the race and fault suite")

	soakEnd time.Time // zero in the first pass, which always runs whole
	// operations counts calls on worlds and entities visited by systems. Tests
	// add to it in bulk: sharing it would order goroutines, and so hide races.
	operations atomic.Int64
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *soakTime <= 0 {
		m.Run()
		return
	}
	start := time.Now()
	for time.Since(start) < *soakTime {
		*suiteSeed = rand.Uint64()
		fmt.Println("soak: -seed", *suiteSeed) // now, since a crash would not print it
		if m.Run() != 0 {
			return
		}
		soakEnd = start.Add(*soakTime)
	}
	fmt.Printf("soak: %d operations in %v\n", operations.Load(), time.Since(start).Round(time.Second))
}

// rounds calls round n times, each with a seed of its own and under a watch for hangs.
func rounds(t *testing.T, n int, round func(seed uint64)) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	replay := fmt.Sprintf("repeat with -run '^%s$' -seed %d", t.Name(), *suiteSeed)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(replay)
		}
	})
	const patience = 2 * time.Minute
	watchdog := time.AfterFunc(patience, func() {
		debug.SetTraceback("all")
		panic("deadlock; " + replay)
	})
	defer watchdog.Stop()
	seeds := newRNG(*suiteSeed, 0)
	for range n {
		if !soakEnd.IsZero() && time.Now().After(soakEnd) {
			t.Skip("the soak is over")
		}
		watchdog.Reset(patience)
		if round(seeds.Uint64()); t.Failed() {
			t.FailNow()
		}
	}
}

func newRNG(seed uint64, stream int) *rand.Rand { return rand.New(rand.NewPCG(seed, uint64(stream))) }

func pickFrom[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

// useProcs sets GOMAXPROCS, and returns the function that sets it back.
func useProcs(n int) (restore func()) {
	old := runtime.GOMAXPROCS(n)
	return func() { runtime.GOMAXPROCS(old) }
}

// keepCalling calls each function over and over, on a goroutine of its own, until stop.
func keepCalling(functions ...func()) (stop func()) {
	var group sync.WaitGroup
	var stopped atomic.Bool
	for _, f := range functions {
		group.Go(func() {
			for f(); !stopped.Load(); f() {
				runtime.Gosched()
			}
		})
	}
	return func() {
		stopped.Store(true)
		group.Wait()
	}
}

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
	kinds          []*testKind
	rng            *rand.Rand
	board          *noticeboard
	all            *shoal.Query // shared
	locks          bool         // any stresser may lock, so changes may be deferred
	want           map[shoal.Entity]contents
	mine           []shoal.Entity
	issued         []shoal.Entity
	liked, parents map[shoal.Entity]shoal.Entity // targets, which may have died since
}

func (s *stresser) adopt(k *testKind, v int, born ...shoal.Entity) {
	for i, e := range born {
		s.want[e] = noContents().with(s.kinds, k, v+i)
		s.board.post(e)
	}
	s.mine, s.issued = append(s.mine, born...), append(s.issued, born...)
}

func (s *stresser) step() {
	k, v := pickFrom(s.rng, s.kinds), s.rng.IntN(maxValue)
	if len(s.mine) == 0 {
		s.adopt(k, v, k.spawn(s.w, v))
	}
	i := s.rng.IntN(len(s.mine))
	e := s.mine[i]
	switch draw := s.rng.IntN(100); {
	case draw < 18:
		s.adopt(k, v, k.spawn(s.w, v))
	case draw < 20:
		s.adopt(k, v, k.spawnAll(s.w, v, 3)...)
	case draw < 40:
		s.w.Despawn(e)
		delete(s.want, e)
		s.mine = slices.Delete(s.mine, i, i+1)
	case draw < 60:
		k.set(s.w, e, v)
		s.want[e] = s.want[e].with(s.kinds, k, v)
	case draw < 75:
		k.remove(s.w, e)
		s.want[e] = s.want[e].without(k)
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
		got := readContents(s.kinds, func(k *testKind) int { return k.get(e) })
		if slices.Contains(got[:], damaged) || !s.locks && (got != s.want[e] || !s.w.Alive(e)) {
			s.t.Errorf("%v holds %v, want %v", e, got, s.want[e])
		}
	}
}

// tag registers a type, which may be new, and passes e through a table with it.
func (s *stresser) tag(e shoal.Entity) {
	p := shoal.NumberedComponent(s.w, s.rng.IntN(200))
	p.Set(s.w, e, 1)
	p.Remove(s.w, e)
}

// inspect checks that the world stands still under a lock.
func (s *stresser) inspect() {
	defer s.w.Lock()()
	var seen []shoal.Entity
	for c := range s.all.Chunks() {
		seen = append(seen, c.Entities()...)
		if k, e := pickFrom(s.rng, s.kinds[:testComponents]), c.Entities()[0]; k.at(c, 0) == damaged || k.at(c, 0) != k.ref(e) {
			s.t.Errorf("%v holds %d by chunk and %d by handle", e, k.at(c, 0), k.ref(e))
		}
	}
	runtime.Gosched()
	if len(seen) != s.w.Len() || !slices.Equal(seen, slices.Collect(s.all.Entities())) {
		s.t.Error("the world changed under a lock")
	}
}

func stressWorld(t *testing.T, seed uint64, locks, observed bool) {
	const goroutines, steps, cramped = 8, 1200, 3
	defer useProcs(2 + int(seed%7))()
	w := shoal.NewWorld(shoal.Limit(1 << 20)) // so that the count against it is checked too
	shoal.CrampShards(w, cramped, 40)
	board, all := new(noticeboard), w.Query()
	census := 0 // observers run one at a time
	if observed {
		w.OnSpawn("census", func(shoal.Entity) { census++ })
		w.OnDespawn("census", func(shoal.Entity) { census-- })
	}
	stop := keepCalling(runtime.GC, board.watcher(t, w))
	crew := make([]*stresser, goroutines)
	var group sync.WaitGroup
	for i := range crew {
		group.Go(func() {
			s := &stresser{t: t, w: w, kinds: testKinds(w), rng: newRNG(seed, i), board: board, all: all, locks: locks}
			crew[i], s.want = s, map[shoal.Entity]contents{}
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
	operations.Add(goroutines * steps)

	require.NoError(t, shoal.CheckInvariants(w))
	kinds, want, issued := testKinds(w), map[shoal.Entity]contents{}, handleSet{}
	for _, s := range crew {
		s.checkLinks()
		maps.Copy(want, s.want)
		issued.add(t, s.issued...)
	}
	for e := range issued {
		values, alive := want[e]
		if !alive {
			values = noContents()
		}
		require.Equal(t, alive, w.Alive(e), e)
		require.Equal(t, values, readContents(kinds, func(k *testKind) int { return k.get(e) }), e)
	}
	require.Equal(t, []int{len(want), len(want)}, []int{w.Len(), all.Count()})
	if observed {
		require.Equal(t, len(want), census)
	}
	require.Greater(t, shoal.ShardCount(w), cramped, "the stress must add a shard")
}

// A handleSet is the handles issued so far.
type handleSet map[shoal.Entity]bool

func (s handleSet) add(t *testing.T, handles ...shoal.Entity) {
	t.Helper()
	for _, e := range handles {
		if s[e] || e == (shoal.Entity{}) {
			t.Fatalf("%v was issued, and is not new", e)
		}
		s[e] = true
	}
}

func TestRaceStressIdleWorld(t *testing.T) {
	rounds(t, 3, func(seed uint64) { stressWorld(t, seed, false, false) })
}

func TestRaceStressWithLocksAndLoops(t *testing.T) {
	rounds(t, 3, func(seed uint64) { stressWorld(t, seed, true, false) })
}

func TestRaceStressWithObservers(t *testing.T) {
	locks := false
	rounds(t, 2, func(seed uint64) {
		stressWorld(t, seed, locks, true)
		locks = !locks
	})
}

func TestRaceStressBesideARun(t *testing.T) {
	rounds(t, 4, func(seed uint64) {
		const population, visitors, visits = 200, 3, 15
		defer useProcs(2 + int(seed%7))()
		f := newFixture(t, shoal.Seed(seed))
		shoal.CrampShards(f.World, 3, 70)
		parcels, board, issued := shoal.NewComponent[Parcel](f.World), new(noticeboard), handleSet{}
		for i := range population {
			issued.add(t, parcels.Spawn(f.World, newParcel(i)))
		}
		// Each tick replaces entities, and is whole only once its second phase has run.
		s := f.schedule(2 + int(seed>>8%7))
		s.Add("replace", func(sys *shoal.System) {
			column := shoal.Read[Parcel](sys)
			sys.ChunkSize(16)
			eachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				if rng := task.Rand(e, 0); rng.IntN(4) == 0 {
					board.post(e)
					task.Despawn(e)
					f.frozen.Set(task, parcels.Spawn(task, column.In(task)[row]), Frozen{})
				}
			})
		})
		s.Barrier()
		frozen := f.Query(f.frozen)
		s.Add("thaw", once(func(task *shoal.Task) { f.frozen.RemoveAll(task, frozen) }))

		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- s.Run(ctx, shoal.Forever) }()
		stop := keepCalling(runtime.GC, board.watcher(t, f.World), func() {
			f.Len()
			shoal.NewComponent[Parcel](f.World)
		})
		var guests []shoal.Entity // guarded by Between
		visit := func() error {
			var numbers [population]int
			for c := range f.Query(parcels).Chunks() {
				for _, p := range parcels.In(c) {
					if !assert.NotEqual(t, damaged, p.number()) {
						return nil
					}
					numbers[p.number()]++
				}
			}
			assert.Equal(t, slices.Repeat([]int{1}, population), numbers[:])
			assert.Equal(t, []int{population + len(guests), 0}, []int{f.Len(), f.frozen.Count()})
			guests = append(guests, f.Spawn())
			return errors.Join(f.Shrink(), shoal.CheckInvariants(f.World))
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
		issued.add(t, guests...)
		assert.Equal(t, population+visitors*visits, f.Len())
		operations.Add(int64(f.Tick()) * population)
	})
}
