package runner

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal"
)

var errInterrupted = errors.New("interrupted")

// A job is a simulation with the files that it fills. It belongs to one goroutine.
type job struct {
	sim      *simulation
	stopAt   int  // a tick, or shoal.Forever
	prints   bool // it prints as it goes, so a progress bar would be in the way
	files    files
	recorder *recorder // nil without -csv, -plot, -gif and -agents
	saver    *saver    // nil without -save
}

// run is the command that runs a model and reports its final state.
func (p *program) run(ctx context.Context, args []string) error {
	var o options
	names, err := parseFlags(o.flags(), args)
	if err != nil {
		return err
	}
	j, err := p.newJob(ctx, o, names)
	if err != nil {
		return err
	}

	followed, stopFollowing := p.follow(j.sim, o)
	err, unsaved := p.simulate(ctx, j)
	stopFollowing()
	unsaved = errors.Join(unsaved, followed.err)
	interrupted := isInterruption(ctx, err)
	if err != nil && !interrupted {
		return errors.Join(err, unsaved)
	}

	r, err := j.sim.result(o.stats)
	if err == nil {
		r.Followed = followed.events
		err = p.report(r, o.json)
	}
	if err == nil && o.check {
		err = p.noteStrayParts(j.sim)
	}
	if err = errors.Join(err, unsaved); err != nil || !interrupted {
		return err
	}
	err = fmt.Errorf("%w after %s", errInterrupted, plural(r.Ticks, "tick"))
	if j.savesAtEnd(true) {
		err = fmt.Errorf("%w; continue with -load %s", err, o.save)
	}
	return err
}

// isInterruption reports whether a run stopped between ticks, which only Run's own,
// unwrapped error says. A system that fails with the context's error leaves half a tick.
func isInterruption(ctx context.Context, err error) bool {
	return err != nil && errors.Is(err, ctx.Err()) && errors.Unwrap(err) == nil
}

// newJob finds all that can be found wrong before the ticks, the quickest first.
func (p *program) newJob(ctx context.Context, o options, names []string) (*job, error) {
	if o.saveEvery > 0 && o.save == "" {
		return nil, usageError("-save-every has no file to save to; add -save FILE")
	}
	if o.load != "" && o.from != "" {
		return nil, usageError("-load continues a run and -from branches from one; give one of the two")
	}
	from, m, values, err := p.open(&o, names)
	if err != nil {
		return nil, err
	}
	if from != nil {
		defer from.close()
	}

	j := &job{stopAt: o.ticks, prints: o.follow != shoal.Entity{} && !o.json}
	if j.files, err = newFiles(o); err != nil {
		return nil, err
	}
	agents, err := p.newAgentsFile(o, j.files.agents)
	if err != nil {
		return nil, err
	}
	if j.recorder, err = newRecorder(m, o.seed, j.files, agents); err != nil {
		return nil, err
	}
	if j.saver, err = newSaver(j.files.save, o.saveEvery); err != nil {
		return nil, err
	}

	var risks []error
	err = p.setUp(ctx, m.name, func() (err error) {
		if j.sim, err = m.begin(from, values, o); err == nil && j.saver != nil {
			risks, err = j.sim.rehearse()
			err = j.saver.to.failure(err)
		}
		return err
	})
	for _, risk := range risks {
		p.note("-save %s will fail if an entity then has this component: %v", o.save, risk)
	}
	if err == nil && o.from != "" {
		p.noteBranch(from, m, values, o)
	} else if err == nil && from != nil {
		err = p.resume(j)
	} else if err == nil {
		p.noteDerived(m, values, j.sim, o.settings)
	}
	return j, err
}

// open returns the model and the parameters that a command asks for, and any checkpoint, which the caller closes.
func (p *program) open(o *options, names []string) (from *checkpoint, m *model, values reflect.Value, err error) {
	if flag, file := o.source(); file == "" {
		m, values, err = p.choose(o, names)
	} else if from, err = openCheckpoint(flag, file); err == nil {
		if m, values, err = from.choose(p, o, names); err != nil {
			from.close()
		}
	}
	return from, m, values, err
}

