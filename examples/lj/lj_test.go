package lj_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/lj"
)

func start(t *testing.T, p lj.Params, seed uint64, options ...shoal.ScheduleOption) (*shoal.World, *shoal.Schedule) {
	t.Helper()
	w := shoal.NewWorld(shoal.Seed(seed))
	s := shoal.NewSchedule(w, options...)
	lj.Model.Define(w, s, p)
	require.NoError(t, lj.Model.Populate(w, p))
	return w, s
}

func TestOneDigestOnAnyWorkers(t *testing.T) {
	require.NoError(t, shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		_, s := start(t, lj.Params{Cells: 5}, 1, shoal.Workers(workers))
		return s, nil
	}, 12))
}

func TestPassesCheck(t *testing.T) {
	_, s := start(t, lj.Params{Cells: 5}, 1, shoal.Check())
	require.NoError(t, s.Run(t.Context(), 2))
}

func TestAgreesWithLAMMPS(t *testing.T) {
	// The references are for 32,000 atoms. These 2,048 fluctuate more, which the later tolerances allow for.
	p := lj.Params{Cells: 8}
	w, s := start(t, p, 1)
	first := lj.Model.Metrics(w, p)
	assert.InDelta(t, -6.7733681, first["potential"], 5e-8)
	assert.InDelta(t, 1.44, first["temperature"], 1e-12)
	assert.InDelta(t, 1.44*1.5*2047/2048, first["kinetic"], 1e-12)

	require.NoError(t, s.Run(t.Context(), 100))
	last := lj.Model.Metrics(w, p)
	assert.InDelta(t, 0.760, last["temperature"], 0.02)
	assert.InDelta(t, -5.762, last["potential"], 0.03)
	assert.InDelta(t, -4.6225 - -4.6134, last["total"]-first["total"], 0.002)
}

func TestFullSizeStartsAsInLAMMPS(t *testing.T) {
	w, _ := start(t, lj.Model.Defaults, 1)
	got := lj.Model.Metrics(w, lj.Model.Defaults)
	assert.Equal(t, 32_000, w.Len())
	assert.InDelta(t, -6.7733681, got["potential"], 5e-8)
	assert.InDelta(t, -4.6134, got["total"], 5e-5)
}

// A list kept too long would miss a pair. With 3 cells, the lists reach more than half way round the box.
func TestForcesAgreeWithAllPairsInEveryTick(t *testing.T) {
	for _, cells := range []int{3, 4} {
		p, side := lj.Params{Cells: cells}, float64(cells)*math.Cbrt(4/0.8442)
		w, s := start(t, p, 1)
		motion := shoal.NewComponent[lj.Motion](w)
		for tick := range 60 {
			var atoms []lj.Motion
			for c := range w.Query(motion).Chunks() {
				atoms = append(atoms, motion.In(c)...)
			}
			var momentum shoal.Vec
			var potential, worst float64
			for i, a := range atoms {
				force, energy := fromAllOthers(atoms, i, side)
				worst, potential = max(worst, force.Sub(a.Force).Len()), potential+energy/2
				momentum = momentum.Add(a.Velocity)
			}
			require.Less(t, worst, 1e-9, "%d cells, tick %d", cells, tick)
			require.InDelta(t, potential/float64(len(atoms)), lj.Model.Metrics(w, p)["potential"], 1e-11)
			require.Less(t, momentum.Len(), 1e-10)
			require.NoError(t, s.Run(t.Context(), 1))
		}
	}
}

func fromAllOthers(atoms []lj.Motion, i int, side float64) (force shoal.Vec, energy float64) {
	nearest := func(d float64) float64 { return d - side*math.Round(d/side) }
	for j := range atoms {
		d := atoms[i].At.Sub(atoms[j].At)
		d = shoal.Vec{X: nearest(d.X), Y: nearest(d.Y), Z: nearest(d.Z)}
		if r := d.Len(); j != i && r < 2.5 {
			r6 := 1 / (r * r * r * r * r * r)
			energy += 4 * (r6*r6 - r6)
			force = force.Add(d.Scale((48*r6*r6 - 24*r6) / (r * r)))
		}
	}
	return force, energy
}

func TestABoxTooSmallForTheCutoffIsRefused(t *testing.T) {
	assert.ErrorContains(t, lj.Model.Populate(shoal.NewWorld(), lj.Params{Cells: 2}), "give at least 3")
}
