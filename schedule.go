package shoal

import (
	"context"
	"fmt"
	"runtime"

	"github.com/shoal-ecs/shoal/internal/random"
	"github.com/shoal-ecs/shoal/internal/weaklist"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/scheduler"
)

// Schedule is a list of systems and barriers that runs on a world. One
// goroutine at a time may use it.
type Schedule struct {
	world      *World
	workers    int
	checking   bool
	names      map[string]bool
	phases     []*phase
	extendable bool            // the last phase takes more systems
	adding     *repeat         // nil outside a call of Repeat
	shared     map[*Part][]any // see sharedOf
	onEnd      []func(failed bool)
	systems    []*System // guarded by World.mu

	pool    *scheduler.Pool
	tasks   []*Task // by worker
	journal journal
	running atomic.Bool
	stopped atomic.Bool

	beforeApply func() // nil unless an entity is followed

	// The state of a Run, which its driver owns.
	ctx         context.Context
	ticks       int
	drive       func() error // s.runTicks, bound once so that Run does not allocate
	current     *phase
	stage       stage
	hasTurn     bool
	reservation reservation
}

// ScheduleOption is an option for [NewSchedule].
type ScheduleOption struct{ apply func(*Schedule) }

// Workers sets how many workers run the schedule. The default is GOMAXPROCS, which 0 also selects.
// The number never changes a result.
func Workers(n int) ScheduleOption {
	if n < 0 {
		panic(fmt.Sprintf("shoal: Workers(%d); give at least 1, or 0 for the default", n))
	}
	return ScheduleOption{func(s *Schedule) { s.workers = n }}
}

// NewSchedule returns an empty schedule for w.
func NewSchedule(w *World, options ...ScheduleOption) *Schedule {
	s := &Schedule{world: w, names: map[string]bool{}, shared: map[*Part][]any{}}
	for _, o := range options {
		o.apply(s)
	}
	if s.workers == 0 {
		s.workers = runtime.GOMAXPROCS(0)
	}
	s.pool, s.drive = scheduler.NewPool(s.workers), s.runTicks
	s.journal.grow(s.workers)
	w.schedules.all.Add(s)
	for _, r := range s.journal.recorders {
		s.tasks = append(s.tasks, &Task{recorder: r, world: w})
	}
	return s
}

// Add appends a system. It calls the set-up function once, before it returns. What setup declares
// becomes the system's query and access, and setup must give the system one body.
//
// The name must be unique in the schedule. It is part of the key of the system's random streams, so
// renaming a system changes its draws. Add panics, with advice, on a system that could race with
// itself.
func (s *Schedule) Add(name string, setup func(sys *System)) {
	s.mustRest("Add")
	if s.names[name] {
		panic(fmt.Sprintf("shoal: the schedule has a system %q already; give each its own name", name))
	}
	sys := &System{schedule: s, world: s.world, name: name, nameKey: random.Named(name), settingUp: true}
	setup(sys)
	sys.finishSetup()
	s.mustNotPileUp(sys)
	s.names[name] = true
	for _, f := range sys.onAccept {
		f()
	}
	s.onEnd = append(s.onEnd, sys.onEnd...)
	s.world.mu.Lock()
	s.systems = append(s.systems, sys)
	sys.state = s.world.schedules.stateOf(name)
	s.world.mu.Unlock()
	if !s.extendable || sys.exclusive {
		s.phases = append(s.phases, &phase{schedule: s, repeat: s.adding})
	}
	s.extendable = !sys.exclusive
	s.phases[len(s.phases)-1].add(sys)
}

// Barrier makes the commands of the systems added so far apply before the next
// system starts. Every tick ends with a barrier.
func (s *Schedule) Barrier() {
	s.mustRest("Barrier")
	s.extendable = false
}

// nextPhase returns the number of the phase that the next system joins.
func (s *Schedule) nextPhase() int {
	if s.extendable {
		return len(s.phases) - 1
	}
	return len(s.phases)
}

func (s *Schedule) mustRest(call string) {
	if s.running.Load() {
		panic("shoal: " + call + " on a schedule that is running; let Run return first")
	}
}

// systemState is what a world remembers of a system, by name, because it
// decides later results. During a tick it belongs to that system.
type systemState struct {
	// Lane is how many handles to set aside for its spawns; see lane.go.
	Lane int64
	// Ran is the clock when it last ran, if it looks at marks.
	Ran uint64
}

// schedules is what a world knows of the schedules made for it. It is guarded by World.mu.
type schedules struct {
	all     weaklist.List[Schedule]
	systems map[string]*systemState
}

func (all *schedules) stateOf(name string) *systemState {
	if all.systems == nil {
		all.systems = map[string]*systemState{}
	}
	if all.systems[name] == nil {
		all.systems[name] = new(systemState)
	}
	return all.systems[name]
}
