package scheduler

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/atomic"
)

// A fakeTime passes only when tasks spend it, and is read in whole grains.
type fakeTime struct {
	spent atomic.Duration
	grain time.Duration
}

func (f *fakeTime) now() time.Duration { return f.spent.Load().Truncate(f.grain) }

// tally runs laps of so many jobs, each with so many tasks of a cost. It returns the
// share of the tasks that were on offer to all workers, and the largest batch of those.
func tally(t *testing.T, grain time.Duration, laps, jobs, tasks int, cost func(lap int) time.Duration) (shared float64, largest int) {
	var offered, most atomic.Int64
	fake, lap := &fakeTime{grain: grain}, 0
	job := Job{Start: func() (int, int) { return tasks, tasks }, Run: func(w *Worker, _ int) error {
		if fake.spent.Add(cost(lap)); w.holding {
			offered.Inc()
			for size, seen := int64(w.to-w.from), most.Load(); size > seen && !most.CompareAndSwap(seen, size); {
				seen = most.Load()
			}
		}
		return nil
	}}
	all := make([]Job, jobs)
	for i := range all {
		all[i] = job
	}
	p, plan := newPool(4, newClock(fake.now)), NewPlan(all)
	require.NoError(t, p.Run(func() error {
		for ; lap < laps; lap++ {
			if err := p.Do(plan); err != nil {
				return err
			}
			p.Lap()
		}
		return nil
	}))
	return float64(offered.Load()) / float64(laps*jobs*tasks), int(most.Load())
}

func TestACoarseClockKeepsAllWorkersBusy(t *testing.T) {
	always := func(d time.Duration) func(int) time.Duration { return func(int) time.Duration { return d } }
	for _, grain := range []time.Duration{500 * time.Microsecond, time.Millisecond, 15625 * time.Microsecond} {
		t.Run(fmt.Sprint(grain), func(t *testing.T) {
			shared, largest := tally(t, grain, 300, 1, 64, always(13*time.Microsecond))
			assert.Equal(t, 1.0, shared, "a job of 0.8 ms")
			assert.LessOrEqual(t, largest, 32, "no worker takes it all")

			// Only the governor's trials, 3 laps each, keep these to one worker.
			shared, _ = tally(t, grain, 1000, 1, 10, always(11*time.Microsecond))
			assert.Greater(t, shared, 0.97, "a job of 0.1 ms")
			shared, _ = tally(t, grain, 1000, 3, 1, always(37*time.Microsecond))
			assert.Greater(t, shared, 0.97, "jobs side by side")

			shared, _ = tally(t, grain, 8000, 1, 2, always(100*time.Nanosecond))
			assert.Less(t, shared, 0.2, "it learns in the end that a job is tiny")
			later, _ := tally(t, grain, 8000, 1, 2, func(lap int) time.Duration {
				if lap < 4000 {
					return 100 * time.Nanosecond
				}
				return 400 * time.Microsecond
			})
			assert.Greater(t, later-shared, 0.45, "and that it has grown")
		})
	}
}

func TestAFineClockIsTakenAtItsWord(t *testing.T) {
	var now time.Duration
	c := newClock(func() time.Duration {
		now += 20
		return now
	})
	require.Equal(t, time.Duration(20), c.grain)
	var p pace
	for _, took := range []time.Duration{time.Second, 5 * time.Microsecond, 40 * time.Microsecond} {
		p.add(100, took, c.grain)
		assert.InEpsilon(t, took, p.of(100), 0.02)
	}
}

func TestGovernorTakesNoGrainForAGain(t *testing.T) {
	const grain = time.Millisecond
	// The clock happens to move in every eager lap, and in no thrifty one.
	assert.Less(t, thriftyLaps(&governor{grain: grain}, func(_ int, thrift bool) time.Duration {
		if thrift {
			return 0
		}
		return grain
	}), 25)
}
