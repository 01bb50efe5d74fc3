package runner

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"strconv"

	"github.com/shoal-ecs/shoal"
)

// New returns the model's starting world and its schedule, as the run command would
// make them. With 0 workers, the schedule has one for each core.
func (m Model[P]) New(p P, seed uint64, workers int) (*shoal.World, *shoal.Schedule, error) {
	checked, err := m.inspect()
	if err != nil {
		return nil, nil, err
	}
	if workers < 0 {
		return nil, nil, fmt.Errorf("%s cannot have %d workers; give 0 or more", m.Name, workers)
	}
	values := reflect.ValueOf(p)
	for _, param := range checked.params {
		if err := param.check(values); err != nil {
			return nil, nil, err
		}
	}
	if err := checked.fits(values, 0, 1); err != nil {
		return nil, nil, err
	}
	sim, err := checked.start(values, options{seed: seed, workers: workers})
	if err != nil {
		return nil, nil, err
	}
	return sim.world, sim.schedule, nil
}

// Sweep describes an experiment. Each field except Version stands for the sweep command's flag of
// that name, and a zero field is like an omitted flag. Seed is the exception: 0 is a seed, whereas
// the flag's default is 1.
//
// A Sweep is not changed by running it, and is safe to share.
type Sweep struct {
	// Out is the folder for the results. It is required.
	Out string
	// Vary has an item for each use of -vary, such as "rate=0.1:0.3:0.1".
	Vary []string
	// Set has an item for each use of -set, such as "size=small". It applies to every run.
	Set []string
	// Design is the path of a CSV file that has a point in each row.
	Design string
	// From is the path of a checkpoint, from which every run branches.
	From string
	// Part selects one sweep part, such as "1/4". The default is the whole sweep.
	Part string

	// Seed decides the replicates' seeds, and the points that Sample draws.
	Seed uint64
	// Sample is the number of points to draw, as a Latin hypercube, from the ranges in Vary
	// that have no step.
	Sample int
	// Replicates is the number of runs of each point, each with its own seed. The default is 1.
	Replicates int
	// Ticks is the tick at which each run stops. The default is the model's Ticks.
	Ticks int
	// Every is the number of ticks between recorded states. The default is 1.
	Every int
	// Workers is the number of cores to use, which changes no result. The default is GOMAXPROCS.
	Workers int
	// Agents also records every entity's components in the folder, as Parquet.
	Agents bool

	// Version, if set, replaces the identity of the program's build in the folder's manifest. A
	// folder refuses a different build, and even editing a Sweep in the source changes the build.
	// So name the model's version here, and change that name whenever its results may change.
	Version string
}

// Run does the runs that the folder lacks, and writes its tables. It prints nothing. If some runs
// failed, the tables are complete and the error wraps [ErrFailedRuns]. If ctx ends first, the error
// wraps the context's, and another call resumes the sweep.
func (s Sweep) Run(ctx context.Context, model Runnable) error {
	args := []string{"-seed", strconv.FormatUint(s.Seed, 10), "-agents=" + strconv.FormatBool(s.Agents)}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, flag, value)
			}
		}
	}
	count := func(flag string, n int) {
		if n != 0 {
			add(flag, strconv.Itoa(n))
		}
	}
	add("-out", s.Out)
	add("-vary", s.Vary...)
	add("-set", s.Set...)
	add("-design", s.Design)
	add("-from", s.From)
	add("-part", s.Part)
	count("-sample", s.Sample)
	count("-replicates", s.Replicates)
	count("-ticks", s.Ticks)
	count("-every", s.Every)
	count("-workers", s.Workers)

	var o sweepOptions
	if _, err := parseFlags(o.flags(), args); err != nil {
		return err
	}
	o.build = s.Version
	p := &program{stdout: io.Discard, stderr: io.Discard}
	if err := p.load([]Runnable{model}); err != nil {
		return err
	}
	return p.runSweep(ctx, o, nil, nil)
}
