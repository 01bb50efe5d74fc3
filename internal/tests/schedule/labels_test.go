package schedule_test

import (
	"bytes"
	"context"
	"runtime/pprof"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func TestSystemsKeepTheCallersProfilerLabels(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		var during bytes.Buffer
		s := NewFixture(t).Schedule(workers)
		s.Add("graze", Once(func(*shoal.Task) {
			during.Reset()
			assert.NoError(t, pprof.Lookup("goroutine").WriteTo(&during, 1))
		}))
		for _, c := range []struct {
			labels []string
			want   string
		}{
			{[]string{"run", "a"}, `{"run":"a", "system":"graze"}`},
			{[]string{"run", "b", "system", "mine", "user", "c"}, `{"run":"b", "system":"graze", "user":"c"}`},
			{nil, `{"system":"graze"}`},
		} {
			pprof.Do(t.Context(), pprof.Labels(c.labels...), func(ctx context.Context) { require.NoError(t, s.Run(ctx, 2)) })
			assert.Contains(t, during.String(), c.want)
		}
	})
}

func TestProfilerLabelsCostASteadyRunNoAllocation(t *testing.T) {
	s := NewFixture(t).Schedule(1)
	s.Add("graze", Once(func(*shoal.Task) {}))
	for _, ctx := range []context.Context{t.Context(), pprof.WithLabels(t.Context(), pprof.Labels("run", "a", "user", "b"))} {
		assert.Zero(t, testing.AllocsPerRun(100, func() { _ = s.Run(ctx, 3) }))
	}
}
