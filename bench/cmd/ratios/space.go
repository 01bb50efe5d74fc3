package main

import (
	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/bench/internal/work"
)

// spaceRows measure the renewal of distances, and the searches other than Near.
func spaceRows(cores int) []row {
	type reader = shoal.NeighboursReader[struct{}]
	type found = []shoal.Neighbour[struct{}]
	renewal := func(name string, n, workers int, upset work.Upset) row {
		return ratio("Distances: the time per cell over that of renewing a million cells on one worker", rowName("distances/"+name, n, workers),
			func() (a, b *work.Trial) {
				return work.Distances(n, workers, upset), work.Distances(work.Large, 1, work.TheGoal)
			})
	}
	search := func(name string, other work.Search) row {
		return ratio("Searches: the time over that of Near, which finds about 12 points", "search/"+name, func() (a, b *work.Trial) {
			return work.Searches(work.Medium, other), work.Searches(work.Medium, func(in reader, t *shoal.Task, at shoal.Vec) found {
				return in.Near(t, shoal.Entity{}, at)
			})
		})
	}
	nearest := func(k int) work.Search {
		return func(in reader, t *shoal.Task, at shoal.Vec) found { return in.Nearest(t, shoal.Entity{}, at, k) }
	}
	return []row{
		renewal("all", work.Large, cores, work.TheGoal),
		renewal("all", work.Large/10, 1, work.TheGoal),
		renewal("one-cell", work.Large, 1, work.OneCell),
		renewal("unchanged", work.Large, 1, work.Nothing),
		search("nearest=7", nearest(7)),
		search("nearest=30", nearest(30)),
		search("within=0.5", func(in reader, t *shoal.Task, at shoal.Vec) found { return in.Within(t, shoal.Entity{}, at, 0.5) }),
	}
}
