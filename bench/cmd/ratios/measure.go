package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/shoal-ecs/shoal/bench/internal/work"
)

// minRound is how long both sides' turns take together, at least.
const minRound = 20 * time.Millisecond

// A figure is what a row measured. It is a plain value.
type figure struct {
	value          float64
	spread, detail string
}

// quantile sorts the samples, and returns the one so many quarters of the way up.
func quantile(samples []float64, quarters int) float64 {
	slices.Sort(samples)
	return samples[((len(samples)-1)*quarters+2)/4]
}

func summarise(samples []float64) figure {
	return figure{value: quantile(samples, 2), spread: fmt.Sprintf("[%.2f, %.2f]", quantile(samples, 1), quantile(samples, 3))}
}

// compare returns a's time per unit over b's. They take the same steps, in turns.
func compare(a, b *work.Trial, rounds int) (figure, error) {
	if err := errors.Join(a.Warm(), b.Warm()); err != nil {
		return figure{}, err
	}
	runtime.GC()
	var (
		trials = [2]*work.Trial{a, b}
		times  [2][]float64
		ratios []float64
	)
	for steps := 1; len(ratios) < rounds; {
		var perUnit [2]float64
		start := time.Now()
		for turn := range trials {
			side := (turn + len(ratios)) % 2 // going first may help or hurt
			elapsed, err := trials[side].Time(steps)
			if err != nil {
				return figure{}, err
			}
			perUnit[side] = float64(elapsed) / float64(steps) / float64(trials[side].Units)
		}
		if len(ratios) == 0 && time.Since(start) < minRound {
			steps *= 2
			continue
		}
		times[0], times[1] = append(times[0], perUnit[0]), append(times[1], perUnit[1])
		ratios = append(ratios, perUnit[0]/perUnit[1])
	}
	f := summarise(ratios)
	f.detail = fmt.Sprintf("%.2f ns over %.2f ns", quantile(times[0], 2), quantile(times[1], 2))
	return f, errors.Join(a.Check(), b.Check())
}

// serialShare solves Amdahl's law, in per cent, for the share that explains a speedup.
func serialShare(speedup float64, workers int) float64 {
	n := float64(workers)
	return 100 * min(max((n/speedup-1)/(n-1), 0), 1) // noise can give a speedup that no share explains
}

// tickAllocs returns the allocations in a steady tick: what a long Run makes
// beyond a Run of one tick, which pays for starting the workers.
func tickAllocs(t *work.Trial, rounds int) (figure, error) {
	const ticks = 10
	if err := t.Warm(); err != nil {
		return figure{}, err
	}
	var perTick, perRun []float64
	for range rounds {
		short, _, err1 := t.Allocs(1)
		long, _, err2 := t.Allocs(1 + ticks)
		if err := errors.Join(err1, err2); err != nil {
			return figure{}, err
		}
		perTick, perRun = append(perTick, (float64(long)-float64(short))/ticks), append(perRun, float64(short))
	}
	f := summarise(perTick)
	f.detail = fmt.Sprintf("a Run of one tick makes %.0f", quantile(perRun, 2))
	return f, t.Check()
}

// overhead returns the live heap for each entity of a churning world, less its components.
func overhead(n, workers int) (figure, error) {
	before := liveHeap()
	beyond := func() float64 { return (liveHeap()-before)/float64(n) - work.MoverBytes }
	t := work.Churn(n, workers)
	fresh := beyond()
	if err := t.Warm(); err != nil {
		return figure{}, err
	}
	f := figure{value: beyond(), detail: fmt.Sprintf("%.2f before the first tick", fresh)}
	return f, t.Check()
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // pools take two collections to empty
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
