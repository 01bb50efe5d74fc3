package life_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/life"
)

func start(options ...shoal.ScheduleOption) (*shoal.World, *shoal.Schedule) {
	w := shoal.NewWorld()
	s := shoal.NewSchedule(w, options...)
	life.Model.Define(w, s, life.Params{})
	return w, s
}

func liveCells(w *shoal.World) map[shoal.Cell]bool {
	cell, live := shoal.NewComponent[shoal.Cell](w), map[shoal.Cell]bool{}
	for e := range w.Query(cell).Entities() {
		live[*cell.Ref(e)] = true
	}
	return live
}

// soup is large enough to be split into many tasks, and lies across both axes.
func soup(w *shoal.World) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 120 * 120 {
		if rng.IntN(3) == 0 {
			shoal.NewComponent[shoal.Cell](w).Spawn(w, shoal.Cell{X: i%120 - 60, Y: i/120 - 60})
		}
	}
}

func TestRPentominoSettlesAt116Cells(t *testing.T) {
	digests := map[uint64]bool{}
	for _, workers := range []int{1, 2, 3, 8} {
		w, s := start(shoal.Workers(workers))
		require.NoError(t, life.Model.Populate(w, life.Params{}))
		require.NoError(t, s.Run(t.Context(), life.Model.Ticks))
		assert.EqualValues(t, 1103, w.Tick())
		assert.Equal(t, map[string]float64{"population": 116}, life.Model.Metrics(w, life.Params{}))
		digest, err := w.Digest()
		require.NoError(t, err)
		digests[digest] = true
	}
	assert.Len(t, digests, 1)
}

func TestSoupIsReproducibleAndPassesCheck(t *testing.T) {
	assert.NoError(t, shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		options := []shoal.ScheduleOption{shoal.Workers(workers)}
		if workers == 3 {
			options = append(options, shoal.Check())
		}
		w, s := start(options...)
		soup(w)
		return s, nil
	}, 10, 1, 2, 3, 8))
}

func TestSoupFollowsThePlainRule(t *testing.T) {
	w, s := start()
	soup(w)
	for range 10 {
		live, neighbours, want := liveCells(w), map[shoal.Cell]int{}, map[shoal.Cell]bool{}
		for c := range live {
			for _, d := range [][2]int{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}} {
				neighbours[shoal.Cell{X: c.X + d[0], Y: c.Y + d[1]}]++
			}
		}
		for c, n := range neighbours {
			if n == 3 || n == 2 && live[c] {
				want[c] = true
			}
		}
		require.NoError(t, s.Run(t.Context(), 1))
		require.Equal(t, want, liveCells(w))
		require.Equal(t, len(want), w.Len(), "one entity for each cell")
	}
}

func TestFarApartBlinkersFromAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "far.rle")
	require.NoError(t, os.WriteFile(path, []byte("x = 0, y = 0\n3o999999990$999999990b3o!"), 0o600))
	w, s := start()
	require.NoError(t, life.Model.Populate(w, life.Params{Pattern: path}))
	first := liveCells(w)
	require.Len(t, first, 6)
	require.NoError(t, s.Run(t.Context(), 1))
	assert.NotEqual(t, first, liveCells(w))
	require.NoError(t, s.Run(t.Context(), 1))
	assert.Equal(t, first, liveCells(w))
}
