package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/bench/internal/work"
	"github.com/shoal-ecs/shoal/internal/timeline"
)

// A study is what is known of one model on one worker count. It is plain data.
type study struct {
	workers int
	ticks   []timeline.Log
	// Each of these has a ratio for each round.
	work     []float64 // the recorded time over that of a real run on one worker
	measured []float64 // the real speedup, if the machine has the cores
}

// A side is one run of a model, which takes turns with the others. It belongs to one goroutine.
type side struct {
	workers  int
	ticks    []timeline.Log // nil unless it is recorded
	took     time.Duration
	world    *shoal.World
	schedule *shoal.Schedule
}

// examine returns a study for each worker count.
func examine(m work.Model, o options) ([]study, error) {
	ticks := cmp.Or(o.ticks, m.HugeTicks)
	studies, logs := make([]study, len(o.workers)), make([][][]timeline.Log, len(o.workers))
	for range o.rounds {
		alone := &side{workers: 1}
		sides := []*side{alone}
		recorded, timed := make([]*side, len(studies)), make([]*side, len(studies))
		for i, workers := range o.workers {
			recorded[i] = &side{workers: workers, ticks: make([]timeline.Log, ticks)}
			if sides = append(sides, recorded[i]); workers <= cores() {
				timed[i] = &side{workers: workers}
				sides = append(sides, timed[i])
			}
		}
		if err := play(m, o.size, ticks, sides); err != nil {
			return nil, err
		}
		for i := range studies {
			s := &studies[i]
			logs[i] = append(logs[i], recorded[i].ticks)
			s.workers, s.work = o.workers[i], append(s.work, ratio(join(recorded[i].ticks).Work(), alone.took))
			if timed[i] != nil {
				s.measured = append(s.measured, ratio(alone.took, timed[i].took))
			}
		}
	}
	for i := range studies {
		for tick := range ticks {
			var rounds []timeline.Log
			for _, round := range logs[i] {
				rounds = append(rounds, round[tick])
			}
			log, err := timeline.Median(rounds)
			if err != nil {
				return nil, err
			}
			studies[i].ticks = append(studies[i].ticks, log)
		}
	}
	return studies, nil
}

// play runs the sides a tick at a time, since the machine's speed may change, and checks that they end alike.
func play(m work.Model, size string, ticks int, sides []*side) (err error) {
	for _, s := range sides {
		if s.world, s.schedule, err = m.Open(size, s.workers); err != nil {
			return err
		}
	}
	runtime.GC()
	for tick := range ticks {
		for i := range sides {
			s, ctx := sides[(tick+i)%len(sides)], context.Background()
			if s.ticks != nil {
				ctx = timeline.Into(ctx, &s.ticks[tick])
			}
			began := time.Now()
			if err := s.schedule.Run(ctx, 1); err != nil {
				return err
			}
			s.took += time.Since(began)
		}
	}
	want, err := sides[0].world.Digest()
	if err != nil {
		return err
	}
	for _, s := range sides[1:] {
		if got, err := s.world.Digest(); err != nil || got != want {
			return cmp.Or(err, fmt.Errorf("the run on %d workers ends differently from that on one", s.workers))
		}
	}
	return nil
}

func join(logs []timeline.Log) (all timeline.Log) {
	for _, l := range logs {
		all.Plans = append(all.Plans, l.Plans...)
	}
	return all
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
