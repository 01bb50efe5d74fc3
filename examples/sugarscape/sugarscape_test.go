package sugarscape_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/sugarscape"
)

var model = sugarscape.Model

func TestOneDigestOnAnyWorkers(t *testing.T) {
	require.NoError(t, shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		_, s, err := model.New(model.Sizes["large"], 1, workers)
		return s, err
	}, 3))
}

func TestPassesCheck(t *testing.T) {
	w := shoal.NewWorld()
	s := shoal.NewSchedule(w, shoal.Check())
	model.Define(w, s, model.Defaults)
	require.NoError(t, model.Populate(w, model.Defaults))
	require.NoError(t, s.Run(t.Context(), 2))
}

type agent struct {
	sugarscape.Agent
	handle shoal.Entity
}

// A plainScape is the model written plainly, with agents who choose one at a time.
type plainScape struct {
	shoal.Lattice
	sugar, capacity []float32
	agents          []agent
}

func copyOf(w *shoal.World, p sugarscape.Params) *plainScape {
	land := sugarscape.NewLand(w, p)
	s := &plainScape{Lattice: land.Lattice, sugar: slices.Clone(land.Sugar.Cells()), capacity: land.Capacity.Cells()}
	cell, traits, wealth := shoal.NewComponent[shoal.Cell](w), shoal.NewComponent[sugarscape.Traits](w), shoal.NewComponent[sugarscape.Wealth](w)
	for e := range w.Query(cell).Entities() {
		s.agents = append(s.agents, agent{sugarscape.Agent{Cell: *cell.Ref(e), Traits: *traits.Ref(e), Wealth: *wealth.Ref(e)}, e})
	}
	return s
}

// best returns the cells that an agent likes most, of those that are not taken.
func (s *plainScape) best(a agent, taken []bool) []shoal.Cell {
	best, nearest := []shoal.Cell{a.Cell}, 0
	for d := 1; d <= int(a.Traits.Sight); d++ {
		for _, step := range []shoal.Cell{{X: d}, {X: -d}, {Y: d}, {Y: -d}} {
			c := shoal.Cell{X: a.Cell.X + step.X, Y: a.Cell.Y + step.Y}
			if !s.Contains(c) || taken[s.Index(c)] {
				continue
			}
			if sugar, most := s.sugar[s.Index(c)], s.sugar[s.Index(best[0])]; sugar > most {
				best, nearest = append(best[:0], c), d
			} else if sugar == most && d == nearest {
				best = append(best, c)
			}
		}
	}
	return best
}

// tick has the agents take turns. One for whom pick returns false waits for another turn.
// It reports whether all have moved.
func (s *plainScape) tick(pick func(a agent, best []shoal.Cell) (shoal.Cell, bool)) bool {
	taken, waiting := make([]bool, s.Len()), s.agents
	for _, a := range waiting {
		taken[s.Index(a.Cell)] = true
	}
	s.agents = nil
	for before := 0; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(a agent) (moves bool) {
			if a.Cell, moves = pick(a, s.best(a, taken)); moves {
				i := s.Index(a.Cell)
				a.Wealth += sugarscape.Wealth(s.sugar[i]) - sugarscape.Wealth(a.Traits.Metabolism)
				if taken[i], s.sugar[i] = true, 0; a.Wealth > 0 {
					s.agents = append(s.agents, a)
				}
			}
			return moves
		})
	}
	for i := range s.sugar {
		s.sugar[i] = min(s.sugar[i]+1, s.capacity[i])
	}
	return len(waiting) == 0
}

