package shoal

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/scheduler"
)

// System is a system being set up; see [Schedule.Add]. Its methods, and the
// functions that take one, are for that set-up function alone.
//
// A system has one body: [System.Each], [System.Range], [System.Once] or
// [System.Exclusive]. An error or panic in it ends the Run.
type System struct {
	schedule  *Schedule
	world     *World
	name      string
	settingUp bool

	// Fixed by the set-up.
	selection     selection
	reads, writes []int
	columns       []*store.Type // read or written by chunk
	written       []*store.Type
	lookups       []*store.Type
	seen          []*holding // read
	resources     []*holding // written
	filtered      bool
	chunkSize     int
	body          func(*Task) error
	kind          systemKind
	exclusive     bool
	count         func() int              // of a Range
	accepted      []func()                // called once the schedule has taken the system
	starts        []func()                // called before the first task
	warmUps       []func([]Entity) uint32 // called before each chunk, to fill the cache
	before, after []scheduler.Job         // the kit's work around the body
	phase         *phase
	job           int // the body's place in its phase
	state         *systemState
	retried       []*holding
	conditions    []func() bool
	buffers       map[*holding]any // see writerOf
	trims         []func()         // give the memory of buffers back
	nameKey       nameKey

	// Written when the system starts, and then read by its tasks.
	ran    bool
	tasks  int
	marks  bool   // its rows are filtered by marks, or get them
	since  uint64 // the clock when it last ran
	key    Rand
	epoch  uint64
	chunks []span
	bases  []store.Value // backs those of the chunks, so that tasks read them in sequence
	rows   int
	step   int // the chunk size in effect
	lane   systemLane
}

type systemKind uint8

const (
	kindEach systemKind = iota
	kindRange
	kindOnce
)

// A span is some rows of a table or, without one, some indices.
type span struct {
	table    *store.Table
	from, to int
	before   int           // rows in the system's earlier spans
	bases    []store.Value // of the table, for each of the system's columns
}

// Where narrows the system to the entities that match the terms, beside those
// that [Read] and [Write] bring. Asking whether a component is there is no
// access to it, so it makes no system wait.
func (sys *System) Where(terms ...Term) {
	sys.mustSetUp()
	sys.selection.add(sys.world, terms)
	sys.filtered = true
}

// ChunkSize sets the most entities or indices that one task gets. The default
// suits cheap bodies: 128 to 4,096, by how many there are. Choose fewer when
// each is costly. The size is part of the model: like a system's name, it can
// change handles and the rounding of sums.
func (sys *System) ChunkSize(n int) {
	sys.mustSetUp()
	if n < 1 {
		sys.refuse("has a chunk size of %d; give at least 1", n)
	}
	sys.chunkSize = n
}

// Each has body run for each chunk of the matching entities, in parallel.
func (sys *System) Each(body func(t *Task) error) { sys.setBody(kindEach, body) }

// Range has body run for each chunk of the indices from 0 up to count(), in
// parallel. The system calls count when it starts, so that may read what the
// system has declared.
func (sys *System) Range(count func() int, body func(t *Task, from, to int) error) {
	sys.setBody(kindRange, func(t *Task) error { return body(t, t.from, t.to) })
	sys.count = count
}

// Once has body run as one task per tick, beside the systems that it does not
// conflict with. It may write resources, and can loop over [Task.Chunks].
func (sys *System) Once(body func(t *Task) error) { sys.setBody(kindOnce, body) }

