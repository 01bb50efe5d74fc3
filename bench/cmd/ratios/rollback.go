package main

import (
	"errors"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

func rollbackRows(cores int) (rows []row) {
	const heading = "Rollback: the time over that of one core copying the components and handles; for replay, over that of the 8 ticks alone"
	for _, job := range work.Rollbacks() {
		for _, n := range []int{work.BattleSize, work.BattleSize / 10} {
			rows = append(rows, ratio(heading, rowName("rollback/"+job.Name, n, cores), func() (a, b *work.Trial) {
				return job.Shoal(n, cores), job.Base(n, cores)
			}))
		}
	}
	for _, job := range work.Rollbacks() {
		rows = append(rows, row{
			heading: "Bytes that a warm call, or a whole replay, allocates", name: rowName("rollback-bytes/"+job.Name, work.BattleSize, cores),
			measure: func(rounds int) (figure, error) {
				t, samples := job.Shoal(work.BattleSize, cores), make([]float64, rounds)
				err := t.Warm()
				for i := range samples {
					_, bytes, stepErr := t.Allocs(1)
					samples[i], err = float64(bytes), errors.Join(err, stepErr)
				}
				return summarise(samples), errors.Join(err, t.Check())
			},
		})
	}
	return rows
}
