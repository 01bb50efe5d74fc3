package cost_test

import (
	"maps"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
	"github.com/shoal-ecs/shoal/shard"
)

// contend has entities claim keys in fours, and lists the winners.
func contend(f Fixture, workers int) (*shoal.Schedule, shoal.Reduction[[]shoal.Entity]) {
	claims, winners := shoal.NewClaims[Health](f.World, "claims"), shoal.NewCollection[shoal.Entity](f.World, "winners")
	s := f.Schedule(workers)
	s.Add("ask", func(sys *shoal.System) {
		health, out := shoal.Read[Health](sys), claims.Write(sys)
		out.Retry(1, func(_ shoal.Entity, lost Health, _ shoal.Rand) (Health, bool) { return -1 - lost, true })
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) { out.Ask(task, e, health.In(task)[row]/4) })
	})
	s.Add("collect", func(sys *shoal.System) {
		in, list := claims.Read(sys), winners.Write(sys)
		EachEntity(sys, func(task *shoal.Task, _ int, e shoal.Entity) {
			if _, won := in.Won(e); won {
				*list.In(task) = append(*list.In(task), e)
			}
			if _, won := in.Won(shoal.EntityFromBits(e.Bits() + 1<<32)); won {
				panic("another generation has won")
			}
		})
	})
	return s, winners
}

func TestAContestInAnEmptiedWorldTakesNoRoomForItsSlots(t *testing.T) {
	const shards, n = 40, 400
	winnersIn := func(workers, spare int) []shoal.Entity {
		before, f := LiveHeap(), NewFixture(t)
		f.Populate(n)
		probe.AddShards(f.World, spare)
		s, winners := contend(f, workers)
		RunTicks(t, s, 2)
		assert.Less(t, LiveHeap()-before, int64(1<<20+spare*shard.Size*9))
		runtime.KeepAlive(s)
		return winners.Value()
	}
	want := winnersIn(1, 0)
	require.Len(t, want, n/2)
	OnWorkers(t, func(t *testing.T, workers int) { assert.Equal(t, want, winnersIn(min(workers, 4), shards)) })
}

func TestTheHandleOfAllOnesCostsNothingToSpeakOf(t *testing.T) {
	const workers, tasks = 16, 64
	f, wild := NewFixture(t), shoal.EntityFromBits(math.MaxUint64)
	mail, sums := shoal.NewMessages[int](f.World, "mail"), shoal.NewTotals(f.World, "sums", 0, func(a, b int) int { return a + b })
	s := f.Schedule(workers)
	s.Add("stray", func(sys *shoal.System) {
		post, add := mail.Write(sys), sums.Write(sys)
		sys.ChunkSize(1)
		EachIndex(sys, tasks, func(task *shoal.Task, _ int) error {
			task.Despawn(wild)
			post.Send(task, wild, 1)
			add.Send(task, wild, 1)
			runtime.Gosched()
			return nil
		})
	})
	before := LiveHeap()
	RunTicks(t, s, 2)
	assert.Less(t, LiveHeap()-before, int64(workers*300<<10), "it was 8 MB for each worker")
	assert.Equal(t, int64(2*tasks), f.Stats().Skipped)
	assert.Equal(t, []int64{2 * tasks, 2 * tasks}, slices.Collect(maps.Values(maps.Collect(f.Stats().Lost.ByPart()))))
	runtime.KeepAlive(s)
}

func TestBytesIsTrueToWithinAFifth(t *testing.T) {
	const n = 40_000
	land := shoal.Lattice{Width: 200, Height: 200}
	each := func(f Fixture, setUp func(sys *shoal.System) func(task *shoal.Task, e shoal.Entity, i int)) *shoal.Schedule {
		s := f.Schedule(2)
		s.Add("work", func(sys *shoal.System) {
			health, visit := shoal.Read[Health](sys), setUp(sys)
			EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) { visit(task, e, int(health.In(task)[row])) })
		})
		return s
	}
	for name, define := range map[string]func(f Fixture, all []shoal.Entity) *shoal.Schedule{
		"small tables": func(f Fixture, _ []shoal.Entity) *shoal.Schedule {
			fragment(f, n/4)
			return each(f, func(*shoal.System) func(*shoal.Task, shoal.Entity, int) {
				return func(*shoal.Task, shoal.Entity, int) {}
			})
		},
		"births and deaths": func(f Fixture, _ []shoal.Entity) *shoal.Schedule {
			return each(f, func(*shoal.System) func(*shoal.Task, shoal.Entity, int) {
				return func(task *shoal.Task, e shoal.Entity, i int) {
					task.Despawn(e)
					f.Health.Spawn(task, Health(i))
				}
			})
		},
		"links and names": func(f Fixture, all []shoal.Entity) *shoal.Schedule {
			childOf := f.ChildOf()
			return each(f, func(*shoal.System) func(*shoal.Task, shoal.Entity, int) {
				return func(task *shoal.Task, e shoal.Entity, i int) {
					if childOf.Set(task, e, all[i/2]); i%8 == 0 {
						task.SetName(e, e.String())
					}
				}
			})
		},
		"messages, grids and occupants": func(f Fixture, all []shoal.Entity) *shoal.Schedule {
			return each(f, func(sys *shoal.System) func(*shoal.Task, shoal.Entity, int) {
				post, rooms := shoal.NewMessages[[4]int](f.World, "mail").Write(sys), shoal.NewOccupants(f.World, "rooms", land).Write(sys)
				grid := shoal.NewGrid[shoal.Vec](f.World, "grid", land).Write(sys)
				return func(task *shoal.Task, e shoal.Entity, i int) {
					post.Send(task, all[i/2], [4]int{})
					rooms.Put(task, e, land.Cell(i))
					grid.Set(task, land.Cell(i), shoal.Vec{})
				}
			})
		},
		"neighbours and pairs of them": func(f Fixture, _ []shoal.Entity) *shoal.Schedule {
			space := shoal.NewNeighbours[int](f.World, "space", shoal.Box{Size: shoal.Vec{X: 200, Y: 200}}, 1.5)
			s := each(f, func(sys *shoal.System) func(*shoal.Task, shoal.Entity, int) {
				out := space.Write(sys)
				return func(task *shoal.Task, e shoal.Entity, i int) {
					out.Put(task, e, shoal.Vec{X: float64(i % 200), Y: float64(i / 200)}, i)
				}
			})
			s.Add("survey", func(sys *shoal.System) {
				type point = shoal.SurveyPoint[int, int]
				shoal.NewSurvey[int](f.World, "survey", space).EachPair(sys, 0.1,
					func(*shoal.Task, *point, *point, shoal.Vec, float64) {}, func(a, b int) int { return a + b })
			})
			return s
		},
		"claims and a collection": func(f Fixture, _ []shoal.Entity) *shoal.Schedule {
			s, _ := contend(f, 2)
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, f := LiveHeap(), NewFixture(t)
			all := f.Populate(n)
			s := define(f, all)
			RunTicks(t, s, 3)
			assert.InEpsilon(t, LiveHeap()-before-8*n, f.Stats().Bytes, 0.2)
			runtime.KeepAlive([]any{s, all})
		})
	}
}

func TestAQueryHoldsNothingThroughShrink(t *testing.T) {
	const n = 16 * shard.Size
	before, f := LiveHeap(), NewFixture(t)
	f.Health.SpawnAll(f.World, make([]Health, n), nil)
	q := f.Query(f.Health)
	q.DespawnAll(f.World)
	require.NoError(t, f.Shrink())
	assert.Less(t, LiveHeap()-before, int64(10*n))
	assert.Zero(t, q.Count())
}