// Exclusive has body run alone, between two barriers. It may use the world as
// set-up code does, while other goroutines stay out.
func (sys *System) Exclusive(body func(w *World) error) {
	w := sys.world
	sys.setBody(kindOnce, func(*Task) error {
		return w.whileOpen(func() error { return body(w) })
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
		sys.refuse("has no body; call Each, Range, Once or Exclusive in its set-up")
	case sys.kind != kindOnce && len(sys.resources) > 0:
		sys.refuse("runs in parallel and writes the %v; write it from a Once or Exclusive system, "+
			"and gather values for it with a Reduction", sys.resources[0])
	case (sys.kind == kindRange || sys.exclusive) && (len(sys.columns) > 0 || sys.filtered):
		sys.refuse("has no chunks of entities for Read, Write or Where; use Each or Once, or else Lookup or a Query")
	}
	for _, t := range sys.written {
		if slices.Contains(sys.lookups, t) {
			sys.refuse("writes %v and looks it up on other entities; split it in two, "+
				"or defer the write with Component.Set", t.Go)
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

// start is the Start of the system's job.
func (sys *System) start() (tasks, size int) {
	if sys.ran = sys.due(); !sys.ran {
		return 0, 0
	}
	sys.key = sys.world.streamKey(sys.nameKey)
	switch sys.kind {
	case kindRange:
		sys.rows = max(sys.count(), 0)
		sys.step = sys.stepFor(sys.rows)
		if sys.rows > 0 {
			tasks = (sys.rows-1)/sys.step + 1
		}
	case kindEach:
		sys.cutChunks()
		tasks = len(sys.chunks)
	default:
		tasks = 1
		if len(sys.columns) > 0 || sys.filtered {
			sys.cutChunks()
		}
	}
	sys.tasks = tasks
	sys.lane.start(tasks)
	sys.startMarks()
	for _, start := range sys.starts {
		start()
	}
	return tasks, sys.rows
}

// stepFor returns the chunk size for so many rows. It must depend on nothing
// else: not on the number of workers, and not on timing.
func (sys *System) stepFor(rows int) int {
	if sys.chunkSize > 0 {
		return sys.chunkSize
	}
	return min(max(1<<bits.Len(uint(rows/8)), 128), 4096)
}

func (sys *System) cutChunks() {
	if sys.epoch == sys.world.epoch {
		return
	}
	sys.epoch = sys.world.epoch
	tables := sys.selection.refresh(sys.world.store)
	rows := 0
	for _, t := range tables {
		rows += len(t.Entities)
	}
	sys.rows, sys.step, sys.chunks = rows, sys.stepFor(rows), sys.chunks[:0]
	rows, sys.bases = 0, slices.Grow(sys.bases[:0], len(tables)*len(sys.columns))
	for _, t := range tables {
		first := len(sys.bases)
		for _, typ := range sys.columns {
			sys.bases = append(sys.bases, t.Column(typ))
		}
		for from := 0; from < len(t.Entities); {
			n := min(sys.step, len(t.Entities)-from)
			sys.chunks = append(sys.chunks, span{t, from, from + n, rows, sys.bases[first:]})
			from, rows = from+n, rows+n
		}
	}
}

// span returns what one task covers.
func (sys *System) span(task int) span {
	switch sys.kind {
	case kindEach:
		return sys.chunks[task]
	case kindRange:
		from := task * sys.step
		return span{from: from, to: from + min(sys.step, sys.rows-from), before: from}
	default:
		return span{to: sys.rows}
	}
}

// runTask is the Run of the system's job.
func (sys *System) runTask(w *scheduler.Worker, task int) error {
	t := sys.schedule.tasks[w.Index()]
	t.sys, t.worker, t.number, t.order = sys, w, task, w.Order()
	defer t.end()
	if sys.kind != kindEach {
		t.span = sys.span(task)
	} else {
		t.span = sys.chunks[task]
		for _, warmUp := range sys.warmUps {
			warmUp(t.Entities())
		}
	}
	if sys.marks && sys.kind == kindEach {
		var err error
		t.eachRun(func() bool {
			err = sys.call(t)
			return err == nil
		})
		return err
	}
	return sys.call(t)
}

func (sys *System) call(t *Task) error {
	err := sys.body(t)
	switch {
	case t.err != nil:
		return t.err
	case err != nil && errors.Is(err, ErrStop):
		sys.schedule.stopped.Store(true)
		return nil
	}
	return err
}
