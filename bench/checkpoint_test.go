package bench

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

func BenchmarkCheckpoint(b *testing.B) {
	for _, c := range work.Checkpoints() {
		measure(b, "job="+c.Name+"/n=1M/impl=shoal", "entity", func() *work.Trial { return c.Shoal(work.Large) })
		measure(b, "job="+c.Name+"/n=1M/impl=plain", "entity", func() *work.Trial { return c.Plain(work.Large) })
	}
}

func TestCheckpointsPassTheirChecks(t *testing.T) {
	for _, c := range work.Checkpoints() {
		for _, trial := range []*work.Trial{c.Shoal(work.Small), c.Plain(work.Small)} {
			require.NoError(t, trial.Warm(), c.Name)
			assert.NoError(t, errors.Join(trial.Warm(), trial.Check()), c.Name)
		}
	}
}
