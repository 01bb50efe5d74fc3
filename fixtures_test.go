package shoal_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Frozen   struct{}
	Health   int
	Mover    struct {
		Position
		Velocity
	}
)

var errBoom = errors.New("boom")

// A fixture is a world with the common types registered.
type fixture struct {
	*shoal.World
	pos    shoal.Component[Position]
	vel    shoal.Component[Velocity]
	frozen shoal.Component[Frozen]
	health shoal.Component[Health]
	movers shoal.Bundle[Mover]
}

// newFixture returns a fixture whose invariants are checked when the test ends.
func newFixture(t *testing.T, options ...shoal.WorldOption) fixture {
	w := shoal.NewWorld(options...)
	t.Cleanup(func() { assert.NoError(t, shoal.CheckInvariants(w)) })
	return fixture{
		w, shoal.NewComponent[Position](w), shoal.NewComponent[Velocity](w),
		shoal.NewComponent[Frozen](w), shoal.NewComponent[Health](w), shoal.NewBundle[Mover](w),
	}
}

// populate spawns n entities whose Health counts up from 0.
func (f fixture) populate(n int) []shoal.Entity {
	entities := make([]shoal.Entity, n)
	for i := range entities {
		entities[i] = f.health.Spawn(f.World, Health(i))
	}
	return entities
}

func (f fixture) schedule(workers int) *shoal.Schedule {
	return shoal.NewSchedule(f.World, shoal.Workers(workers))
}

// onWorkers runs a test inline, on a pair of workers, and on more than most machines have cores.
func onWorkers(t *testing.T, test func(t *testing.T, workers int)) {
	for _, workers := range []int{1, 2, 16} {
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.T) { test(t, workers) })
	}
}

// sameOnAnyWorkers returns the outcome on one worker, having checked that more give the same.
func sameOnAnyWorkers[T any](t *testing.T, outcome func(workers int) T) T {
	t.Helper()
	want := outcome(1)
	for _, workers := range []int{2, 3, 8, 64} {
		require.Equal(t, want, outcome(workers), "on %d workers", workers)
	}
	return want
}

// once returns the set-up of a one-task system that declares nothing.
func once(body func(*shoal.Task)) func(*shoal.System) {
	return func(sys *shoal.System) {
		sys.Once(func(task *shoal.Task) error {
			body(task)
			return nil
		})
	}
}

// eachEntity gives sys a body that visits its entities one by one.
func eachEntity(sys *shoal.System, visit func(task *shoal.Task, row int, e shoal.Entity)) {
	sys.Each(func(task *shoal.Task) error {
		for row, e := range task.Entities() {
			visit(task, row, e)
		}
		return nil
	})
}

// eachIndex gives sys a body with one task for each index below n.
func eachIndex(sys *shoal.System, n int, visit func(task *shoal.Task, i int) error) {
	sys.ChunkSize(1)
	sys.Range(func() int { return n }, func(task *shoal.Task, from, _ int) error { return visit(task, from) })
}

func idleBody(*shoal.Task) error { return nil }

func runTicks(t *testing.T, s *shoal.Schedule, ticks int) {
	t.Helper()
	require.NoError(t, s.Run(t.Context(), ticks))
}

func digestOf(t *testing.T, w *shoal.World) uint64 {
	t.Helper()
	sum, err := w.Digest()
	require.NoError(t, err)
	return sum
}

func valueOf[T any](t *testing.T, c shoal.Component[T], e shoal.Entity) T {
	t.Helper()
	v, ok := c.Get(e)
	require.True(t, ok, "%v has no %T", e, v)
	return v
}

// panicOf returns what f panics with, as an error, or nil.
func panicOf(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			if err, ok = cause.(error); !ok {
				err = errors.New(fmt.Sprint(cause))
			}
		}
	}()
	f()
	return nil
}

// assertUniform fails if counts are too uneven, or too even, for equally likely
// outcomes: if their χ² is over 4.5 standard deviations out, by Wilson and Hilferty.
func assertUniform(t *testing.T, counts []int) {
	t.Helper()
	var total, chi2 float64
	for _, n := range counts {
		total += float64(n)
	}
	mean := total / float64(len(counts))
	for _, n := range counts {
		chi2 += (float64(n) - mean) * (float64(n) - mean) / mean
	}
	freedom := float64(len(counts) - 1)
	variance := 2 / (9 * freedom)
	z := (math.Cbrt(chi2/freedom) - 1 + variance) / math.Sqrt(variance)
	assert.Less(t, math.Abs(z), 4.5, "counts: %v", counts)
}
