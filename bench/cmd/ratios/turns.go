package main

import "github.com/shoal-ecs/shoal/bench/internal/work"

// turnRows measure how ranked claims and taking turns grow with the entities and the workers.
func turnRows(cores int) []row {
	against := func(name string, setup work.Setup, n, workers int) row {
		return ratio("Who goes first: the time per entity over that at 1M on one worker", rowName("turns/"+name, n, workers),
			func() (a, b *work.Trial) { return setup(n, workers), setup(work.Large, 1) })
	}
	return []row{
		against("ranked", work.Rankings, work.Large, cores),
		against("ranked", work.Rankings, work.Large/10, 1),
		against("one-at-a-time", work.Gifts, work.Large/10, 1),
	}
}
