package kit_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestMessagesArriveOnceEachInTheFixedOrder(t *testing.T) {
	const n, letters = 17_000, 6000 // more than one shard
	addressee := func(i int) int { return i * i % 1000 * 17 }
	want := make([][]int, n)
	for i := range letters {
		want[addressee(i)] = append(want[addressee(i)], i, -i)
	}
	var digests []uint64
	for _, workers := range []int{1, 2, 3, 8} {
		f := NewFixture(t)
		entities, got := f.Populate(n), make([][]int, n)
		mail, s := shoal.NewMessages[int](f.World, "mail"), f.Schedule(workers)
		s.Add("send", func(sys *shoal.System) {
			out := mail.Write(sys)
			EachIndex(sys, letters, func(task *shoal.Task, i int) error {
				out.Send(task, entities[addressee(i)], i)
				out.Send(task, entities[addressee(i)], -i)
				return nil
			})
		})
		s.Add("read", func(sys *shoal.System) {
			health, in := shoal.Read[Health](sys), mail.Read(sys)
			EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
				got[health.In(task)[row]] = slices.Collect(in.For(e))
			})
		})
		RunTicks(t, s, 2)
		require.True(t, slices.EqualFunc(want, got, slices.Equal), "%d workers", workers)
		digests = append(digests, DigestOf(t, f.World))
	}
	assert.Len(t, slices.Compact(digests), 1)
}

// inbox adds a system that keeps, tick by tick, the messages for an entity.
func inbox[T any](s *shoal.Schedule, name string, mail shoal.Messages[T], e *shoal.Entity) *[][]T {
	var ticks [][]T
	s.Add(name, func(sys *shoal.System) {
		in := mail.Read(sys)
		Once(func(*shoal.Task) { ticks = append(ticks, slices.Collect(in.For(*e))) })(sys)
	})
	return &ticks
}

func TestMessagesLastUntilTheSenderComesRoundAgain(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		e, mail, s := f.Spawn(), shoal.NewMessages[uint64](f.World, "mail"), f.Schedule(workers)
		var own [][]uint64
		earlier := inbox(s, "earlier", mail, &e)
		s.Add("always", func(sys *shoal.System) {
			in, out := mail.Read(sys), mail.Write(sys)
			Once(func(task *shoal.Task) {
				out.Send(task, e, task.Tick())
				own = append(own, slices.Collect(in.For(e)))
			})(sys)
		})
		between := inbox(s, "between", mail, &e)
		s.Add("sometimes", func(sys *shoal.System) {
			out := mail.Write(sys)
			sys.Every(3)
			Once(func(task *shoal.Task) { out.Send(task, e, 100+task.Tick()) })(sys)
		})
		later := inbox(s, "later", mail, &e)
		RunTicks(t, s, 4)
		assert.Equal(t, [][]uint64{nil, {0, 100}, {1}, {2}}, *earlier)
		assert.Equal(t, *earlier, own)
		assert.Equal(t, [][]uint64{{0}, {100, 1}, {2}, {3}}, *between)
		assert.Equal(t, [][]uint64{{0, 100}, {1}, {2}, {3, 103}}, *later)

		other := f.Schedule(workers)
		left := inbox(other, "reader", mail, &e)
		RunTicks(t, other, 2)
		assert.Equal(t, [][]uint64{{3, 103}, nil}, *left, "under a schedule without the senders")
	})
}

func TestBroadcastsComeFirstAndReachAll(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		a, b, mail, s := f.Spawn(), f.Spawn(), shoal.NewMessages[int](f.World, "mail"), f.Schedule(workers)
		s.Add("send", func(sys *shoal.System) {
			out := mail.Write(sys)
			EachIndex(sys, 3, func(task *shoal.Task, i int) error {
				out.Send(task, a, 10+i)
				out.Broadcast(task, i)
				return nil
			})
		})
		forA, forB := inbox(s, "a", mail, &a), inbox(s, "b", mail, &b)
		var toAll, cutShort []int
		s.Add("all", func(sys *shoal.System) {
			in := mail.Read(sys)
			Once(func(*shoal.Task) {
				toAll = slices.Collect(in.Broadcasts())
				for _, last := range []int{0, 10} {
					for v := range in.For(a) {
						if cutShort = append(cutShort, v); v == last {
							break
						}
					}
				}
			})(sys)
		})
		RunTicks(t, s, 1)
		assert.Equal(t, [][]int{{0, 1, 2, 10, 11, 12}}, *forA)
		assert.Equal(t, [][]int{{0, 1, 2}}, *forB)
		assert.Equal(t, []int{0, 1, 2}, toAll)
		assert.Equal(t, []int{0, 0, 1, 2, 10}, cutShort)
	})
}

func TestMessagesReachPendingSpawnsButNoHeirOfTheDead(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		f := NewFixture(t)
		dead := f.Spawn()
		f.Despawn(dead)
		heir, mail, s := f.Spawn(), shoal.NewMessages[string](f.World, "mail"), f.Schedule(workers)
		require.Equal(t, dead.Index(), heir.Index())
		var child shoal.Entity
		s.Add("send", func(sys *shoal.System) {
			out := mail.Write(sys)
			Once(func(task *shoal.Task) {
				child = task.Spawn()
				out.Send(task, child, "welcome")
				for _, nobody := range []shoal.Entity{dead, {}, shoal.EntityFromBits(1<<52 | 1<<20)} {
					out.Send(task, nobody, "lost")
				}
			})(sys)
		})
		s.Barrier()
		forChild, forHeir := inbox(s, "child", mail, &child), inbox(s, "heir", mail, &heir)
		RunTicks(t, s, 2)
		assert.Equal(t, [][]string{{"welcome"}, {"welcome"}}, *forChild)
		assert.Equal(t, [][]string{nil, nil}, *forHeir)
	})
}

// costOfSending returns the bytes allocated in a tick that sends one value.
func costOfSending[T any](t *testing.T, w *shoal.World, write func(*shoal.System) shoal.MessagesWriter[T], to shoal.Entity) int {
	var before, after runtime.MemStats
	v := new(T)
	runtime.ReadMemStats(&before)
	Emit(t, w, 8, "send", 1, func(sys *shoal.System) func(*shoal.Task, int) {
		post := write(sys)
		return func(task *shoal.Task, _ int) { post.Send(task, to, *v) }
	})
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestALargeMessageCostsASmallMultipleOfItsSize(t *testing.T) {
	type parcel [64 << 10]byte
	w := shoal.NewWorld()
	latest := shoal.NewTotals(w, "latest", parcel{}, func(_, b parcel) parcel { return b })
	assert.Less(t, costOfSending(t, w, shoal.NewMessages[parcel](w, "mail").Write, w.Spawn()), 8*len(parcel{}))
	assert.Less(t, costOfSending(t, w, latest.Write, w.Spawn()), 10*len(parcel{}))
}

func TestATotalForAWildHandleCostsLittle(t *testing.T) {
	w := shoal.NewWorld()
	assert.Less(t, costOfSending(t, w, newSums(w).Write, shoal.EntityFromBits(math.MaxUint64)), 256<<10)
}
