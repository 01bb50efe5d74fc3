package kit_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// claimWinners has n entities claim keys in groups of size, through two systems.
// It returns the winner's place in its group, by tick and then by key.
func claimWinners(t *testing.T, seed uint64, workers, n, size, ticks int) []int {
	f := NewFixture(t, shoal.Seed(seed))
	f.Populate(n)
	claims := shoal.NewClaims[int](f.World, "food")
	s := f.Schedule(workers)
	for half := range 2 {
		s.Add(fmt.Sprint("ask ", half), func(sys *shoal.System) {
			writer := claims.Write(sys)
			EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) {
				if i := int(e.Index() - 1); i%2 == half {
					writer.Ask(task, e, i/size)
				}
			})
		})
	}
	var places, keys []int
	s.Add("collect", func(sys *shoal.System) {
		reader := claims.Read(sys)
		Once(func(*shoal.Task) {
			for i := range n {
				if key, won := reader.Won(entity.New(uint32(i+1), 1)); won {
					places, keys = append(places, i-key*size), append(keys, key)
				}
			}
		})(sys)
	})
	RunTicks(t, s, ticks)
	want := make([]int, ticks*n/size)
	for i := range want {
		want[i] = i % (n / size)
	}
	require.Equal(t, want, keys, "each key must go to exactly one")
	return places
}

func TestClaimsDependOnTheSeedAndNotOnWorkers(t *testing.T) {
	places := SameOnAnyWorkers(t, func(workers int) []int { return claimWinners(t, 1, workers, 5000, 5, 2) })
	assert.NotEqual(t, places, claimWinners(t, 2, 1, 5000, 5, 2))
	assert.Equal(t, make([]int, 10), claimWinners(t, 1, 2, 10, 1, 1), "a sole asker wins")
}

func TestClaimsAreFair(t *testing.T) {
	for name, places := range map[string][]int{
		"across keys":  claimWinners(t, 1, 2, 12000, 4, 1),
		"across ticks": claimWinners(t, 1, 1, 4, 4, 3000),
	} {
		t.Run(name, func(t *testing.T) {
			// Counting successive winners also catches one that favours the next.
			counts := make([]int, 16)
			for i := 0; i < len(places); i += 2 {
				counts[places[i]*4+places[i+1]]++
			}
			AssertUniform(t, counts)
		})
	}
}

func TestClaimLastsOneTickForOneGeneration(t *testing.T) {
	f := NewFixture(t)
	e := f.Spawn()
	claims := shoal.NewClaims[string](f.World, "food")
	s := f.Schedule(2)
	s.Add("ask", func(sys *shoal.System) {
		writer := claims.Write(sys)
		Once(func(task *shoal.Task) {
			if task.Tick() == 0 {
				writer.Ask(task, e, "apple")
				assert.ErrorContains(t, PanicOf(func() { writer.Ask(task, e, "pear") }), "twice")
				assert.ErrorContains(t, PanicOf(func() { writer.Ask(task, task.Spawn(), "pear") }), "not alive")
			}
		})(sys)
	})
	var prizes []string
	s.Add("collect", func(sys *shoal.System) {
		reader := claims.Read(sys)
		Once(func(*shoal.Task) {
			for _, who := range []shoal.Entity{e, entity.New(1, 2), entity.New(math.MaxUint32, 1)} {
				prize, _ := reader.Won(who)
				prizes = append(prizes, prize)
			}
		})(sys)
	})
	RunTicks(t, s, 2)
	assert.Equal(t, []string{"apple", "", "", "", "", ""}, prizes)
}

func TestClaimsAreReadByALaterSystem(t *testing.T) {
	f := NewFixture(t)
	claims, s := shoal.NewClaims[int](f.World, "food"), f.Schedule(1)
	assert.ErrorContains(t, PanicOf(func() { s.Add("early", func(sys *shoal.System) { claims.Read(sys) }) }), "needs an earlier system")
	s.Add("ask", func(sys *shoal.System) {
		claims.Write(sys)
		sys.Each(IdleBody)
	})
	assert.ErrorContains(t, PanicOf(func() {
		s.Add("both", func(sys *shoal.System) {
			claims.Read(sys)
			claims.Write(sys)
		})
	}), "after a reader or a barrier")
}

func TestClaimsAreAskedBeforeAnyBarrierOrReader(t *testing.T) {
	for _, barrier := range []bool{true, false} {
		f := NewFixture(t)
		s, claims := f.Schedule(1), shoal.NewClaims[int](f.World, "food")
		ask := func(sys *shoal.System) { claims.Write(sys); sys.Once(IdleBody) }
		s.Add("first", ask)
		s.Add("second", ask)
		if barrier {
			s.Barrier()
		} else {
			s.Add("reader", func(sys *shoal.System) { claims.Read(sys); sys.Once(IdleBody) })
		}
		assert.ErrorContains(t, PanicOf(func() { s.Add("late", ask) }), "after a reader or a barrier")
	}
}
