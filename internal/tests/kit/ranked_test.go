package kit_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

// An auction is ranked claims among askers who are numbered by their Health.
type auction[K comparable] struct {
	Fixture
	s     *shoal.Schedule
	lists [][]K
	won   [][]K // nil, or one key
}

func newAuction[K comparable](f Fixture, room func(K) int, options ...shoal.ScheduleOption) *auction[K] {
	m := &auction[K]{Fixture: f, s: shoal.NewSchedule(f.World, options...)}
	claims := shoal.NewRankedClaims[K](f.World, "things")
	for half := range 2 {
		m.s.Add(fmt.Sprint("ask ", half), func(sys *shoal.System) {
			number, out := shoal.Read[Health](sys), claims.Write(sys)
			if half == 1 && room != nil {
				out.Room(room)
			}
			EachEntity(sys, func(t *shoal.Task, row int, e shoal.Entity) {
				if i := int(number.In(t)[row]); i%2 == half && m.lists[i] != nil {
					out.Ask(t, e, m.lists[i]...)
				}
			})
		})
	}
	m.s.Add("read", func(sys *shoal.System) {
		number, in := shoal.Read[Health](sys), claims.Read(sys)
		sys.Spawns(func(int) int { // which is called before the contest begins
			in.Won(shoal.Entity{})
			return 0
		})
		EachEntity(sys, func(t *shoal.Task, row int, e shoal.Entity) {
			if key, ok := in.Won(e); ok && m.won != nil {
				m.won[number.In(t)[row]] = []K{key}
			}
			if _, ok := in.Won(shoal.EntityFromBits(e.Bits() + 1<<32)); ok {
				panic("another generation has won")
			}
		})
	})
	return m
}

func (m *auction[K]) settle(t *testing.T, lists [][]K) [][]K {
	m.lists, m.won = lists, make([][]K, len(lists))
	RunTicks(t, m.s, 1)
	return m.won
}

func listsOf[K any](n int, list func(asker int) []K) [][]K {
	lists := make([][]K, n)
	for i := range lists {
		lists[i] = list(i)
	}
	return lists
}

// ordersOf finds the askers' order in each of a world's next ticks. It does not depend
// on what they ask for. In clones, each thing has room for half of those who tie so
// far, and who gets it tells one more bit of each asker's place.
func ordersOf(t *testing.T, f Fixture, n, ticks int) (orders [][]int) {
	for tick := range ticks {
		places, size := make([]int, n), 1
		for size < n {
			size *= 2
		}
		for ; size > 1; size /= 2 {
			clone, err := f.Clone()
			require.NoError(t, err)
			m := newAuction(Fixture{World: clone}, func(int) int { return size / 2 }, shoal.Workers(1))
			m.lists = make([][]int, n)
			RunTicks(t, m.s, tick)
			for i, won := range m.settle(t, listsOf(n, func(i int) []int { return []int{places[i]} })) {
				if won == nil {
					places[i] += size / 2
				}
			}
		}
		order := slices.Repeat([]int{-1}, n)
		for asker, place := range places {
			order[place] = asker
		}
		require.NotContains(t, order, -1)
		orders = append(orders, order)
	}
	return orders
}

// inTurn is the rule that ranked claims must follow.
func inTurn[K comparable](order []int, lists [][]K, room func(K) int) [][]K {
	won, held := make([][]K, len(lists)), map[K]int{}
	for _, asker := range order {
		for _, key := range lists[asker] {
			if room == nil && held[key] < 1 || room != nil && held[key] < room(key) {
				won[asker] = []K{key}
				held[key]++
				break
			}
		}
	}
	return won
}

func upTo(n int) []int {
	keys := make([]int, n)
	for i := range keys {
		keys[i] = i
	}
	return keys
}

// demands are ways to ask, for askers who come in some order.
var demands = map[string]func(order []int, rng *rand.Rand) [][]int{
	"at random": func(order []int, rng *rand.Rand) [][]int {
		return listsOf(len(order), func(int) (list []int) {
			for range rng.IntN(7) { // perhaps the same thing twice
				list = append(list, rng.IntN(len(order)/2))
			}
			if list == nil && rng.IntN(2) == 0 {
				return []int{}
			}
			return list
		})
	},
	"all the same": func(order []int, _ *rand.Rand) [][]int {
		return slices.Repeat([][]int{upTo(12)}, len(order))
	},
	"a chain": func(order []int, _ *rand.Rand) [][]int { // each displaces the next, a round at a time
		lists := make([][]int, len(order))
		for place, asker := range order {
			lists[asker] = []int{max(place-1, 0), place}
		}
		return lists
	},
	"long lists": func(order []int, _ *rand.Rand) [][]int {
		return listsOf(len(order), func(i int) []int {
			if i < 5 {
				return append(make([]int, 2046+1025*i), 1, 2, 3)
			}
			return []int{i}
		})
	},
}

