package runner

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"runtime"
	"time"

	"github.com/shoal-ecs/shoal"
)

var errInterrupted = errors.New("interrupted")

// run is the command that runs a model and reports its final state.
func (p *program) run(ctx context.Context, args []string) error {
	var o options
	m, values, err := p.choose(&o, o.flags(), args)
	if err != nil {
		return err
	}
	rec, err := newRecorder(m, o)
	if err != nil {
		return err
	}
	sim, err := m.start(values, o)
	if err != nil {
		return err
	}

	err, unsaved := p.simulate(ctx, sim, rec, o.ticks)
	// A system that fails with the context's error leaves half a tick, which is
	// no result. Only Run's own, unwrapped error says that it stopped between ticks.
	interrupted := err != nil && errors.Is(err, ctx.Err()) && errors.Unwrap(err) == nil
	if err != nil && !interrupted {
		return errors.Join(err, unsaved)
	}

	r, err := sim.result()
	if err == nil {
		err = p.report(r, o.json)
	}
	if err = errors.Join(err, unsaved); err == nil && interrupted {
		return fmt.Errorf("%w after %s", errInterrupted, plural(r.Ticks, "tick"))
	}
	return err
}

// simulate runs the ticks, with a progress bar and, unless it is nil, a recorder.
// A file that cannot be saved is an error apart, since the result still stands.
func (p *program) simulate(ctx context.Context, sim *simulation, rec *recorder, ticks int) (err, unsaved error) {
	if isTerminal(p.stderr) {
		defer showProgress(p.stderr, sim.name, ticks, sim.world.Tick)()
	}
	if rec == nil {
		return sim.advance(ctx, ticks), nil
	}
	// Deferred, so that a panic in Metrics or Draw loses nothing. A run that
	// broke off before its first tick is not worth an earlier run's files.
	succeeded := false
	defer func() { unsaved = rec.save(succeeded || sim.world.Tick() > 0) }()
	err = rec.run(ctx, sim, ticks)
	succeeded = err == nil
	return err, nil
}

// choose parses a command line with fs, which fills o, and returns the model
// and the parameters that it asks for.
func (p *program) choose(o *options, fs *flag.FlagSet, args []string) (m *model, values reflect.Value, err error) {
	if args, err = parseFlags(fs, args); err != nil {
		return nil, values, err
	}
	if m, err = p.pick(args); err != nil {
		return nil, values, err
	}
	if !o.ticksSet {
		o.ticks = m.ticks
	}
	values, err = m.resolve(o.settings)
	return m, values, err
}

// A simulation is a model's populated world. One goroutine at a time may use it.
type simulation struct {
	name     string
	seed     uint64
	workers  int
	world    *shoal.World
	schedule *shoal.Schedule
	probes
	elapsed time.Duration
}

func (m *model) start(values reflect.Value, o options) (*simulation, error) {
	workers := cmp.Or(o.workers, runtime.GOMAXPROCS(0))
	w := shoal.NewWorld(shoal.Seed(o.seed))
	scheduling := []shoal.ScheduleOption{shoal.Workers(workers)}
	if o.check {
		scheduling = append(scheduling, shoal.Check())
	}
	s := shoal.NewSchedule(w, scheduling...)
	probes, err := m.build(w, s, values)
	if err != nil {
		return nil, fmt.Errorf("setting up %s: %w", m.name, err)
	}
	return &simulation{name: m.name, seed: o.seed, workers: workers, world: w, schedule: s, probes: probes}, nil
}

func (s *simulation) advance(ctx context.Context, ticks int) error {
	start := time.Now()
	err := s.schedule.Run(ctx, ticks)
	s.elapsed += time.Since(start)
	return err
}

func (s *simulation) result() (result, error) {
	digest, err := s.world.Digest()
	if err != nil {
		return result{}, err
	}
	metrics := map[string]metric{}
	for name, v := range s.measure() {
		metrics[name] = metric(v)
	}
	return result{
		Model: s.name, Seed: s.seed, Ticks: s.world.Tick(), Workers: s.workers, Entities: s.world.Len(),
		Seconds: s.elapsed.Seconds(), Digest: fmt.Sprintf("%016x", digest), Metrics: metrics,
	}, nil
}
