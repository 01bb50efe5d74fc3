package flocking_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/flocking"
)

func start(t *testing.T, p flocking.Params, seed uint64, options ...shoal.ScheduleOption) (*shoal.World, *shoal.Schedule) {
	t.Helper()
	w := shoal.NewWorld(shoal.Seed(seed))
	s := shoal.NewSchedule(w, options...)
	flocking.Model.Define(w, s, p)
	require.NoError(t, flocking.Model.Populate(w, p))
	return w, s
}

func TestOneDigestOnAnyWorkers(t *testing.T) {
	require.NoError(t, shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		_, s := start(t, flocking.Params{Birds: 5000, Width: 500, Height: 500, Sight: 15}, 1, shoal.Workers(workers))
		return s, nil
	}, 4))
}

func TestPassesCheck(t *testing.T) {
	_, s := start(t, flocking.Params{Birds: 5000, Width: 500, Height: 500, Sight: 15}, 1, shoal.Check())
	require.NoError(t, s.Run(t.Context(), 2))
}

func birdsOf(w *shoal.World) (all []flocking.Bird) {
	birds := shoal.NewComponent[flocking.Bird](w)
	for c := range w.Query(birds).Chunks() {
		all = append(all, birds.In(c)...)
	}
	return all
}

// plainStep is one bird's tick, by looking at every other bird.
func plainStep(p flocking.Params, birds []flocking.Bird, i int) flocking.Bird {
	var cohere, match, separate shoal.Vec
	b, n := birds[i], 0.0
	for j, other := range birds {
		d := other.At.Sub(b.At)
		d.X, d.Y = d.X-p.Width*math.Round(d.X/p.Width), d.Y-p.Height*math.Round(d.Y/p.Height)
		if j == i || d.Len() > p.Sight {
			continue
		}
		cohere, match, n = cohere.Add(d), match.Add(other.Velocity), n+1
		if d.Len() < 1 {
			separate = separate.Sub(d)
		}
	}
	n = max(n, 1)
	v := b.Velocity.Add(cohere.Scale(0.03 / n)).Add(match.Scale(0.05 / n)).Add(separate.Scale(0.015 / n))
	v = v.Scale(1 / v.Len())
	return flocking.Bird{
		At:       shoal.Vec{X: math.Mod(b.At.X+v.X+p.Width, p.Width), Y: math.Mod(b.At.Y+v.Y+p.Height, p.Height)},
		Velocity: v,
	}
}

// Flocks are chaotic and the two sum in different orders, so each tick starts from the same birds.
func TestEachTickAgreesWithThePlainModel(t *testing.T) {
	for name, p := range map[string]flocking.Params{
		"small": flocking.Model.Sizes["small"], "large": flocking.Model.Sizes["large"],
		"sight beyond the sky": {Birds: 50, Width: 7, Height: 3, Sight: 20},
	} {
		w, s := start(t, p, 1)
		for tick := range 20 {
			before := birdsOf(w)
			require.NoError(t, s.Run(t.Context(), 1))
			after, sum, worst := birdsOf(w), shoal.Vec{}, 0.0
			require.Len(t, after, p.Birds)
			for i, got := range after {
				want := plainStep(p, before, i)
				worst = max(worst, got.At.Sub(want.At).Len(), got.Velocity.Sub(want.Velocity).Len())
				sum = sum.Add(want.Velocity)
			}
			require.Less(t, worst, 1e-12, "%s, tick %d", name, tick)
			require.InDelta(t, sum.Len()/float64(p.Birds), flocking.Model.Metrics(w, p)["alignment"], 1e-12)
		}
	}
}

func TestAnEmptySkyHasNoAlignment(t *testing.T) {
	p := flocking.Params{Width: 1, Height: 1, Sight: 1}
	w, s := start(t, p, 1)
	require.NoError(t, s.Run(t.Context(), 2))
	assert.Zero(t, flocking.Model.Metrics(w, p)["alignment"])
}
