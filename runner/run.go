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
	sim, err := m.start(values, o)
	if err != nil {
		return err
	}

	stop := func() {}
	if isTerminal(p.stderr) {
		stop = showProgress(p.stderr, m.name, o.ticks, sim.world.Tick)
	}
	err = sim.advance(ctx, o.ticks)
	stop()
	// A system that fails with the context's error leaves half a tick, which is
	// no result. Only Run's own, unwrapped error says that it stopped between ticks.
	interrupted := err != nil && errors.Is(err, ctx.Err()) && errors.Unwrap(err) == nil
	if err != nil && !interrupted {
		return err
	}

	r, err := sim.result()
	if err != nil {
		return err
	}
	if err := p.report(r, o.json); err != nil {
		return err
	}
	if interrupted {
		return fmt.Errorf("%w after %s", errInterrupted, plural(r.Ticks, "tick"))
	}
	return nil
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
	measure  func() map[string]float64
	elapsed  time.Duration
}

func (m *model) start(values reflect.Value, o options) (*simulation, error) {
	workers := cmp.Or(o.workers, runtime.GOMAXPROCS(0))
	w := shoal.NewWorld(shoal.Seed(o.seed))
	scheduling := []shoal.ScheduleOption{shoal.Workers(workers)}
	if o.check {
		scheduling = append(scheduling, shoal.Check())
	}
	s := shoal.NewSchedule(w, scheduling...)
	measure, err := m.build(w, s, values)
	if err != nil {
		return nil, fmt.Errorf("setting up %s: %w", m.name, err)
	}
	return &simulation{name: m.name, seed: o.seed, workers: workers, world: w, schedule: s, measure: measure}, nil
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
