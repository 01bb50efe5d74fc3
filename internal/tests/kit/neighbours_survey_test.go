package kit_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// A mote is a particle of a swarm.
type mote struct {
	At          shoal.Vec
	Seen, Pairs tally
}

// A tally sums over neighbours. Only its Pull depends on their order.
type tally struct {
	Count, Payloads uint64
	Pull            float64
}

func (a tally) plus(b tally) tally {
	return tally{a.Count + b.Count, a.Payloads + b.Payloads, a.Pull + b.Pull}
}

type tallied = shoal.SurveyPoint[tally, uint64]

// A swarm drifts, and has both kinds of survey. Its systems go in an order drawn
// from the seed, and some rest in some ticks, so all state has to outlast a tick.
type swarm struct {
	*shoal.World
	motes    shoal.Component[mote]
	schedule *shoal.Schedule
}

var swarmBox = shoal.Box{Size: shoal.Vec{X: 30, Y: 20}, Wrap: true}

// defineSwarm keeps the natural order, without rests, for the seed 0.
func defineSwarm(w *shoal.World, seed uint64, turnover bool, options ...shoal.ScheduleOption) swarm {
	c := swarm{w, shoal.NewComponent[mote](w), shoal.NewSchedule(w, options...)}
	space := shoal.NewNeighbours[uint64](w, "space", swarmBox, 1.5)
	points, pairs := shoal.NewSurvey[tally](w, "points", space), shoal.NewSurvey[tally](w, "pairs", space)
	systems := []func(*shoal.System){func(sys *shoal.System) {
		motes, out := shoal.Write[mote](sys), space.Write(sys)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			m, rng := &motes.In(task)[row], task.Rand(e, 0)
			m.At = m.At.Add(shoal.Vec{X: 0.06 * rng.Float64(), Y: math.Sin(m.Pairs.Pull+m.Seen.Pull) / 50})
			out.Put(task, e, m.At, e.Bits())
			if turnover && task.Tick()%7 == 5 && rng.IntN(50) == 0 {
				task.Despawn(e)
				c.motes.Spawn(task, mote{At: m.At})
			}
		})
	}, func(sys *shoal.System) {
		points.EachPoint(sys, func(_ *shoal.Task, p *tallied, others []shoal.Neighbour[uint64]) {
			for _, n := range others {
				p.Result = p.Result.plus(tally{1, n.Payload, n.Offset.X * n.Squared})
			}
		})
	}, func(sys *shoal.System) {
		pairs.EachPair(sys, 0.4, func(_ *shoal.Task, a, b *tallied, offset shoal.Vec, squared float64) {
			a.Result = a.Result.plus(tally{1, b.Payload, offset.X * squared})
			b.Result = b.Result.plus(tally{1, a.Payload, -offset.X * squared})
		}, tally.plus)
		sys.ChunkSize(100)
	}, func(sys *shoal.System) {
		motes, seen, paired := shoal.Write[mote](sys), points.Read(sys), pairs.Read(sys)
		EachEntity(sys, func(task *shoal.Task, row int, e shoal.Entity) {
			m := &motes.In(task)[row]
			m.Seen, _ = seen.For(e)
			m.Pairs, _ = paired.For(e)
		})
	}}
	order, rng := []int{0, 1, 2, 3}, rand.New(rand.NewPCG(seed, 0))
	if seed > 0 {
		order = rng.Perm(len(systems))
	}
	for _, i := range order {
		c.schedule.Add(fmt.Sprint("system ", i), func(sys *shoal.System) {
			if systems[i](sys); seed > 0 {
				sys.Every(1 + rng.IntN(4)/2)
			}
		})
	}
	return c
}

func newSwarm(seed uint64, turnover bool, options ...shoal.ScheduleOption) swarm {
	c := defineSwarm(shoal.NewWorld(), seed, turnover, options...)
	rng := c.Rand("populate")
	for range 500 {
		c.motes.Spawn(c.World, mote{At: shoal.Vec{X: 30 * rng.Float64(), Y: 20 * rng.Float64()}})
	}
	return c
}

func (c swarm) digestAfter(t *testing.T, ticks int) uint64 {
	RunTicks(t, c.schedule, ticks)
	sum, err := c.Digest()
	require.NoError(t, err)
	return sum
}

