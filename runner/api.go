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

// Sweep describes an experiment. Each field but Version is the flag of the sweep command with that
// name, and is left out if it is zero. Only Seed differs: 0 is a seed, and the command's default is 1.
//
// A Sweep is not changed by running it, and is safe to share.
type Sweep struct {
	// Out is the folder for the results. It is required.
	Out string
	// Vary and Set have an item for each use of the flag, such as "rate=0.1:0.3:0.1" and "size=small".
	Vary, Set []string
	// Design and From name a CSV file of points, and a checkpoint.
	Design, From string
	// Part is a share of the design, such as "1/4".
	Part string

	Seed                                      uint64
	Sample, Replicates, Ticks, Every, Workers int
	Agents                                    bool

	// Version, if set, stands for the program's build in the folder's manifest. A folder refuses
	// another build, and editing a Sweep in the source makes one; so name the model's
	// version here, and change that name whenever its results may change.
	Version string
}

// Run does the runs that the folder lacks, and writes its tables. It prints nothing.
// If some runs failed, the tables are complete and the error wraps [ErrFailedRuns].
// If ctx ends first, the error wraps the context's, and another call goes on from there.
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
