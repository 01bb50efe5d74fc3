package viewer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestClonesKeepToTheirBudgetAndSpreadOverTheRun(t *testing.T) {
	const payload, budget, ticks = 1 << 20, 12 << 20, 100
	w := shoal.NewWorld()
	shoal.NewComponent[[]byte](w).Spawn(w, make([]byte, payload)) // which Stats does not count
	s, line := shoal.NewSchedule(w), timeline{budget: budget}
	require.NoError(t, line.start(w))
	for range ticks {
		require.NoError(t, s.Run(t.Context(), 1))
		require.NoError(t, line.keep(w))
		require.Less(t, len(line.clones)*payload, budget)
	}
	assert.EqualValues(t, ticks, line.before(ticks).Tick())
	for tick := range uint64(ticks) {
		assert.Less(t, tick-line.before(tick).Tick(), uint64(ticks/2))
	}
	assert.ErrorContains(t, (&timeline{budget: payload / 2}).start(w), "needs more than")
}

func TestASeriesStaysShortAndEven(t *testing.T) {
	const ticks = 50_000
	var s series
	for tick := range uint64(ticks) {
		s.add(&Sample{Tick: tick})
		require.LessOrEqual(t, len(s.samples), maxSamples)
	}
	last := uint64(0)
	for _, sample := range append(s.samples, &Sample{Tick: ticks}) {
		assert.Less(t, sample.Tick-last, uint64(5*ticks/maxSamples))
		last = sample.Tick
	}
}
