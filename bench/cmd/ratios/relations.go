package main

import "github.com/shoal-ecs/shoal/bench/internal/work"

func relationRows(cores int) (rows []row) {
	const heading = "Links and cascades: the time of one worker over that of several; a chain is serial by nature"
	for _, job := range []struct {
		name  string
		setup work.Setup
	}{
		{"relink", work.Relink},
		{"cascade-forest", func(n, workers int) *work.Trial { return work.Forest(n, work.Small, 4, workers) }},
		{"cascade-star", func(n, workers int) *work.Trial { return work.Forest(n, 1, n, workers) }},
		{"cascade-chain", func(n, workers int) *work.Trial { return work.Forest(n, 1, 1, workers) }},
	} {
		for workers := 2; workers <= cores; workers++ {
			rows = append(rows, ratio(heading, rowName("links/"+job.name, work.Large, workers), func() (a, b *work.Trial) {
				return job.setup(work.Large, 1), job.setup(work.Large, workers)
			}))
		}
	}
	return rows
}
