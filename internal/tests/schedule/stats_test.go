package schedule_test

import (
	"bytes"
	"runtime/pprof"
	"runtime/trace"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
	"github.com/shoal-ecs/shoal/internal/tests/probe"
)

func TestStatsCountTheWorld(t *testing.T) {
	InEveryMode(t, func(t *testing.T, apply Applier) {
		f := NewFixture(t)
		probe.CrampShards(f.World, 2, 64)
		empty := f.Stats().Bytes
		apply(f, func(c shoal.Commands) {
			f.Pos.SpawnAll(c, make([]Position, 128), nil)
			c.Despawn(shoal.Entity{})
		})
		assert.Greater(t, f.Stats().Bytes, empty+128*(8+16)) // the tests of cost compare it with the heap
		got := f.Stats()
		assert.Equal(t, shoal.Stats{Entities: 128, Shards: 2, Tables: 2, Bytes: got.Bytes, Applied: 128, Skipped: 1}, got)
	})
}

// A sleep lasts at least as long as asked, so these bounds hold on any machine.
func TestTimingsCoverSystemsAndBarriers(t *testing.T) {
	OnWorkers(t, func(t *testing.T, workers int) {
		const nap = time.Millisecond
		f := NewFixture(t)
		f.OnSpawn("nap", func(shoal.Entity) { time.Sleep(nap) })
		s := f.Schedule(workers)
		s.Add("sleep", func(sys *shoal.System) {
			EachIndex(sys, 3, func(*shoal.Task, int) error {
				time.Sleep(nap)
				return nil
			})
		})
		s.Barrier()
		s.Add("spawn", Once(func(task *shoal.Task) { task.Spawn() }))
		require.Equal(t, []shoal.Timing{{Name: "sleep"}, {Name: "sleep", Barrier: true}, {Name: "spawn"}, {Name: "spawn", Barrier: true}}, s.Timings())
		RunTicks(t, s, 2)
		got := s.Timings()
		assert.GreaterOrEqual(t, got[0].Time, 6*nap)
		assert.Zero(t, got[1].Time, "a barrier without commands")
		assert.GreaterOrEqual(t, got[3].Time, 2*nap)
	})
}

func TestPlanSaysWhySystemsWait(t *testing.T) {
	for _, options := range [][]shoal.ScheduleOption{nil, {shoal.Check()}} {
		f := NewFixture(t)
		s, clock, likes := shoal.NewSchedule(f.World, options...), shoal.NewResource[int](f.World), f.Likes()
		addHealer(s, "heal")
		AddWatcher(s, "watch", shoal.Added(f.Health), func(sys *shoal.System) { clock.Read(sys) })
		s.Add("count", func(sys *shoal.System) {
			clock.Write(sys)
			sys.Every(2)
			sys.Once(IdleBody)
		})
		s.Add("follow", func(sys *shoal.System) {
			likes.Read(sys)
			sys.Where(f.Health)
			sys.Each(IdleBody)
		})
		s.Add("alone", func(sys *shoal.System) { sys.Exclusive(func(*shoal.World) error { return nil }) })
		assert.Equal(t, `"heal" (parallel over entities)
"watch" (parallel over entities)
    waits for "heal", which writes fixture.Health
"count" (one task, on a condition)
    waits for "watch", which reads the resource int
"follow" (parallel over entities)
-- barrier --
"alone" (exclusive)
-- barrier --
`, s.Plan())
	}
}

func TestGraphvizEscapesNames(t *testing.T) {
	f := NewFixture(t)
	s := f.Schedule(1)
	addHealer(s, "a \"b\"\n&lt; \\N\\")
	addHealer(s, "c")
	s.Barrier()
	s.Add("d", Once(func(*shoal.Task) {}))
	assert.Equal(t, `digraph plan {
	node [shape=box];
	s0_0 [label="a \"b\"\n&amp;lt; \\N\\\nparallel over entities"];
	s0_1 [label="c\nparallel over entities"];
	s0_0 -> s0_1 [label=" writes fixture.Health"];
	b0 [label="barrier", shape=oval];
	s0_1 -> b0 [style=dashed];
	s1_0 [label="d\none task"];
	b0 -> s1_0 [style=dashed];
	b1 [label="barrier", shape=oval];
	s1_0 -> b1 [style=dashed];
}
`, s.Graphviz())
}

func TestProfilesAndTracesNameTheSystem(t *testing.T) {
	if trace.IsEnabled() {
		t.Skip("a trace is being taken already")
	}
	OnWorkers(t, func(t *testing.T, workers int) {
		goroutines := func() string {
			var profile bytes.Buffer
			assert.NoError(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
			return profile.String()
		}
		var during string
		var events bytes.Buffer
		s := NewFixture(t).Schedule(workers)
		s.Add("graze at dawn", Once(func(*shoal.Task) { during = goroutines() }))
		RunTicks(t, s, 1)
		assert.Contains(t, during, `"system":"graze at dawn"`)
		assert.NotContains(t, goroutines(), "graze at dawn", "the label outlives the Run")

		require.NoError(t, trace.Start(&events))
		err := s.Run(t.Context(), 1)
		trace.Stop()
		require.NoError(t, err)
		assert.True(t, bytes.Contains(events.Bytes(), []byte("graze at dawn")), "the trace has no region of that name")
	})
}
