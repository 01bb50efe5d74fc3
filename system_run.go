package shoal

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/shoal-ecs/shoal/internal/random"

	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/scheduler"
)

// systemRun is a system's state in a tick. It is written when the system
// starts, and then read by its tasks.
type systemRun struct {
	ran    bool // its conditions held
	key    random.Stream
	tasks  int
	rows   int
	step   int    // the chunk size in effect
	epoch  uint64 // the world's, when the chunks were cut
	chunks []span
	bases  []store.Value // backs those of the chunks, so that tasks read them in sequence
	marks  bool          // its rows are filtered by marks, or get them
	since  uint64        // the clock when it last ran
	lane   systemLane
}

// A span is some rows of a table or, without one, some indices.
type span struct {
	table    *store.Table
	from, to int
	before   int           // rows in the system's earlier spans
	bases    []store.Value // of the table, for each of the system's columns
}

// start is the Start of the system's job.
func (sys *System) start() (tasks, size int) {
	if sys.ran = sys.due(); sys.ran {
		tasks, size = sys.divide()
	}
	for _, f := range sys.onTurn {
		f(sys.ran)
	}
	return tasks, size
}

// divide cuts the tick's work into tasks.
func (sys *System) divide() (tasks, size int) {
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
		for _, warmUp := range sys.onChunk {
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
