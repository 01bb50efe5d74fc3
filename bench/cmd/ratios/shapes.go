package main

import (
	"errors"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

// shapeRows measure what a world's shape and history cost.
func shapeRows(cores int) []row {
	const heading, few, times = "Shape and history: the time over that of a plain or young world", 1000, 5000
	fragmented := func(name string, spawning bool) row {
		return ratio(heading, name, func() (a, b *work.Trial) { return work.Fragmented(work.Large, spawning), work.Move(work.Large, 1) })
	}
	return []row{
		fragmented("shape/archetypes=2048", false),
		fragmented("shape/archetypes=2048/one-spawn", true),
		ratio(heading, "shape/tags=20/ticks=200-over-40", func() (a, b *work.Trial) { return work.Wandering(10_000, 200), work.Wandering(10_000, 40) }),
		{heading: heading, name: "shape/claims/5M-to-1k", measure: func(rounds int) (figure, error) {
			a, errA := work.Survivors(few, times)
			b, errB := work.Survivors(few, 1)
			if err := errors.Join(errA, errB); err != nil {
				return figure{}, err
			}
			return compare(a, b, rounds)
		}},
		{heading: "Bytes for each slot of that emptied world; one sample", name: "shape/bytes/5M-to-1k", measure: func(int) (figure, error) {
			before := liveHeap()
			t, err := work.Survivors(few, times)
			if err = errors.Join(err, t.Warm()); err != nil {
				return figure{}, err
			}
			return figure{value: (liveHeap() - before) / (few * times)}, t.Check()
		}},
		ratio("Speedup of an announced burst of spawns", rowName("shape/burst", work.Large, cores), func() (a, b *work.Trial) {
			return work.Burst(work.Large, 1), work.Burst(work.Large, cores)
		}),
		ratio("Churn in a small world: the time on all workers over that on 1", rowName("shape/churn", work.Medium, cores), func() (a, b *work.Trial) {
			return work.Churn(work.Medium, cores), work.Churn(work.Medium, 1)
		}),
	}
}