// For each tick there must be an order of turns in which the plain model does just the same.
func TestEachTickIsSomeOrderOfTurns(t *testing.T) {
	for _, p := range []sugarscape.Params{
		model.Defaults, {Width: 30, Height: 12, Agents: 250, Vision: 40}, {Width: 1, Height: 9, Agents: 9, Vision: 2},
	} {
		w, s, err := model.New(p, 1, 2)
		require.NoError(t, err)
		cell, went := shoal.NewComponent[shoal.Cell](w), map[shoal.Entity]shoal.Cell{}
		cell.OnRemove("die", func(e shoal.Entity, last shoal.Cell) { went[e] = last })
		for range 25 {
			plain := copyOf(w, p)
			require.NoError(t, s.Run(t.Context(), 1))
			next := copyOf(w, p)
			for _, a := range next.agents {
				went[a.handle] = a.Cell
			}
			require.True(t, plain.tick(func(a agent, best []shoal.Cell) (shoal.Cell, bool) {
				return went[a.handle], slices.Contains(best, went[a.handle])
			}))
			byHandle := func(a, b agent) int { return int(a.handle.Index()) - int(b.handle.Index()) }
			slices.SortFunc(plain.agents, byHandle)
			slices.SortFunc(next.agents, byHandle)
			require.Equal(t, plain, next)
		}
	}
}

func (s *plainScape) metrics() map[string]float64 {
	n, total, gaps := float64(len(s.agents)), 0.0, 0.0
	for _, a := range s.agents {
		total += float64(a.Wealth)
		for _, b := range s.agents {
			gaps += math.Abs(float64(a.Wealth - b.Wealth))
		}
	}
	return map[string]float64{"agents": n, "wealth": total / n, "gini": gaps / (2 * n * total)}
}

func TestMeansAgreeWithThePlainModel(t *testing.T) {
	const seeds, ticks, standardErrors = 30, 40, 4
	p, gaps := model.Defaults, map[string]*shoal.Summary{"agents": {}, "wealth": {}, "gini": {}}
	for seed := range uint64(seeds) {
		w, s, err := model.New(p, seed, 1)
		require.NoError(t, err)
		plain, rng := copyOf(w, p), rand.New(rand.NewPCG(seed, 0))
		require.InDeltaMapValues(t, plain.metrics(), model.Metrics(w, p), 1e-12)
		require.NoError(t, s.Run(t.Context(), ticks))
		for range ticks {
			rng.Shuffle(len(plain.agents), func(i, j int) { plain.agents[i], plain.agents[j] = plain.agents[j], plain.agents[i] })
			plain.tick(func(_ agent, best []shoal.Cell) (shoal.Cell, bool) { return best[rng.IntN(len(best))], true })
		}
		got := model.Metrics(w, p)
		for name, want := range plain.metrics() {
			gaps[name].Add(got[name] - want)
		}
	}
	for name, gap := range gaps {
		assert.InDelta(t, 0, gap.Mean(), standardErrors*math.Sqrt(gap.Variance()/(seeds-1)), name)
	}
}

func withLandscape(t *testing.T, text string, agents int) sugarscape.Params {
	p := model.Defaults
	p.Landscape, p.Agents = filepath.Join(t.TempDir(), "land"), agents
	require.NoError(t, os.WriteFile(p.Landscape, []byte(text), 0o600))
	return p
}

func TestALandscapeGivesTheSizeAndKeepsAgentsOffCellsWithoutData(t *testing.T) {
	p := withLandscape(t, "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n4 -9 2.5\n-9 9 -9\n", 3)
	w, _, err := model.New(p, 1, 1)
	require.NoError(t, err)
	p.Width, p.Height = 3, 2
	scape := copyOf(w, p)
	assert.Equal(t, []float32{4, 0, 2.5, 0, 9, 0}, scape.sugar)
	require.Len(t, scape.agents, 3)
	for _, a := range scape.agents {
		assert.Positive(t, scape.capacity[scape.Index(a.Cell)])
	}
}

func TestBadStartsAreRefused(t *testing.T) {
	for want, p := range map[string]sugarscape.Params{
		"5 agents do not fit in 4 cells":     withLandscape(t, "1,2\n3,4\n", 5),
		"the capacity -3 in row 2, column 1": withLandscape(t, "1,2\n-3,4\n", 1),
		"missing.asc":                        {Width: 1, Height: 1, Vision: 1, Landscape: "missing.asc"},
		"9000×9000 cells are too many":       {Width: 9000, Height: 9000, Vision: 1},
	} {
		_, _, err := model.New(p, 1, 1)
		assert.ErrorContains(t, err, want)
	}
}
