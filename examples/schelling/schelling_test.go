package schelling_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/schelling"
)

func start(t *testing.T, p schelling.Params, seed uint64, options ...shoal.ScheduleOption) (*shoal.World, *shoal.Schedule) {
	t.Helper()
	w := shoal.NewWorld(shoal.Seed(seed))
	s := shoal.NewSchedule(w, options...)
	schelling.Model.Define(w, s, p)
	require.NoError(t, schelling.Model.Populate(w, p))
	return w, s
}

func TestOneDigestOnAnyWorkers(t *testing.T) {
	require.NoError(t, shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		_, s := start(t, schelling.Model.Defaults, 1, shoal.Workers(workers))
		return s, nil
	}, 4))
}

func TestPassesCheck(t *testing.T) {
	_, s := start(t, schelling.Model.Defaults, 1, shoal.Check())
	require.NoError(t, s.Run(t.Context(), 2))
}

// A plainTown is the model written plainly, with a group for each occupied cell.
type plainTown map[shoal.Cell]schelling.Group

func (town plainTown) happy(p schelling.Params, at shoal.Cell) bool {
	alike, own := 0, town[at]
	for x := at.X - p.Radius; x <= at.X+p.Radius; x++ {
		for y := at.Y - p.Radius; y <= at.Y+p.Radius; y++ {
			if other := (shoal.Cell{X: x, Y: y}); other != at && town[other] == own {
				alike++
			}
		}
	}
	return alike >= p.Threshold
}

func (town plainTown) countHappy(p schelling.Params) (n float64) {
	for at := range town {
		if town.happy(p, at) {
			n++
		}
	}
	return n
}

// tick returns how many agents moved.
func (town plainTown) tick(p schelling.Params, rng *rand.Rand) (moved float64) {
	var free, seekers []shoal.Cell
	for i := range p.Width * p.Height {
		if at := (shoal.Cell{X: i % p.Width, Y: i / p.Width}); town[at] == 0 {
			free = append(free, at)
		} else if !town.happy(p, at) {
			seekers = append(seekers, at)
		}
	}
	for range 8 {
		var losers []shoal.Cell
		for _, i := range rng.Perm(len(seekers)) {
			if from, to := seekers[i], free[rng.IntN(len(free))]; town[to] == 0 {
				town[to], moved = town[from], moved+1
				delete(town, from)
			} else {
				losers = append(losers, from)
			}
		}
		seekers = losers
	}
	return moved
}

func survey(w *shoal.World) (plainTown, map[shoal.Entity]shoal.Cell) {
	town, homes := plainTown{}, map[shoal.Entity]shoal.Cell{}
	cell, group := shoal.NewComponent[shoal.Cell](w), shoal.NewComponent[schelling.Group](w)
	for e := range w.Query(cell, group).Entities() {
		town[*cell.Ref(e)], homes[e] = *group.Ref(e), *cell.Ref(e)
	}
	return town, homes
}

func TestEachTickKeepsTheRules(t *testing.T) {
	for name, p := range map[string]schelling.Params{
		"small":       schelling.Model.Sizes["small"],
		"crowded":     {Width: 30, Height: 20, Agents: 480, Radius: 2, Threshold: 8},
		"full":        {Width: 6, Height: 4, Agents: 24, Radius: 1, Threshold: 4},
		"far-sighted": {Width: 3, Height: 5, Agents: 10, Radius: 9, Threshold: 5},
	} {
		w, s := start(t, p, 1)
		for range 6 {
			town, before := survey(w)
			require.Len(t, town, p.Agents, "%s: two share a cell", name)
			require.Equal(t, town.countHappy(p), schelling.Model.Metrics(w, p)["happy"], name)
			require.NoError(t, s.Run(t.Context(), 1))
			next, after := survey(w)
			sizes := map[schelling.Group]int{}
			for e, from := range before {
				to := after[e]
				sizes[next[to]]++
				if to != from {
					require.False(t, town.happy(p, from), "%s: a happy agent moved", name)
					require.Zero(t, town[to], "%s: the cell was not vacant", name)
					require.True(t, shoal.Lattice{Width: p.Width, Height: p.Height}.Contains(to))
				}
			}
			require.Equal(t, map[schelling.Group]int{1: p.Agents / 2, 2: p.Agents / 2}, sizes)
		}
	}
}

// Vacancies are about as many as seekers here, so the moves depend on the number of rounds.
func TestMeansAgreeWithThePlainModel(t *testing.T) {
	const seeds, standardErrors = 150, 4
	p := schelling.Params{Width: 20, Height: 20, Agents: 280, Radius: 1, Threshold: 3}
	gaps := map[string][]float64{}
	for seed := range uint64(seeds) {
		w, s := start(t, p, seed, shoal.Workers(1))
		town, before := survey(w)
		require.NoError(t, s.Run(t.Context(), 1))
		_, after := survey(w)
		moved := 0.0
		for e, at := range after {
			if at != before[e] {
				moved++
			}
		}
		rng := rand.New(rand.NewPCG(seed, 0))
		gaps["moved"] = append(gaps["moved"], moved-town.tick(p, rng))
		require.NoError(t, s.Run(t.Context(), 1))
		town.tick(p, rng)
		gaps["happy"] = append(gaps["happy"], schelling.Model.Metrics(w, p)["happy"]-town.countHappy(p))
	}
	for name, sample := range gaps {
		var s shoal.Summary
		for _, gap := range sample {
			s.Add(gap)
		}
		assert.InDelta(t, 0, s.Mean(), standardErrors*math.Sqrt(s.Variance()/(seeds-1)), name)
	}
}

func TestMoreAgentsThanCellsAreRefused(t *testing.T) {
	err := schelling.Model.Populate(shoal.NewWorld(), schelling.Params{Width: 3, Height: 3, Agents: 10})
	assert.ErrorContains(t, err, "10 agents do not fit in 3×3 cells")
}
