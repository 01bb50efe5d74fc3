package main

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

// seedsPerRound evens out the populations of small runs, which differ from seed to seed.
const seedsPerRound = 4

func modelRows(cores, hugeRounds int) (rows []row) {
	add := func(heading string, m work.Model, size string, measure func(workers, rounds int) (figure, error)) {
		for _, workers := range oneAndAll(cores) {
			rows = append(rows, row{
				heading: heading, name: fmt.Sprintf("model/%s/size=%s/workers=%d", m.Name, size, workers),
				measure: func(rounds int) (figure, error) { return measure(workers, rounds) },
			})
		}
	}
	for _, m := range work.Models() {
		heading := fmt.Sprintf("Huge models, over their first ticks: Shoal's time over that of one goroutine of plain Go; rounds: %d", hugeRounds)
		add(heading, m, "huge", func(workers, _ int) (figure, error) {
			// A run takes seconds, in which the machine's speed may change, so a turn is a tick.
			return match{m, "huge", workers, 1, m.HugeTicks, 1}.play(hugeRounds)
		})
	}
	for _, m := range work.Models() {
		add("Large models, over whole runs: the same ratio", m, "large", func(workers, rounds int) (figure, error) {
			return match{m, "large", workers, seedsPerRound, 1, m.Ticks}.play(rounds)
		})
	}
	return append(rows, peakRow(cores))
}

// A match sets an example against its twin in plain Go. It is a plain value.
type match struct {
	model   work.Model
	size    string
	workers int
	// A round has a run for each seed, of so many turns of so many ticks.
	seeds, turns, ticks int
}

// play returns the example's time over its twin's, without their set-up.
func (m match) play(rounds int) (figure, error) {
	var (
		ratios []float64
		times  [2][]float64
		sums   = [2]work.Metrics{{}, {}}
	)
	for round := range rounds {
		var total [2]time.Duration
		for run := range m.seeds {
			if err := m.run(1+round*m.seeds+run, &total, sums); err != nil {
				return figure{}, err
			}
		}
		ratios = append(ratios, float64(total[0])/float64(total[1]))
		for side := range times {
			times[side] = append(times[side], 1000*total[side].Seconds()/float64(m.seeds))
		}
	}
	f := summarise(ratios)
	f.detail = fmt.Sprintf("%.1f ms over %.1f ms, for %d ticks", quantile(times[0], 2), quantile(times[1], 2), m.turns*m.ticks)
	return f, m.model.Agree(m.size, sums[0], sums[1])
}

// run adds both sides' times and final metrics, for one seed, to total and sums.
func (m match) run(seed int, total *[2]time.Duration, sums [2]work.Metrics) error {
	ours, oursErr := m.model.Shoal(m.size, uint64(seed), m.workers)
	twin, twinErr := m.model.Plain(m.size, uint64(seed))
	if err := errors.Join(oursErr, twinErr); err != nil {
		return err
	}
	sides := [2]work.Simulation{ours, twin}
	runtime.GC()
	for turn := range m.turns {
		for i := range sides {
			side, start := (seed+turn+i)%2, time.Now() // going first may help or hurt
			if err := sides[side].Run(m.ticks); err != nil {
				return err
			}
			total[side] += time.Since(start)
		}
	}
	for side, sim := range sides {
		for name, v := range sim.Metrics() {
			sums[side][name] += v
		}
	}
	return nil
}
