package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/runner"
)

const (
	sweepRuns = 1000
	fewTiny   = 10_000
	manyTiny  = 100_000
)

func sweepRows(cores, rounds int) []row {
	heading := fmt.Sprintf("Sweeps, from an empty folder to the report; rounds: %d", rounds)
	add := func(name string, measure func() (figure, error)) row {
		return row{heading: heading, name: "sweep/" + name, measure: func(int) (figure, error) { return measure() }}
	}
	rows := []row{
		add(fmt.Sprintf("speedup/cores=%d", cores), func() (figure, error) { return sweepSpeedup(sweepRuns, cores, rounds) }),
		add("over-bare-loop/every=1", func() (figure, error) { return sweepCost(sweepRuns, 1, rounds) }),
		add("over-bare-loop/every=100", func() (figure, error) { return sweepCost(sweepRuns, 100, rounds) }),
		add("nats/over-bare-loop/every=1", func() (figure, error) { return clusterCost(sweepRuns, 1, cores, rounds) }),
		add("nats/over-bare-loop/every=100", func() (figure, error) { return clusterCost(sweepRuns, 100, cores, rounds) }),
		add("nats/tiny/100k-over-10k", func() (figure, error) { return clusterGrowth(fewTiny, manyTiny, rounds) }),
	}
	for _, grown := range []string{"replicates", "points"} {
		rows = append(rows, add("tiny/100k-over-10k/"+grown, func() (figure, error) { return sweepGrowth(grown, fewTiny, manyTiny, rounds) }))
	}
	return rows
}

// A sweptRun is a row of runs.csv. It is a plain value.
type sweptRun struct {
	seed   uint64
	digest string
}

// inFolder times a sweep of wolfsheep in a new folder, which it hands to use before removing it.
func inFolder(s runner.Sweep, use func(dir string) error) (elapsed time.Duration, err error) {
	if s.Out, err = os.MkdirTemp("", "ratios"); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.Out)) }()
	start := time.Now()
	if err := s.Run(context.Background(), wolfsheep.Model); err != nil {
		return 0, err
	}
	return time.Since(start), use(s.Out)
}

// eachSwept reads runs.csv, which must have so many rows.
func eachSwept(dir string, runs int, visit func(sweptRun)) error {
	file, err := os.Open(filepath.Join(dir, "runs.csv"))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it is only read
	in := csv.NewReader(file)
	header, err := in.Read()
	for i := 0; i < runs && err == nil; i++ {
		var (
			cells []string
			seed  uint64
		)
		if cells, err = in.Read(); err == nil {
			seed, err = strconv.ParseUint(cells[slices.Index(header, "seed")], 10, 64)
			visit(sweptRun{seed, cells[slices.Index(header, "digest")]})
		}
	}
	return err
}

// sweepLarge has the whole process, the collector included, on so many cores.
func sweepLarge(runs, every, cores int) (elapsed time.Duration, rows []sweptRun, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	elapsed, err = inFolder(runner.Sweep{Seed: 1, Replicates: runs, Every: every}, func(dir string) error {
		return eachSwept(dir, runs, func(r sweptRun) { rows = append(rows, r) })
	})
	return elapsed, rows, err
}

// inRounds returns the median of the first time over the second.
func inRounds(rounds int, round func() (a, b time.Duration, _ error)) (figure, error) {
	var ratios, first, second []float64
	for range rounds {
		a, b, err := round()
		if err != nil {
			return figure{}, err
		}
		ratios, first, second = append(ratios, float64(a)/float64(b)), append(first, a.Seconds()), append(second, b.Seconds())
	}
	f := summarise(ratios)
	f.detail = fmt.Sprintf("%.2f s over %.2f s", quantile(first, 2), quantile(second, 2))
	return f, nil
}

func sweepSpeedup(runs, cores, rounds int) (figure, error) {
	return inRounds(rounds, func() (a, b time.Duration, _ error) {
		a, one, errOne := sweepLarge(runs, 1, 1)
		b, all, errAll := sweepLarge(runs, 1, cores)
		if err := errors.Join(errOne, errAll); err != nil || slices.Equal(one, all) {
			return a, b, err
		}
		return a, b, errors.New("the sweeps' results differ")
	})
}

// sweepCost sets a sweep on one core against a loop that only makes each world, runs it and digests it.
func sweepCost(runs, every, rounds int) (figure, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	return inRounds(rounds, func() (a, b time.Duration, _ error) {
		a, rows, err := sweepLarge(runs, every, 1)
		if err != nil {
			return 0, 0, err
		}
		b, err = bareLoop(rows, 1)
		return a, b, err
	})
}

// bareLoop times the rows' runs on so many goroutines, and checks their digests.
func bareLoop(rows []sweptRun, cores int) (time.Duration, error) {
	var (
		loops errgroup.Group
		next  atomic.Int64
	)
	start := time.Now()
	for range cores {
		loops.Go(func() error {
			for i := next.Add(1); i <= int64(len(rows)); i = next.Add(1) {
				r := rows[i-1]
				w, s, err := wolfsheep.Model.New(wolfsheep.Model.Defaults, r.seed, 1)
				if err == nil {
					err = s.Run(context.Background(), wolfsheep.Model.Ticks)
				}
				if err != nil {
					return err
				}
				if digest, err := w.Digest(); err != nil || fmt.Sprintf("%016x", digest) != r.digest {
					return errors.Join(err, fmt.Errorf("seed %d does not give the sweep's digest", r.seed))
				}
			}
			return nil
		})
	}
	err := loops.Wait()
	return time.Since(start), err
}

// A tinyPeak is the report of a child that has swept tiny runs. It is a plain value.
type tinyPeak struct {
	Bytes   float64
	Elapsed time.Duration
}

// sweepGrowth returns the time for each of many runs over that for each of a few.
func sweepGrowth(grown string, few, many, rounds int) (figure, error) {
	var small, large tinyPeak
	f, err := inRounds(rounds, func() (a, b time.Duration, _ error) {
		err := errors.Join(askChild(fmt.Sprint(grown, " ", few), &small), askChild(fmt.Sprint(grown, " ", many), &large))
		return large.Elapsed, small.Elapsed * time.Duration(many/few), err
	})
	f.detail += fmt.Sprintf(" for as many runs; peak memory %.0f MB over %.0f MB", large.Bytes/1e6, small.Bytes/1e6)
	return f, err
}

// reportTiny is all that such a child does.
func reportTiny(grown string, runs int, out io.Writer) error {
	s := runner.Sweep{Seed: 1, Ticks: 2, Set: []string{"width=4", "height=4", "sheep=4", "wolves=1"}, Replicates: runs}
	if grown == "points" {
		s.Replicates, s.Sample, s.Vary = 1, runs, []string{"sheep-birth=0:1"}
	}
	elapsed, err := inFolder(s, func(dir string) error { return eachSwept(dir, runs, func(sweptRun) {}) })
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(tinyPeak{peakBytes(), elapsed})
}
