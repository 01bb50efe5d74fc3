package main

import (
	"maps"
	"slices"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

// networkRows measure how changing and generating a graph grow with its size, its shape and the workers.
func networkRows(cores int) []row {
	const heading = "Networks: the time per node over that of a ring at 1M on one worker"
	relink := func(name string, setup work.Setup, n, workers int) row {
		return ratio(heading, rowName("network/"+name, n, workers), func() (a, b *work.Trial) {
			return setup(n, workers), work.Ring(work.Large, 1)
		})
	}
	rows := []row{
		relink("ring", work.Ring, work.Large/10, 1), relink("ring", work.Ring, work.Large, cores),
		relink("hub", work.Hub, work.Large/10, 1), relink("hub", work.Hub, work.Large, 1),
	}
	generators := work.Generators()
	for _, name := range slices.Sorted(maps.Keys(generators)) {
		rows = append(rows, ratio("Generators: the time per node at 1M over that at a tenth", "network/"+name, func() (a, b *work.Trial) {
			return generators[name].Trial(work.Large), generators[name].Trial(work.Large / 10)
		}))
	}
	return rows
}
