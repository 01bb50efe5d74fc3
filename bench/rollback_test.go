package bench

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

func BenchmarkRollback(b *testing.B) {
	for _, job := range work.Rollbacks() {
		measure(b, "job="+job.Name+"/impl=shoal", "call", func() *work.Trial { return job.Shoal(work.BattleSize, 0) })
		measure(b, "job="+job.Name+"/impl=base", "call", func() *work.Trial { return job.Base(work.BattleSize, 0) })
	}
}

func TestRollbacksPassTheirChecks(t *testing.T) {
	for _, job := range work.Rollbacks() {
		for _, trial := range []*work.Trial{job.Shoal(work.Small, 2), job.Base(work.Small, 2)} {
			assert.NoError(t, errors.Join(trial.Warm(), trial.Check()), job.Name)
		}
	}
}