func followsTheRule[K comparable](t *testing.T, f Fixture, orders [][]int, keyOf func(int) K, room func(K) int, workers int) {
	for name, demand := range demands {
		clone, err := f.Clone()
		require.NoError(t, err)
		m, rng := newAuction(Fixture{World: clone}, room, shoal.Workers(workers)), NewRNG(1, workers)
		for _, order := range orders {
			numbers := demand(order, rng)
			lists := listsOf(len(order), func(i int) (list []K) {
				if numbers[i] != nil {
					list = []K{}
				}
				for _, number := range numbers[i] {
					list = append(list, keyOf(number))
				}
				return list
			})
			require.True(t, slices.EqualFunc(inTurn(order, lists, room), m.settle(t, lists), slices.Equal), "%s, on %d workers", name, workers)
		}
	}
}

func TestRankedClaimsAreChoosingInTurn(t *testing.T) {
	own := func(n int) int { return n }
	t.Run("a large world", func(t *testing.T) {
		const n = 9000 // enough for several buckets
		f := NewFixture(t)
		f.Populate(n)
		orders := ordersOf(t, f, n, 1)
		for _, workers := range []int{1, 3} {
			followsTheRule(t, f, orders, own, nil, workers)
			followsTheRule(t, f, orders, own, func(key int) int { return 1 + key%3*key%5 }, workers)
		}
	})
	t.Run("a sparse world", func(t *testing.T) {
		const n = 150
		f := NewFixture(t)
		probe.CrampShards(f.World, 3, 64)
		f.Populate(n)
		orders := ordersOf(t, f, n, 2)
		assert.NotEqual(t, orders[0], orders[1])
		followsTheRule(t, f, orders, own, nil, 2)
		followsTheRule(t, f, orders, own, func(key int) int { return []int{9, 0, -1, 1, 40, math.MaxInt}[key%6] }, 2)
		name := func(n int) string { return fmt.Sprint(n) }
		followsTheRule(t, f, orders, name, nil, 2)
		followsTheRule(t, f, orders, name, func(key string) int { return len(key) }, 2)
	})
}

func TestEachOrderOfAskersIsAsLikely(t *testing.T) {
	f := NewFixture(t)
	f.Populate(4)
	m, seen := newAuction[int](f, nil, shoal.Workers(1)), map[string]int{}
	for range 4800 {
		seen[fmt.Sprint(m.settle(t, slices.Repeat([][]int{upTo(4)}, 4)))]++
	}
	require.Len(t, seen, 24)
	AssertUniform(t, slices.Collect(maps.Values(seen)))
}

func TestRankedClaimsDoNotAllocateInASteadyTick(t *testing.T) {
	for _, room := range []func(int) int{nil, func(int) int { return 2 }} {
		f := NewFixture(t)
		f.Populate(300)
		m := newAuction(f, room, shoal.Workers(2))
		m.lists = listsOf(300, func(i int) []int { return []int{i / 30, i / 3, i} })
		RequireSteady(t, m.s)
	}
}

func TestRankedClaimsRecoverFromAPanicInRoom(t *testing.T) {
	const n = 9000
	f := NewFixture(t)
	f.Populate(n)
	broken := true
	m := newAuction(f, func(key int) int {
		if broken && key == 77 {
			panic(ErrBoom)
		}
		return 1
	}, shoal.Workers(4))
	m.lists = listsOf(n, func(i int) []int { return []int{i / 2, n + i/2} })
	require.ErrorIs(t, m.s.Run(t.Context(), 1), ErrBoom)
	broken = false
	assert.False(t, slices.ContainsFunc(m.settle(t, m.lists), func(won []int) bool { return won == nil }))
}

func TestMisuseOfRankedClaimsIsNamed(t *testing.T) {
	f := NewFixture(t)
	f.Populate(1)
	claims, one := shoal.NewRankedClaims[int](f.World, "things"), func(int) int { return 1 }
	add := func(s *shoal.Schedule, name string, rooms int) error {
		return PanicOf(func() {
			s.Add(name, func(sys *shoal.System) {
				out := claims.Write(sys)
				for range rooms {
					out.Room(one)
				}
				EachEntity(sys, func(t *shoal.Task, _ int, e shoal.Entity) { out.Ask(t, e, 1, 2) })
			})
		})
	}
	s := f.Schedule(1)
	assert.ErrorContains(t, add(s, "first", 2), "call Room once")
	require.NoError(t, add(s, "first", 0))
	require.NoError(t, add(s, "second", 1))
	assert.ErrorContains(t, add(s, "third", 0), "after Retry or Room")
	assert.ErrorContains(t, s.Run(t.Context(), 1), "entered one contest twice")
}
