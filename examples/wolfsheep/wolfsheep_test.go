package wolfsheep_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
)

func simulate(t *testing.T, p wolfsheep.Params, seed uint64, workers, ticks int) *shoal.World {
	t.Helper()
	w := shoal.NewWorld(shoal.Seed(seed))
	s := shoal.NewSchedule(w, shoal.Workers(workers))
	wolfsheep.Model.Define(w, s, p)
	require.NoError(t, wolfsheep.Model.Populate(w, p))
	require.NoError(t, s.Run(t.Context(), ticks))
	return w
}

func TestOneDigestOnAnyWorkers(t *testing.T) {
	for _, size := range []string{"small", "large"} {
		t.Run(size, func(t *testing.T) {
			digest := func(seed uint64, workers int) uint64 {
				w := simulate(t, wolfsheep.Model.Sizes[size], seed, workers, 20)
				require.Positive(t, w.Len(), "empty worlds agree too easily")
				sum, err := w.Digest()
				require.NoError(t, err)
				return sum
			}
			want := digest(1, 1)
			for _, workers := range []int{2, 3, 8, 64} {
				assert.Equal(t, want, digest(1, workers), "%d workers", workers)
			}
			assert.NotEqual(t, want, digest(2, 1), "another seed")
		})
	}
}

func TestMeansAgreeWithThePlainModel(t *testing.T) {
	// A correct model strays four standard errors once in 16,000 comparisons.
	const seeds, ticks, standardErrors = 500, 10, 4
	p := wolfsheep.Model.Sizes["small"]
	got, want := map[string][]float64{}, map[string][]float64{}
	for seed := range uint64(seeds) {
		for name, v := range wolfsheep.Model.Metrics(simulate(t, p, seed, 1, ticks), p) {
			got[name] = append(got[name], v)
		}
		plain := newMeadow(seed)
		for range ticks {
			plain.tick()
		}
		for name, v := range plain.metrics() {
			want[name] = append(want[name], v)
		}
	}
	for name := range want {
		require.Len(t, got[name], seeds, name)
		gotMean, gotError := estimate(got[name])
		wantMean, wantError := estimate(want[name])
		assert.InDelta(t, wantMean, gotMean, standardErrors*math.Hypot(gotError, wantError), name)
	}
}

// This rule moves the means too little for the comparison above to notice.
func TestLambsCanBeEatenAtOnce(t *testing.T) {
	p := wolfsheep.Params{Width: 1, Height: 1, Sheep: 20, Regrowth: 1, SheepBirth: 1}
	sheepAfterATick := func() int { return shoal.NewComponent[wolfsheep.Sheep](simulate(t, p, 1, 2, 1)).Count() }
	require.Greater(t, sheepAfterATick(), p.Sheep)
	p.Wolves = 2 * p.Sheep
	assert.Zero(t, sheepAfterATick())
}

// estimate returns a sample's mean and its standard error.
func estimate(sample []float64) (mean, standardError float64) {
	n, squares := float64(len(sample)), 0.0
	for _, v := range sample {
		mean += v / n
	}
	for _, v := range sample {
		squares += (v - mean) * (v - mean)
	}
	return mean, math.Sqrt(squares / (n - 1) / n)
}
