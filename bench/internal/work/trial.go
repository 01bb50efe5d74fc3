// Package work holds the workloads that the benchmarks and the ratios command share.
package work

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/shoal-ecs/shoal"
)

// A Trial is a workload that is set up and can take any number of steps.
// It belongs to one goroutine.
type Trial struct {
	// Units is how many entities, worlds, systems or ticks one step handles.
	Units int

	prepare func() // if not nil, comes before each step and is not measured
	run     func(steps int) error
	check   func(steps int) error
	warmUp  int // the steps, beyond the first, before the workload is steady
	steps   int // taken so far
}

// Warm takes the steps that size buffers and bring the workload to its steady state.
func (t *Trial) Warm() error {
	_, err := t.Time(1 + t.warmUp)
	return err
}

// Time takes some steps and returns how long they took.
func (t *Trial) Time(steps int) (total time.Duration, err error) {
	err = t.take(steps, func(steps int) error {
		start := time.Now()
		err := t.run(steps)
		total += time.Since(start)
		return err
	})
	return total, err
}

// Allocs takes some steps and returns what the process allocated during them.
func (t *Trial) Allocs(steps int) (objects, bytes uint64, err error) {
	var before, after runtime.MemStats
	err = t.take(steps, func(steps int) error {
		runtime.ReadMemStats(&before)
		err := t.run(steps)
		runtime.ReadMemStats(&after)
		objects += after.Mallocs - before.Mallocs
		bytes += after.TotalAlloc - before.TotalAlloc
		return err
	})
	return objects, bytes, err
}

func (t *Trial) take(steps int, measured func(steps int) error) error {
	t.steps += steps
	if t.prepare == nil {
		return measured(steps)
	}
	for range steps {
		t.prepare()
		if err := measured(1); err != nil {
			return err
		}
	}
	return nil
}

// Prepares reports whether work that must not be measured comes between the steps.
func (t *Trial) Prepares() bool { return t.prepare != nil }

// Check returns an error unless the state is what the steps so far should give.
func (t *Trial) Check() error { return t.check(t.steps) }

// OneByOne has t take each step in a call of its own: a Run per tick, for a schedule.
func (t *Trial) OneByOne() *Trial {
	run := t.run
	t.run = func(steps int) error {
		for range steps {
			if err := run(1); err != nil {
				return err
			}
		}
		return nil
	}
	return t
}

func repeat(step func()) func(int) error {
	return func(steps int) error {
		for range steps {
			step()
		}
		return nil
	}
}

// ticks takes all the steps in one Run.
func ticks(s *shoal.Schedule) func(int) error {
	return func(steps int) error { return s.Run(context.Background(), steps) }
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}

// each returns the first error of check for the indices up to n.
func each(n int, check func(i int) error) error {
	for i := range n {
		if err := check(i); err != nil {
			return fmt.Errorf("entity %d: %w", i, err)
		}
	}
	return nil
}