func TestSurveysAgreeWithBruteForce(t *testing.T) {
	c := newSwarm(0, true, shoal.Workers(3), shoal.Check())
	for tick := range 12 {
		if RunTicks(t, c.schedule, 1); tick%7 == 5 {
			continue // the dead were surveyed too
		}
		entities := slices.Collect(c.Query().Entities())
		motes := make([]mote, len(entities))
		for i, e := range entities {
			motes[i] = ValueOf(t, c.motes, e)
		}
		for i := tick % 4; i < len(motes); i += 4 {
			var want tally
			for j := range motes {
				if d := swarmBox.Offset(motes[i].At, motes[j].At); j != i && d.Len() <= 1.5 {
					want = want.plus(tally{1, entities[j].Bits(), d.X * d.Dot(d)})
				}
			}
			for _, got := range []tally{motes[i].Seen, motes[i].Pairs} {
				require.InDelta(t, want.Pull, got.Pull, 1e-12)
				require.Equal(t, want, tally{got.Count, got.Payloads, want.Pull})
			}
		}
	}
}

func TestSurveysHaveOneFutureInRandomSchedules(t *testing.T) {
	for seed := range uint64(6) {
		want, ticks := newSwarm(seed, true, shoal.Workers(1)).digestAfter(t, 14), 3+int(seed)
		c := newSwarm(seed, true, shoal.Workers(3))
		RunTicks(t, c.schedule, ticks)

		loaded := defineSwarm(shoal.NewWorld(), seed, true, shoal.Workers(2))
		require.NoError(t, loaded.Load(bytes.NewReader(SnapshotOf(t, c.World))))
		assert.Equal(t, want, loaded.digestAfter(t, 14-ticks), "loaded, seed %d", seed)

		twin, err := c.Clone()
		require.NoError(t, err)
		assert.Equal(t, want, c.digestAfter(t, 14-ticks), "on other workers, seed %d", seed)
		require.NoError(t, c.Restore(twin))
		RunTicks(t, c.schedule, 1)
		require.NoError(t, c.Shrink())
		assert.Equal(t, want, c.digestAfter(t, 13-ticks), "restored and shrunk, seed %d", seed)
		assert.Equal(t, want, defineSwarm(twin, seed, true, shoal.Workers(8)).digestAfter(t, 14-ticks), "cloned, seed %d", seed)
	}
}

func TestSurveysDoNotAllocateInASteadyTick(t *testing.T) {
	s, ctx := newSwarm(0, false, shoal.Workers(1)).schedule, t.Context()
	RunTicks(t, s, 60)
	var err error
	assert.Zero(t, testing.AllocsPerRun(5, func() { err = s.Run(ctx, 5) }))
	require.NoError(t, err)
}

func TestShrinkGivesBackTheMemoryOfSurveys(t *testing.T) {
	const n = 1<<16 - 1
	before := LiveHeap()
	c := defineSwarm(shoal.NewWorld(), 0, false, shoal.Workers(2))
	for i := range n {
		c.motes.Spawn(c.World, mote{At: shoal.Vec{Z: float64(i)}})
	}
	RunTicks(t, c.schedule, 1)
	c.Query().DespawnAll(c.World)
	RunTicks(t, c.schedule, 1)
	assert.Greater(t, LiveHeap()-before, int64(200*n))
	require.NoError(t, c.Shrink())
	assert.Less(t, LiveHeap()-before, int64(12*n), "8 bytes stay for each slot")
	RunTicks(t, c.schedule, 1)
}

// surveyBodies has both bodies count neighbours.
var surveyBodies = map[string]func(shoal.Survey[int, int], *shoal.System){
	"points": func(s shoal.Survey[int, int], sys *shoal.System) {
		s.EachPoint(sys, func(_ *shoal.Task, p *shoal.SurveyPoint[int, int], others []shoal.Neighbour[int]) {
			p.Result = len(others)
		})
	},
	"pairs": func(s shoal.Survey[int, int], sys *shoal.System) {
		s.EachPair(sys, 0, func(_ *shoal.Task, a, b *shoal.SurveyPoint[int, int], _ shoal.Vec, _ float64) {
			a.Result++
			b.Result++
		}, func(a, b int) int { return a + b })
	},
}

