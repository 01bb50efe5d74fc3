package shoal

import (
	"errors"
	"math/bits"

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
	epoch  uint64 // the world's, when the shares were cut
	shares []share
	marks  bool   // its rows are filtered by marks, or get them
	since  uint64 // the clock when it last ran
	ranks  allotment
	turns  []turn // see OneAtATime

	everRan, everHadRows bool // in any tick so far; see Schedule.Idle
}

// A share is what one task gets: some rows of one piece of the selection, or
// several whole pieces, or some indices.
type share struct {
	piece, from int // where it starts
	rows        int
	before      int // rows in the system's earlier shares
}

// A span is what one call of a body gets: some rows of a piece or, without one, some indices.
type span struct {
	piece    *store.Piece
	from, to int
}

// start is the Start of the system's job.
func (sys *System) start() (tasks, size int) {
	if sys.levels == nil { // or else its jobs have decided
		sys.decide()
	}
	if sys.ran {
		tasks, size = sys.divide()
		sys.everRan, sys.everHadRows = true, sys.everHadRows || size > 0
	}
	for _, f := range sys.onTurn {
		f(sys.ran)
	}
	return tasks, size
}

// decide reports whether the system runs this time.
func (sys *System) decide() bool {
	sys.numberQueries()
	sys.ran = sys.due()
	return sys.ran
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
		sys.cutShares()
		tasks = len(sys.shares)
	default:
		tasks = 1
		sys.matching()
	}
	sys.tasks = tasks
	sys.ranks.start(tasks)
	sys.startMarks()
	return tasks, sys.rows
}

func (sys *System) hasEntities() bool {
	return sys.kind == kindEach || sys.shuffled || sys.kind == kindOnce && (len(sys.columns) > 0 || sys.filtered)
}

// matching cuts the shares of a system that has entities, and returns how many those are.
func (sys *System) matching() int {
	if !sys.hasEntities() {
		return 0
	}
	sys.cutShares()
	return sys.rows
}

// stepFor returns the chunk size for so many rows. It must depend on nothing
// else: not on the number of workers, and not on timing.
func (sys *System) stepFor(rows int) int {
	if sys.chunkSize > 0 {
		return sys.chunkSize
	}
	return min(max(1<<bits.Len(uint(rows/8)), 128), 4096)
}

func (sys *System) cutShares() {
	if sys.epoch == sys.world.epoch {
		return
	}
	sys.epoch = sys.world.epoch
	if !sys.selection.refresh(sys.world.store, sys.columns) {
		return
	}
	pieces := sys.selection.Pieces
	sys.rows, sys.step, sys.shares = sys.selection.Rows, sys.stepFor(sys.selection.Rows), sys.shares[:0]
	if sys.levels != nil {
		sys.levels.current = false // see cutLevels
		return
	}
	// A task costs more than a call of the body, and has its own value in each
	// reduction. But a few small tables may each be much work, so those stay apart.
	const fewestPacked = 256
	before, open := 0, false
	for i, p := range pieces {
		n := len(p.Entities)
		if last := len(sys.shares) - 1; open && sys.shares[last].rows+n <= sys.step {
			sys.shares[last].rows += n
		} else {
			for from := 0; from < n; from += min(sys.step, n-from) {
				sys.shares = append(sys.shares, share{i, from, min(sys.step, n-from), before + from})
			}
			open = len(pieces) > fewestPacked
		}
		before += n
	}
}

// share returns what one task covers.
func (sys *System) share(task int) share {
	switch sys.kind {
	case kindEach:
		return sys.shares[task]
	case kindRange:
		from := task * sys.step
		return share{from: from, rows: min(sys.step, sys.rows-from), before: from}
	default:
		return share{rows: sys.rows}
	}
}

// runTask is the Run of the system's job.
func (sys *System) runTask(w *scheduler.Worker, task int) (err error) {
	t := sys.schedule.tasks[w.Index()]
	t.sys, t.worker, t.number, t.order = sys, w, task, w.Order()
	defer t.end()
	s := sys.share(task)
	if sys.kind != kindEach || sys.levels != nil {
		t.span = span{from: s.from, to: s.from + s.rows}
		return sys.call(t)
	}
	t.eachChunk(s, func(*Task) bool {
		for _, warmUp := range sys.onChunk {
			warmUp(t.Entities())
		}
		err = sys.call(t)
		return err == nil
	})
	return err
}

// eachChunk sets the task to each chunk of a share, or to each run in one that
// passes the terms on links and marks, and calls visit until that returns false.
func (t *Task) eachChunk(s share, visit func(*Task) bool) bool {
	sys := t.sys
	for _, p := range sys.selection.Pieces[s.piece:] {
		t.span, t.seen = span{p, s.from, min(s.from+s.rows, len(p.Entities))}, 0
		s.rows, s.from = s.rows-(t.to-t.from), 0
		if !t.narrow(visit) {
			return false
		}
		if s.rows == 0 {
			break
		}
		if sys.kind == kindEach {
			t.chunk++
		}
	}
	return true
}

func (sys *System) call(t *Task) error { return t.returned(sys.body(t)) }

// returned ends a call of the body, and returns its failure.
func (t *Task) returned(err error) error {
	if err == nil && t.err == nil && !t.padded {
		return nil
	}
	return t.judge(err)
}

func (t *Task) judge(err error) error {
	switch t.wipePads(); {
	case t.err != nil:
		return t.err
	case errors.Is(err, ErrStop):
		t.sys.schedule.stopped.Store(true)
		return nil
	}
	return err
}
