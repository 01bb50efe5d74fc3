package runner_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/tests/duckdb"
	"github.com/shoal-ecs/shoal/runner"
)

type (
	fleece struct{ Weight float64 }
	tale   string
	recall struct{ Seen map[int]bool }
)

// flock is a model of n entities in a new current folder.
func flock(t *testing.T, n int, tick func(*shoal.Task) error) runner.Model[params] {
	t.Chdir(t.TempDir())
	m := toy(nil)
	m.Define = func(w *shoal.World, s *shoal.Schedule, _ params) {
		shoal.NewComponent[fleece](w)
		shoal.NewComponent[recall](w)
		s.Add("tick", func(sys *shoal.System) { sys.Once(tick) })
	}
	m.Populate = func(w *shoal.World, _ params) error {
		fleeces := shoal.NewComponent[fleece](w)
		for i := range n {
			fleeces.Spawn(w, fleece{float64(i)})
		}
		return nil
	}
	return m
}

func graze(*shoal.Task) error { return nil }

func recordedTicks(t *testing.T, file string) []string {
	return duckdb.Query(t, "select tick, sum(fleece_Weight)::bigint from '"+file+"' group by tick order by tick")
}

func TestAgentsAtEveryNthTick(t *testing.T) {
	m := flock(t, 3, graze)
	o := call(t.Context(), "run -ticks 5 -every 2 -agents a.parquet -save a.ckpt -workers 1", m)
	require.Zero(t, o.code, o.stderr)
	assert.Regexp(t, `^[^\n]*-agents a.parquet: runner_test.recall.Seen has no column[^\n]*\n$`, o.stderr)
	first := contents(t, "a.parquet")
	require.Zero(t, call(t.Context(), "run -ticks 5 -every 2 -agents a.parquet -workers 3", m).code)
	refuse(t, 1, "cannot be continued", "-load a.ckpt -ticks 9 -agents a.parquet", m)
	assert.Equal(t, first, contents(t, "a.parquet"))
	require.Zero(t, call(t.Context(), "run -load a.ckpt -ticks 9 -every 4 -agents b.parquet", m).code)

	assert.Equal(t, []string{"0|3", "2|3", "4|3", "5|3"}, recordedTicks(t, "a.parquet"))
	assert.Equal(t, []string{"5|3", "8|3", "9|3"}, recordedTicks(t, "b.parquet"))
}

func TestAgentsPathsAreChecked(t *testing.T) {
	m := flock(t, 3, graze)
	refuse(t, 2, "add -agents FILE", "-every 2", m)
	refuse(t, 2, "give each its own file", "-agents a -save a", m)
	refuse(t, 1, "its folder does not exist", "-agents no/a.parquet", m)
	assert.Empty(t, folder(t))
	if _, err := os.Stat("/dev/full"); err == nil {
		o := call(t.Context(), "run -agents /dev/full", m)
		assert.Equal(t, 1, o.code)
		assert.Contains(t, o.stderr, "-agents /dev/full: no space left")
	}
}

func TestAgentsOutlastAFailureAndAnInterruption(t *testing.T) {
	m := flock(t, 3, at(2, func() error { return errors.New("broken") }))
	assert.Equal(t, 1, call(t.Context(), "run -ticks 9 -agents a.parquet", m).code)
	assert.Equal(t, []string{"0|3", "1|3", "2|3"}, recordedTicks(t, "a.parquet"))

	ctx, cancel := context.WithCancel(t.Context())
	m = flock(t, 3, at(2, func() error { cancel(); return nil }))
	assert.Equal(t, 130, call(ctx, "run -ticks 9 -every 5 -agents a.parquet", m).code)
	assert.Equal(t, []string{"0|3", "3|3"}, recordedTicks(t, "a.parquet"))
}

func TestAgentsSpareAnEarlierFileUntilTheFirstTick(t *testing.T) {
	const n = 260 // with their tales, more than a row group
	fail := errors.New("broken")
	m := flock(t, 0, func(*shoal.Task) error { return fail })
	m.Populate = func(w *shoal.World, _ params) error {
		tales, long := shoal.NewComponent[tale](w), tale(strings.Repeat("a", 1<<16))
		for range n {
			tales.Spawn(w, long)
		}
		return nil
	}
	write(t, "a.parquet", "earlier")
	assert.Equal(t, 1, call(t.Context(), "run -ticks 1 -agents a.parquet", m).code)
	assert.Equal(t, "earlier", contents(t, "a.parquet"))
	assert.Equal(t, []string{"a.parquet"}, folder(t))

	fail = nil
	assert.Zero(t, call(t.Context(), "run -ticks 1 -agents a.parquet", m).code)
	assert.Equal(t, []string{"0|260", "1|260"},
		duckdb.Query(t, "select tick, count(*) from 'a.parquet' where length(tale) = 65536 group by tick order by tick"))
	assert.Equal(t, []string{"0"}, duckdb.Query(t, "select stats_max_value from parquet_metadata('a.parquet') where row_group_id = 0 and column_id = 0"),
		"a row group was written before the first tick")
}
