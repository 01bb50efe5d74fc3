package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"time"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/inventory"
)

// A simulation is a model's world. One goroutine at a time may use it.
type simulation struct {
	name, size string
	params     []setting
	seed       uint64
	workers    int
	world      *shoal.World
	schedule   *shoal.Schedule
	hooks
	defined []inventory.Item // what Define registered, which is all that -load will know
	atStart []inventory.Item // what was registered before the first tick, if the run saves
	unkept  error            // why a checkpoint would not bring back what Derive gave, or nil
	first   uint64           // the tick of the checkpoint that it was loaded from, or 0
	stopped bool             // whether a system has ended the run, perhaps before that checkpoint
	elapsed time.Duration
}

// prepare returns a simulation that is defined, and not yet populated.
func (m *model) prepare(values reflect.Value, o options) (_ *simulation, err error) {
	world := []shoal.WorldOption{shoal.Seed(o.seed)}
	if o.limit > 0 {
		world = append(world, shoal.Limit(o.limit))
	}
	sim := &simulation{
		name: m.name, size: m.chosenSize(o.settings), seed: o.seed,
		workers: cmp.Or(o.workers, runtime.GOMAXPROCS(0)), world: shoal.NewWorld(world...),
	}
	for _, p := range m.params {
		sim.params = append(sim.params, setting{p.name, p.text(values)})
	}
	scheduling := []shoal.ScheduleOption{shoal.Workers(sim.workers)}
	if o.check {
		scheduling = append(scheduling, shoal.Check())
	}
	sim.schedule = shoal.NewSchedule(sim.world, scheduling...)
	if sim.hooks, err = m.define(sim.world, sim.schedule, values); err != nil {
		return nil, fmt.Errorf("setting up %s: %w", m.name, err)
	}
	sim.defined, err = inventory.Of(sim.world)
	return sim, err
}

// catchLimit is deferred by a set-up. A spawn past -limit panics, but is no bug
// in the model. Other panics go on.
func (m *model) catchLimit(err *error) {
	cause := recover()
	if full, ok := cause.(error); ok && errors.Is(full, shoal.ErrLimit) {
		*err = fmt.Errorf("setting up %s: %w", m.name, full)
	} else if cause != nil {
		panic(cause)
	}
}

func (m *model) start(given reflect.Value, o options) (_ *simulation, err error) {
	defer m.catchLimit(&err)
	values, err := m.derive(given)
	if err != nil {
		return nil, fmt.Errorf("setting up %s: %w", m.name, err)
	}
	if need := m.need(values); need != m.need(given) {
		if err := checkRoom(m.name+" with this input", float64(need.peak(0)), "use a smaller one"); err != nil {
			return nil, err
		}
	}
	sim, err := m.prepare(values, o)
	if err != nil {
		return nil, err
	}
	sim.unkept = m.checkKept(given, values)
	if err := sim.populate(); err != nil {
		return nil, fmt.Errorf("setting up %s: %w", m.name, err)
	}
	return sim, nil
}

func (s *simulation) advance(ctx context.Context, ticks int) error {
	start := time.Now()
	err := s.schedule.Run(ctx, ticks)
	s.elapsed += time.Since(start)
	s.stopped = s.schedule.Stopped()
	return err
}

// hasRun reports whether this process has completed a tick.
func (s *simulation) hasRun() bool { return s.world.Tick() > s.first }

func (s *simulation) result(withStats bool) (result, error) {
	digest, err := s.world.Digest()
	if err != nil {
		return result{}, err
	}
	r := result{
		Model: s.name, Seed: s.seed, Ticks: s.world.Tick(), Resumed: s.first, Workers: s.workers, Entities: s.world.Len(),
		Seconds: s.elapsed.Seconds(), Digest: fmt.Sprintf("%016x", digest), Metrics: map[string]metric{},
	}
	r.Lost = maps.Collect(s.world.Stats().Lost.ByPart())
	if s.hasRun() {
		r.Unused.NeverRan, r.Unused.NeverMatched = s.schedule.Unused()
	}
	for name, v := range s.measure() {
		r.Metrics[name] = metric(v)
	}
	if withStats {
		r.Stats = s.stats()
	}
	return r, nil
}
