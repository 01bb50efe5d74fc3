package sir_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/sir"
)

var (
	model    = sir.Model
	rewiring = sir.Params{Nodes: 5000, Degree: 10, Infected: 200, Transmission: 0.05, Recovery: 0.2, Rewire: 0.3}
)

func run(t *testing.T, p sir.Params, seed uint64, ticks int) (*shoal.World, map[string]float64) {
	w, s, err := model.New(p, seed, 2)
	require.NoError(t, err)
	require.NoError(t, s.Run(t.Context(), ticks))
	return w, model.Metrics(w, p)
}

func withEdges(t *testing.T, text string, p sir.Params) sir.Params {
	p.Nodes, p.Edges = 1, filepath.Join(t.TempDir(), "edges")
	require.NoError(t, os.WriteFile(p.Edges, []byte(text), 0o600))
	return p
}

func TestOneDigestOnAnyWorkers(t *testing.T) {
	require.NoError(t, shoal.Verify(t.Context(), func(workers int) (*shoal.Schedule, error) {
		_, s, err := model.New(rewiring, 1, workers)
		return s, err
	}, 5))
}

func TestPassesCheck(t *testing.T) {
	w := shoal.NewWorld()
	s := shoal.NewSchedule(w, shoal.Check())
	model.Define(w, s, rewiring)
	require.NoError(t, model.Populate(w, rewiring))
	require.NoError(t, s.Run(t.Context(), 2))
}

// An outbreak is bond percolation. It reaches the share z = 1 − exp(−degree × T × z), where
// T is the chance that a case ever passes the disease along a link.
func TestAnOutbreakHasTheSizeThatTheoryGives(t *testing.T) {
	const nodes = 40_000
	for _, c := range []struct{ transmission, recovery, want float64 }{{0.15, 1, 0.5828}, {0.05, 0.2, 0.8177}, {0.05, 1, 0}} {
		ever := c.transmission / (1 - (1-c.transmission)*(1-c.recovery))
		require.InDelta(t, c.want, 1-math.Exp(-10*ever*c.want), 1e-3)
		_, got := run(t, sir.Params{Nodes: nodes, Degree: 10, Infected: 20, Transmission: c.transmission, Recovery: c.recovery}, 1, shoal.Forever)
		assert.InDelta(t, c.want, got["recovered"]/nodes, 0.02)
		assert.Zero(t, got["infected"])
	}
}

func TestTheDiseaseGoesOneLinkInATick(t *testing.T) {
	var ring strings.Builder
	for i := range 21 {
		fmt.Fprintf(&ring, "n%d,n%d\nn%[2]d,n%[1]d\nn%[1]d,n%[1]d\n", i, (i+1)%21) // repeats and loops add nothing
	}
	p := withEdges(t, ring.String(), sir.Params{Infected: 1, Transmission: 1, Recovery: 1})
	_, got := run(t, p, 1, 3)
	assert.Equal(t, map[string]float64{"susceptible": 14, "infected": 2, "recovered": 5, "links": 21}, got)
	w, _ := run(t, p, 1, shoal.Forever)
	assert.EqualValues(t, 11, w.Tick())
}

func TestRewiringKeepsTheNumberOfLinksAndShunsTheInfected(t *testing.T) {
	for seed := range uint64(20) { // so few nodes often choose each other, or know everyone
		p := sir.Params{Nodes: 8, Degree: 5, Infected: 3, Rewire: 1}
		_, before := run(t, p, seed, 0)
		_, after := run(t, p, seed, 10)
		assert.Equal(t, before, after)
	}
	exposed := func(ticks int) (links float64) {
		w, _ := run(t, sir.Params{Nodes: 20_000, Degree: 2, Infected: 400, Rewire: 0.3}, 1, ticks)
		health := shoal.NewComponent[sir.Health](w)
		for e := range w.Query(health).Entities() {
			for _, other := range sir.Contacts(w).Neighbours(e) {
				if *health.Ref(e) == sir.Susceptible && *health.Ref(other.Entity) == sir.Infected {
					links++
				}
			}
		}
		return links
	}
	assert.InDelta(t, 0.71, exposed(1)/exposed(0), 0.06)
}

func TestBadStartsAreRefused(t *testing.T) {
	for want, p := range map[string]sir.Params{
		"3 of 2 nodes cannot start infected": withEdges(t, "a b\n", sir.Params{Infected: 3}),
		"edges: line 2":                      withEdges(t, "a b\nc\n", sir.Params{}),
		"mean degree of 10 among 5 nodes":    {Nodes: 5, Degree: 10},
	} {
		_, _, err := model.New(p, 1, 1)
		assert.ErrorContains(t, err, want)
	}
}
