package shoal

import (
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal/internal/random"
)

// System is a system being set up; see [Schedule.Add]. Its methods, and the functions that take
// one, may be called only in the system's set-up function.
//
// A system has one body: [System.Each], [System.Range], [System.Once],
// [System.OneAtATime], [System.Exclusive] or [EachLevel]; [Grid.Update] is a Range.
// An error or panic in it ends the Run.
type System struct {
	schedule  *Schedule
	world     *World
	name      string
	nameKey   random.Stream
	settingUp bool

	// Fixed by the set-up.
	access
	hooks
	selection  selection
	filtered   bool // Where was called
	conditions []func() bool
	chunkSize  int
	body       func(*Task) error
	kind       systemKind
	exclusive  bool
	shuffled   bool                   // its one task visits the entities one at a time
	levels     *levels                // nil unless it visits them a level at a time
	count      func() int             // of a Range
	expected   func(entities int) int // see Spawns

	// Fixed when the schedule takes it.
	phase *phase
	place int // among the phase's systems
	job   int // the body's place among its jobs
	state *systemState

	systemRun
}

type systemKind uint8

const (
	kindEach systemKind = iota
	kindRange
	kindOnce
)

// Where narrows the system to the entities that match the terms, in addition to the components that
// [Read] and [Write] require. Testing whether an entity has a component does not count as access,
// so it makes no system wait.
func (sys *System) Where(terms ...Term) {
	sys.mustSetUp()
	sys.selection.add(sys.world, terms)
	sys.filtered = true
}

// ChunkSize sets the most entities or indices that one task gets. The default suits cheap bodies:
// it grows from 128 to 4,096 with the number of entities or indices. Choose a smaller size when
// each one is costly. The size is part of the model: like a system's name, it can change handles
// and the rounding of sums.
func (sys *System) ChunkSize(n int) {
	sys.mustSetUp()
	if n < 1 {
		sys.refuse("has a chunk size of %d; give at least 1", n)
	}
	sys.chunkSize = n
}

// Each gives the system a body that is called for each chunk of the matching entities, in parallel.
func (sys *System) Each(body func(t *Task) error) { sys.setBody(kindEach, body) }

// Range gives the system a body that is called for each chunk of the indices from 0 up to count(),
// in parallel. The system calls count when it starts, so count may read what the system has
// declared.
func (sys *System) Range(count func() int, body func(t *Task, from, to int) error) {
	sys.setBody(kindRange, func(t *Task) error { return body(t, t.from, t.to) })
	sys.count = count
}

// Once gives the system a body that runs as one task per tick, in parallel with the systems that it
// does not conflict with. The body may write resources, and can loop over [Task.Chunks].
func (sys *System) Once(body func(t *Task) error) { sys.setBody(kindOnce, body) }

// Exclusive gives the system a body that runs alone, between two barriers. The body may use the
// world directly, as code outside a tick does. Other goroutines must still stay out.
func (sys *System) Exclusive(body func(w *World) error) {
	w := sys.world
	sys.setBody(kindOnce, func(*Task) error {
		return w.whileAllowed(func() error { return body(w) })
	})
	sys.exclusive = true
}

func (sys *System) setBody(kind systemKind, body func(*Task) error) {
	sys.mustSetUp()
	if sys.body != nil {
		sys.refuse("has two bodies; add a second system for the second")
	}
	sys.kind, sys.body = kind, body
}

func (sys *System) mustSetUp() {
	if !sys.settingUp {
		sys.refuse("is past its set-up; ask for everything in the function given to Add, outside the body")
	}
}

func (sys *System) refuse(format string, args ...any) {
	panic(fmt.Sprintf("shoal: system %q %s", sys.name, fmt.Sprintf(format, args...)))
}

func (sys *System) finishSetup() {
	sys.settingUp = false
	switch {
	case sys.body == nil:
		sys.refuse("has no body; call Each, Range, Once, OneAtATime or Exclusive in its set-up")
	case sys.kind != kindOnce && len(sys.resources) > 0:
		sys.refuse("runs in parallel and writes the %v; write it from a Once, OneAtATime or Exclusive system, "+
			"and gather values for it with a Reduction", sys.resources[0])
	case (sys.kind == kindRange || sys.exclusive) && (len(sys.columns) > 0 || sys.filtered):
		sys.refuse("has no chunks of entities for Read, Write or Where; use Each or Once, or else Lookup or a Query")
	case sys.exclusive && len(sys.queries) > 0:
		sys.refuse("is exclusive, so a query's entities can change under its reader; use the Query itself")
	case sys.shuffled:
		sys.mustSeeOwnWrites()
	}
	for _, t := range sys.written {
		if sys.kind != kindOnce && slices.Contains(sys.lookups, t) {
			sys.refuse("writes %v and looks it up on other entities; split it in two, "+
				"or defer the write with Component.Set, or use Once or OneAtATime", t.Go)
		}
	}
	f := &sys.selection.filter
	for _, t := range f.recent {
		for _, typ := range t.types {
			sys.reads = append(sys.reads, componentKey(typ))
		}
	}
	for _, t := range sys.columns {
		if !slices.Contains(f.optional, t) {
			f.with = append(f.with, t)
		}
	}
}
