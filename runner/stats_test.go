package runner_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

func TestStats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := toy(func(*shoal.Task) error { time.Sleep(time.Second); return nil })
		text := call(t.Context(), "run -stats -workers 1", m).stdout
		assert.Regexp(t, `changes applied +7\n`, text)
		assert.Regexp(t, `grow +5.0000 +1000.0000 +100.0%\n +\(barrier\) +0.0000 `, text)
		assert.NotContains(t, call(t.Context(), "run -stats -ticks 0", m).stdout, "NaN")

		var got struct{ Stats map[string]json.RawMessage }
		require.NoError(t, json.Unmarshal([]byte(call(t.Context(), "run -stats -workers 1 -json", m).stdout), &got))
		assert.Equal(t, "7", string(got.Stats["applied"]))
		assert.JSONEq(t, `[{"name": "grow", "barrier": false, "seconds": 5}, {"name": "grow", "barrier": true, "seconds": 0}]`,
			string(got.Stats["timings"]))
	})
}

func TestProfiles(t *testing.T) {
	if trace.IsEnabled() || pprof.StartCPUProfile(io.Discard) != nil {
		t.Skip("the tests are being profiled")
	}
	t.Chdir(t.TempDir())
	refuse(t, 1, "already in use", "-cpuprofile cpu", toy(nil))
	pprof.StopCPUProfile()
	assert.Empty(t, folder(t))

	succeed(t, "-cpuprofile cpu -trace trace", toy(nil))
	assert.Equal(t, []string{"cpu", "trace"}, folder(t))
	assert.Contains(t, contents(t, "trace"), "grow")
	unzipped, err := gzip.NewReader(strings.NewReader(contents(t, "cpu")))
	require.NoError(t, err)
	profile, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	assert.Contains(t, string(profile), "nanoseconds")
}

func TestPlan(t *testing.T) {
	m := toy(nil)
	m.Populate = func(*shoal.World, params) error { return errors.New("not needed") }
	m.Define = func(_ *shoal.World, s *shoal.Schedule, p params) {
		s.Add(p.Label, func(sys *shoal.System) { sys.Once(func(*shoal.Task) error { return nil }) })
	}
	assert.Equal(t, outcome{stdout: "\"x\" (one task)\n-- barrier --\n"}, call(t.Context(), "plan -set label=x", m))
	assert.Regexp(t, `(?s)^digraph .*label="x`, call(t.Context(), "plan toy -dot -set label=x", m).stdout)
	assert.Equal(t, 2, call(t.Context(), "plan -ticks 1", m).code)
}

func TestLostMessagesAreReported(t *testing.T) {
	m := bare(struct{}{})
	m.Define = func(w *shoal.World, s *shoal.Schedule, _ struct{}) {
		s.Add("send", func(sys *shoal.System) {
			post := shoal.NewMessages[int](w, "post").Write(sys)
			sys.Once(func(t *shoal.Task) error {
				post.Broadcast(t, 1)
				return nil
			})
		})
	}
	assert.Contains(t, call(t.Context(), "run -ticks 4", m).stdout, `The messages "post" lost 3: `)
	assert.Contains(t, call(t.Context(), "run -ticks 4 -json", m).stdout, `"lost":{"messages \"post\"":3}`)
}
