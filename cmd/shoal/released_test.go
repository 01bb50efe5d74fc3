package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type metrics = map[string]float64

// The first release wrote the files in testdata/format1 in the middle of its
// runs, and printed these values. Never write the files again: if one fails to
// load, so do users' files.
func TestReleasedCheckpointsLoadAndRunOn(t *testing.T) {
	for model, c := range map[string]struct {
		tick         int
		digest       string
		saved, later metrics // later is after five more ticks
		// slack is the share by which later may differ, since draws and rounding may change.
		slack float64
	}{
		"wolfsheep": {
			10, "71c2940d4361462b",
			metrics{"grass": 253, "sheep": 70, "wolves": 57}, metrics{"grass": 248, "sheep": 65, "wolves": 44}, 0.5,
		},
		"flocking": {
			10, "e0e2ef4cd2e34f75", metrics{"alignment": 0.1236949304923805}, metrics{"alignment": 0.12871299038251807}, 1e-6,
		},
		"schelling": {2, "e9b01b9febec44a9", metrics{"happy": 727}, metrics{"happy": 923}, 0.1},
		"lj": {
			25, "509d98a5e21cbc77",
			metrics{"kinetic": 0.9609506675358581, "potential": -5.601738752264249, "temperature": 0.6466210099306708, "total": -4.640788084728391},
			metrics{"kinetic": 1.0275025131076982, "potential": -5.670839829627562, "temperature": 0.6914035602220026, "total": -4.643337316519864},
			1e-6,
		},
		"life": {30, "94e8edc5c773abca", metrics{"population": 27}, metrics{"population": 29}, 0},
	} {
		t.Run(model, func(t *testing.T) {
			resume := func(ticks, workers int, want metrics, slack float64) string {
				var got struct {
					state
					Metrics metrics
				}
				line := fmt.Sprintf("run -json -load testdata/format1/%s.checkpoint -ticks %d -workers %d", model, ticks, workers)
				require.NoError(t, json.Unmarshal([]byte(inProcess(t, line)), &got))
				assert.Equal(t, state{ticks, c.tick, got.Digest}, got.state)
				for name, value := range want {
					assert.InEpsilon(t, value, got.Metrics[name], slack, "%s after tick %d", name, ticks)
				}
				return got.Digest
			}
			assert.Equal(t, c.digest, resume(c.tick, 1, c.saved, 1e-12))
			later := resume(c.tick+5, 1, c.later, c.slack)
			assert.NotEqual(t, c.digest, later)
			assert.Equal(t, later, resume(c.tick+5, 3, c.later, c.slack))
		})
	}
}
