package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/shoal-ecs/shoal/internal/remote"
	"github.com/shoal-ecs/shoal/internal/sweep/folder"
	"github.com/shoal-ecs/shoal/internal/sweep/local"
)

// ErrFailedRuns is wrapped by the error of a sweep that is complete, but has failed runs among its rows.
var ErrFailedRuns = errors.New("some runs failed")

// A server has a sweep's runs done somewhere, and returns once they all have results.
type server func(context.Context, remote.Sweep) error

// sweep is the command that runs a design into a folder.
func (p *program) sweep(ctx context.Context, args []string) error {
	var o sweepOptions
	names, err := parseFlags(o.flags(), args)
	if err != nil {
		return err
	}
	// The -agents of run takes a file, so people give one here too.
	if i := slices.IndexFunc(names, func(name string) bool { return filepath.Ext(name) == ".parquet" }); i >= 0 && o.withAgents {
		return usageError(fmt.Sprintf("unexpected argument %q; in a sweep -agents takes no file, since it writes into the -out folder", names[i]))
	}
	elsewhere, err := p.clusterFor(o)
	if err != nil {
		return err
	}
	return p.runSweep(ctx, o, names, elsewhere)
}

// runSweep does the runs in this process if elsewhere is nil.
func (p *program) runSweep(ctx context.Context, o sweepOptions, names []string, elsewhere server) (err error) {
	if o.out == "" {
		return usageError("a sweep needs a folder for its results; add -out DIR")
	}
	var e *experiment
	if err := p.setUp(ctx, "the sweep", func() (err error) {
		e, err = p.newExperiment(ctx, o, names, elsewhere == nil)
		return err
	}); err != nil {
		return interruption(ctx, err, "before the sweep began")
	}
	f, err := folder.Open(o.out, e.plan)
	if err != nil {
		return fileError("out", o.out, err)
	}
	defer func() { err = errors.Join(err, fileError("out", o.out, f.Close())) }()

	left := f.Left()
	if killed := clearScratch(o.out); left > 0 || killed && elsewhere != nil {
		err = p.serve(ctx, e, f, elsewhere)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w; the finished runs are kept in %s, and the same command goes on from there", err, o.out)
	}
	tally, unwritten := f.Finish()
	if unwritten != nil {
		return fmt.Errorf("%w; the finished runs are kept, and the same command writes their tables", fileError("out", o.out, unwritten))
	}
	if f.Left() > 0 {
		return interruption(ctx, cmp.Or(err, errors.New("the workers left some runs undone")),
			fmt.Sprintf("with %s to go; the tables hold the finished ones, and the same command goes on", plural(f.Left(), "run")))
	}
	return p.conclude(f, o.out, tally, fmt.Sprintf("%d of them new", left))
}

// interruption returns err, or says that ctx has ended, and when.
func interruption(ctx context.Context, err error, when string) error {
	if ctx.Err() == nil {
		return err
	}
	return fmt.Errorf("%w %s%.0w", errInterrupted, when, ctx.Err())
}

func (p *program) serve(ctx context.Context, e *experiment, f *folder.Folder, elsewhere server) error {
	spec, err := json.Marshal(e.brief)
	if err != nil {
		return err
	}
	s := remote.Sweep{
		Build: f.Build, Spec: spec, Inputs: e.inputs, Vouch: e.vouch,
		Next: func() (remote.Run, bool) {
			run, ok := f.Next()
			spec, _ := json.Marshal(order{run.Seed, run.Values}) // a number and strings never fail
			return remote.Run{Key: run.Key, Spec: spec}, ok
		},
		Done:   func(run remote.Run, result io.Reader) error { return f.Done(run.Key, result) },
		Failed: func(run remote.Run, reason string) error { return f.Abandon(run.Key, oneLine(reason)) },
	}
	left := f.Left()
	if isTerminal(p.stderr) {
		defer showProgress(p.stderr, f.Model, left, func() uint64 { return uint64(left - f.Left()) })()
	}
	if elsewhere != nil {
		return elsewhere(ctx, s)
	}
	cores := cmp.Or(e.workers, runtime.GOMAXPROCS(0))
	return local.Serve(ctx, s, p.worker(f.Build, cores, min(cores, left)))
}

// conclude reports a complete folder.
func (p *program) conclude(f *folder.Folder, dir string, tally folder.Tally, how string) error {
	what := f.Model
	if f.Part.Of > 0 {
		what += ", " + f.Part.String()
	}
	if err := p.print(fmt.Sprintf("%s: %s, %s; see %s\n", what, plural(tally.Runs, "run"), how, filepath.Join(dir, "report.html"))); err != nil {
		return err
	}
	if tally.Failed > 0 {
		return fmt.Errorf("%w (%d of %d; see the status column of runs.csv); the first is %s", ErrFailedRuns, tally.Failed, tally.Runs, tally.FirstFailure)
	}
	return nil
}