// begin starts a run from the checkpoint or, without one, afresh.
func (m *model) begin(from *checkpoint, values reflect.Value, o options) (*simulation, error) {
	if from != nil {
		return from.start(m, values, o)
	}
	if err := m.fits(values, o.ticks, 1); err != nil {
		return nil, err
	}
	return m.start(values, o)
}

// resume joins a loaded job to its CSV, and says what the user may not expect.
func (p *program) resume(j *job) error {
	if csv := j.files.csv; csv != nil && csv.HasContents() {
		if err := j.recorder.resume(j.sim); err != nil {
			return err
		}
	} else if csv != nil && j.sim.first > 0 {
		p.note("-csv %s has no earlier rows, so it starts at tick %d", csv.name, j.sim.first)
	}
	if j.sim.stopped {
		p.note("a system stopped this run after %s, so there is no more to do", plural(j.sim.first, "tick"))
	}
	return nil
}

// simulate runs the ticks, with a progress bar and any profilers, and finishes the
// files. One that cannot be saved is an error apart, since the result still stands.
func (p *program) simulate(ctx context.Context, j *job) (err, unsaved error) {
	stopProfiles, err := startProfiles(j.files)
	if err != nil {
		return err, nil
	}
	if isTerminal(p.stderr) && !j.prints {
		defer showProgress(p.stderr, j.sim.name, j.stopAt, j.sim.world.Tick)()
	}
	// Deferred, so that a panic in Metrics or Draw loses nothing. A run that
	// broke off before its first tick is not worth an earlier run's files.
	succeeded := false
	defer func() {
		unsaved = errors.Join(unsaved, stopProfiles())
		if j.recorder != nil {
			unsaved = errors.Join(unsaved, j.recorder.finish(succeeded || j.sim.hasRun()))
		}
	}()
	err = j.runTicks(ctx)
	succeeded = err == nil
	if (succeeded || isInterruption(ctx, err)) && j.savesAtEnd(!succeeded) {
		unsaved = j.save()
	}
	return err, unsaved
}

// savesAtEnd spares existing files from a run interrupted before its first
// tick, as by someone who sees that they forgot -load.
func (j *job) savesAtEnd(interrupted bool) bool {
	if j.saver == nil {
		return false
	}
	return !interrupted || j.sim.hasRun() || !j.files.save.Existed() && (j.files.csv == nil || !j.files.csv.Existed())
}

// save makes the rows durable first, so that the CSV is never behind a checkpoint.
func (j *job) save() error {
	if j.recorder != nil {
		if err := j.recorder.sync(); err != nil {
			return err
		}
	}
	return j.saver.save(j.sim)
}

// runTicks records the starting state and that after each tick, and saves all
// checkpoints but the last.
func (j *job) runTicks(ctx context.Context) error {
	for {
		tick := j.sim.world.Tick()
		ended := j.sim.stopped || j.stopAt != shoal.Forever && tick >= uint64(j.stopAt)
		interruption := ctx.Err()
		if j.recorder != nil {
			if err := j.recorder.record(j.sim, ended || interruption != nil); err != nil {
				return err
			}
		}
		if ended {
			return nil
		}
		if interruption != nil {
			return interruption
		}
		if j.saver != nil && j.recorder != nil && !j.sim.hasRun() { // Metrics or Draw may have registered more
			if err := j.sim.checkLoadable(); err != nil {
				return j.saver.to.failure(err)
			}
		}
		if j.periodic() && j.sim.hasRun() && tick%uint64(j.saver.every) == 0 {
			if err := j.save(); err != nil {
				return err
			}
		}
		if err := j.advance(ctx, tick); err != nil {
			return err
		}
	}
}

func (j *job) periodic() bool { return j.saver != nil && j.saver.every > 0 }

// advance runs until there is next something to do between ticks.
func (j *job) advance(ctx context.Context, tick uint64) error {
	if j.recorder != nil {
		// An interruption waits for runTicks, so that the last state gets its frame.
		return j.sim.advance(context.WithoutCancel(ctx), 1)
	}
	ticks := shoal.Forever
	if j.stopAt != shoal.Forever {
		ticks = j.stopAt - int(tick)
	}
	if j.periodic() && (ticks == shoal.Forever || j.saver.untilNext(tick) < ticks) {
		ticks = j.saver.untilNext(tick)
	}
	return j.sim.advance(ctx, ticks)
}