// surveyBlock surveys a 3×3×3 block of points of these entities, and returns the results for some.
func surveyBlock(t *testing.T, f Fixture, body string, of []shoal.Entity, asked ...shoal.Entity) (map[shoal.Entity]int, error) {
	space := shoal.NewNeighbours[int](f.World, "space", shoal.Box{Size: shoal.Vec{X: 3, Y: 3, Z: 3}}, math.Sqrt(3))
	survey, s, results := shoal.NewSurvey[int](f.World, "survey", space), f.Schedule(2), map[shoal.Entity]int{}
	s.Add("put", func(sys *shoal.System) {
		out := space.Write(sys)
		EachIndex(sys, len(of), func(task *shoal.Task, i int) error {
			out.Put(task, of[i], shoal.Vec{X: float64(i % 3), Y: float64(i / 3 % 3), Z: float64(i / 9)}, 0)
			return nil
		})
	})
	s.Add("count", func(sys *shoal.System) { surveyBodies[body](survey, sys) })
	s.Add("collect", func(sys *shoal.System) {
		in := survey.Read(sys)
		Once(func(*shoal.Task) {
			for _, e := range asked {
				if n, ok := in.For(e); ok {
					results[e] = n
				}
			}
		})(sys)
	})
	return results, s.Run(t.Context(), 1)
}

func TestTheRadiusIsAsLenMeasuresAndOnlyPointsHaveResults(t *testing.T) {
	for body := range surveyBodies {
		f := NewFixture(t)
		e := f.Populate(28)
		f.Despawn(e[1])
		got, err := surveyBlock(t, f, body, e[:27], e[0], e[13], e[27], f.Spawn(), shoal.Entity{})
		require.NoError(t, err)
		assert.Equal(t, map[shoal.Entity]int{e[0]: 7, e[13]: 26}, got, body)
	}
}

func TestASurveyNeedsAnEntityForEachPoint(t *testing.T) {
	for body := range surveyBodies {
		f := NewFixture(t)
		e := f.Populate(2)
		_, err := surveyBlock(t, f, body, []shoal.Entity{e[1], e[0], e[1]})
		assert.ErrorContains(t, err, e[1].String()+" has two points", body)
		_, err = surveyBlock(t, f, body, []shoal.Entity{e[0], {}})
		assert.ErrorContains(t, err, "the zero Entity", body)
		got, err := surveyBlock(t, f, body, e, e...)
		require.NoError(t, err)
		assert.Equal(t, map[shoal.Entity]int{e[0]: 1, e[1]: 1}, got, body)
	}
}

func TestSurveysRefuseMisuse(t *testing.T) {
	define := func(w *shoal.World, of string) shoal.Survey[int, int] {
		shoal.NewNeighbours[int](w, "a", swarmBox, 1)
		return shoal.NewSurvey[int](w, "survey", shoal.NewNeighbours[int](w, of, swarmBox, 1))
	}
	w, other := shoal.NewWorld(), shoal.NewWorld()
	survey := define(w, "a")
	define(other, "b")
	assert.ErrorContains(t, other.Load(bytes.NewReader(SnapshotOf(t, w))), `was of the neighbours "a" and is now of "b"`)
	assert.ErrorContains(t, PanicOf(func() { define(w, "b") }), "of other neighbours")
	refusal := func(setUp func(*shoal.System)) error { return PanicOf(func() { shoal.NewSchedule(w).Add("s", setUp) }) }
	assert.ErrorContains(t, refusal(func(sys *shoal.System) { survey.Read(sys); surveyBodies["points"](survey, sys) }), "while it replaces")
	assert.ErrorContains(t, refusal(func(sys *shoal.System) { surveyBodies["pairs"](survey, sys); survey.Read(sys) }), "while it replaces")
	for _, skin := range []float64{-1, math.NaN(), math.Inf(1)} {
		assert.ErrorContains(t, refusal(func(sys *shoal.System) { survey.EachPair(sys, skin, nil, nil) }), "has a skin of")
	}
}
