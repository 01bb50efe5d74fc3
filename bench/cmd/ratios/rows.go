package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

// A row is one line of the table. It is a plain value.
type row struct {
	heading, name string
	measure       func(rounds int) (figure, error)
	// A row with a curve is the point for so many workers in the plot.
	curve   string
	workers int
}

// ratio sets the trials up only when the row is measured.
func ratio(heading, name string, pair func() (a, b *work.Trial)) row {
	return row{heading: heading, name: name, measure: func(rounds int) (figure, error) {
		a, b := pair()
		return compare(a, b, rounds)
	}}
}

func rowName(prefix string, n, workers int) string {
	return fmt.Sprintf("%s/n=%s/workers=%d", prefix, work.SizeName(n), workers)
}

func oneAndAll(cores int) []int { return slices.Compact([]int{1, cores}) }

func kitRows(cores int) []row {
	return againstPlain("The kit: Shoal's time per entity or cell over that of a plain loop on one goroutine", "kit/", work.Kit(), cores)
}

func baselineRows(cores int) []row {
	const heading = "Shoal's time per entity over plain Go's, whose move and sincos are split by hand, and churn is not"
	return againstPlain(heading, "plain/", work.All(), cores)
}

func againstPlain(heading, prefix string, workloads []work.Workload, cores int) (rows []row) {
	for _, w := range workloads {
		for _, n := range w.Sizes() {
			for _, workers := range oneAndAll(cores) {
				if workers == 1 || w.Parallel {
					rows = append(rows, ratio(heading, rowName(prefix+w.Name, n, workers), func() (a, b *work.Trial) {
						return w.Shoal(n, workers), w.Plain(n, workers)
					}))
				}
			}
		}
	}
	return rows
}

func speedupRows(cores int, huge bool) (rows []row) {
	const heading = "Speedup: the time of one worker or goroutine over that of several; higher is better"
	for _, w := range work.All() {
		for workers := 2; w.Parallel && workers <= cores; workers++ {
			r := ratio(heading, rowName("speedup/"+w.Name, work.Large, workers), func() (a, b *work.Trial) {
				return w.Shoal(work.Large, 1), w.Shoal(work.Large, workers)
			})
			r.curve, r.workers = w.Name+", 1M", workers
			rows = append(rows, r)
		}
	}
	for workers := 2; huge && workers <= cores; workers++ {
		rows = append(rows, row{
			heading: heading, name: fmt.Sprintf("speedup/wolfsheep/size=huge/workers=%d", workers),
			curve: "wolfsheep, huge", workers: workers,
			measure: func(rounds int) (figure, error) {
				pair, err := work.Wolfsheep("huge", [2]int{1, workers})
				if err != nil {
					return figure{}, err
				}
				return compare(pair[0], pair[1], rounds)
			},
		})
	}
	if cores == 1 {
		return rows
	}
	return append(rows,
		ratio(heading, "speedup/shards/goroutines=2", func() (a, b *work.Trial) { return work.Shards(2, 1), work.Shards(2, 2) }),
		row{
			heading: "Serial share in per cent, estimated by Amdahl's law: it counts memory traffic and noise as serial too",
			name:    rowName("serial-estimate/churn", work.Large, cores),
			measure: func(rounds int) (figure, error) {
				f, err := compare(work.Churn(work.Large, 1), work.Churn(work.Large, cores), rounds)
				return figure{value: serialShare(f.value, cores), detail: fmt.Sprintf("from a speedup of %.2f %s", f.value, f.spread)}, err
			},
		})
}

func costRows(cores int) (rows []row) {
	add := func(heading, name string, pair func() (a, b *work.Trial)) {
		rows = append(rows, ratio(heading, name, pair))
	}

	heading := fmt.Sprintf("A cheap system: the time on %d workers over that on 1", cores)
	add(heading, rowName("cheap/one-run", work.Small, cores), func() (a, b *work.Trial) {
		return work.Move(work.Small, cores), work.Move(work.Small, 1)
	})
	add(heading, rowName("cheap/run-per-tick", work.Small, cores), func() (a, b *work.Trial) {
		return work.Move(work.Small, cores).OneByOne(), work.Move(work.Small, 1).OneByOne()
	})

	crowd := max(64, 2*cores)
	heading = fmt.Sprintf("More workers than cores: the time on %d over that on %d", crowd, cores)
	for _, w := range work.All() {
		for _, n := range []int{work.Medium, work.Large} {
			if w.Parallel {
				add(heading, rowName("crowd/"+w.Name, n, crowd), func() (a, b *work.Trial) { return w.Shoal(n, crowd), w.Shoal(n, cores) })
			}
		}
	}

	heading = "Growth: the time per entity or system over that at a tenth as many"
	grow := func(name string, setup work.Setup, n int) {
		add(heading, name, func() (a, b *work.Trial) { return setup(n, cores), setup(n/10, cores) })
	}
	grow(rowName("growth/move", 10*work.Large, cores), work.Move, 10*work.Large)
	grow(rowName("growth/churn", 10*work.Large, cores), work.Churn, 10*work.Large)
	grow(fmt.Sprintf("growth/writers/systems=1000/workers=%d", cores), work.Writers, 1000)
	grow(fmt.Sprintf("growth/readers/systems=1000/workers=%d", cores), work.Readers, 1000)

	for _, n := range []int{work.Medium, work.Large} {
		for _, workers := range oneAndAll(cores) {
			rows = append(rows, row{
				heading: "Allocations in a steady tick", name: rowName("allocs/churn", n, workers),
				measure: func(rounds int) (figure, error) { return tickAllocs(work.Churn(n, workers), rounds) },
			})
		}
	}
	return append(rows, row{
		heading: "Bytes per entity beyond its components, once steady; one sample", name: rowName("bytes/churn", work.Large, cores),
		measure: func(int) (figure, error) { return overhead(work.Large, cores) },
	})
}

func checkpointRows() (rows []row) {
	all := work.Checkpoints()
	name := func(prefix string, c work.Checkpoint) string {
		return fmt.Sprintf("%s/%s/n=%s", prefix, c.Name, work.SizeName(work.Large))
	}
	for _, c := range all {
		rows = append(rows, ratio("Checkpoints in memory: the time over that to allocate and copy the components and handles",
			name("checkpoint", c), func() (a, b *work.Trial) { return c.Shoal(work.Large), c.Plain(work.Large) }))
	}
	for _, c := range all {
		rows = append(rows, row{
			heading: "Bytes that a checkpoint call allocates per entity; one sample", name: name("checkpoint-bytes", c),
			measure: func(int) (figure, error) {
				t := c.Shoal(work.Large)
				warmErr := t.Warm()
				_, bytes, err := t.Allocs(1)
				return figure{value: float64(bytes) / work.Large}, errors.Join(warmErr, err, t.Check())
			},
		})
	}
	return rows
}
