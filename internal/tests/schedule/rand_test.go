package schedule_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

// A streamKey is all that a task's stream may depend on.
type streamKey struct {
	seed, salt uint64
	tick       int
	system     string
	entity     shoal.Entity
}

func (k streamKey) streams(t *testing.T) (byEntity, byIndex, byName shoal.Rand) {
	w := shoal.NewWorld(shoal.Seed(k.seed))
	s := shoal.NewSchedule(w, shoal.Workers(1))
	s.Add(k.system, Once(func(task *shoal.Task) {
		byEntity, byIndex, byName = task.Rand(k.entity, k.salt), task.RandAt(int(k.entity.Index()), k.salt), w.Rand(k.system)
	}))
	RunTicks(t, s, k.tick+1)
	return byEntity, byIndex, byName
}

// assertUnrelated checks that pairs of draws fall evenly on a grid, by their high bits and by their low.
func assertUnrelated(t *testing.T, pair func(i int) (a, b uint64)) {
	t.Helper()
	high, low := make([]int, 64), make([]int, 64)
	for i := range 6400 {
		a, b := pair(i)
		high[a>>61<<3|b>>61]++
		low[a&7<<3|b&7]++
	}
	AssertUniform(t, high)
	AssertUniform(t, low)
}

func TestStreamsDependOnEveryPartOfTheirKey(t *testing.T) {
	base := streamKey{system: "a", entity: entity.New(1, 0)}
	byEntity, byIndex, byName := base.streams(t)
	againByEntity, againByIndex, againByName := base.streams(t)
	streams := []shoal.Rand{byEntity, byIndex, byName}
	require.Equal(t, streams, []shoal.Rand{againByEntity, againByIndex, againByName})

	for _, k := range []streamKey{
		{seed: 1, system: "a", entity: base.entity},
		{tick: 1, system: "a", entity: base.entity},
		{system: "b", entity: base.entity},
	} {
		byEntity, byIndex, byName = k.streams(t)
		streams = append(streams, byEntity, byIndex, byName)
	}
	for _, k := range []streamKey{{salt: 1, system: "a", entity: base.entity}, {system: "a", entity: entity.New(2, 0)}} {
		byEntity, byIndex, _ = k.streams(t)
		streams = append(streams, byEntity, byIndex)
	}
	byEntity, _, _ = streamKey{system: "a", entity: entity.New(1, 1)}.streams(t)
	streams = append(streams, byEntity)

	for i, a := range streams {
		for _, b := range streams[:i] {
			assertUnrelated(t, func(int) (uint64, uint64) { return a.Uint64(), b.Uint64() })
		}
	}
}

// Most streams give one or two draws, so what matters is how those vary across keys.
func TestFirstDrawsOfNeighbouringKeysAreUnrelated(t *testing.T) {
	s := NewFixture(t).Schedule(1)
	s.Add("draw", Once(func(task *shoal.Task) {
		first := func(index, generation, salt int) uint64 {
			r := task.Rand(entity.New(uint32(index), uint32(generation)), uint64(salt))
			return r.Uint64()
		}
		assertUnrelated(t, func(i int) (uint64, uint64) { return first(2*i, 1, 0), first(2*i+1, 1, 0) })
		assertUnrelated(t, func(i int) (uint64, uint64) { return first(i, 1, 0), first(i, 2, 0) })
		assertUnrelated(t, func(i int) (uint64, uint64) { return first(i, 1, 0), first(i, 1, 1) })
		assertUnrelated(t, func(i int) (uint64, uint64) { return first(i, 0, 9999), first(9999, 0, i) })
		assertUnrelated(t, func(i int) (uint64, uint64) {
			r := task.RandAt(i, 0)
			return r.Uint64(), r.Uint64()
		})
	}))
	RunTicks(t, s, 2)
}

func TestDrawsFollowTheirDistributions(t *testing.T) {
	r := shoal.NewWorld(shoal.Seed(1)).Rand("test")
	standard := rand.New(&r)
	for name, bin := range map[string]func() int{
		"IntN":        func() int { return r.IntN(30) },
		"Float64":     func() int { return int(math.Floor(30 * r.Float64())) },
		"NormFloat64": func() int { return int(15 * (1 + math.Erf(r.NormFloat64()/math.Sqrt2))) },
		"as a Source": func() int { return standard.IntN(30) },
		// Without rejection, a third of these residues would come too seldom.
		"huge IntN": func() int { return r.IntN(math.MaxInt/4*3+3) % 30 },
	} {
		t.Run(name, func(t *testing.T) {
			r = shoal.NewWorld(shoal.Seed(1)).Rand(name)
			counts := make([]int, 30)
			for range 30000 {
				counts[bin()]++
			}
			AssertUniform(t, counts)
		})
	}
	assert.ErrorContains(t, PanicOf(func() { r.IntN(0) }), "positive")
}
