package shoal

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/hash"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/scheduler"
)

// Check makes the schedule look for mistakes that the compiler cannot see. A write, at any depth,
// to what a system may only read ends the Run with an error that names the system and the type.
// Using a [Task] after its call, reading through another system's reader, and entering an entity in
// a contest twice also end the Run. So does replacing what a system put into a part in the same
// tick before any system has read it, and a change that a system with [WriteSome] does not mark.
//
// Results stay the same, but systems run one at a time, and what each reads is hashed before and
// after it runs, so Check is meant for tests. Without the option none of this runs.
func Check() ScheduleOption {
	return ScheduleOption{func(s *Schedule) { s.checking = true }}
}

// keyTurn is written by every job under Check, so that a change has one suspect.
const keyTurn = -1

// A watch is something that a system must leave as it found it. It belongs to
// that system's jobs.
type watch struct {
	complaint   string
	fingerprint func() uint64
	before      uint64
}

// addChecks puts the watches round a system's body.
func (sys *System) addChecks() {
	var watches []watch
	var complaint error
	sys.onTurn = append(sys.onTurn, func(runs bool) {
		if watches, complaint = nil, sys.checkFills(runs); runs {
			watches = sys.watches()
		}
		for i := range watches {
			watches[i].before = watches[i].fingerprint()
		}
	})
	sys.after = slices.Insert(sys.after, 0, scheduler.Job{
		Start: func() (tasks, size int) { return len(watches) + 1, sys.rows },
		Run: func(_ *scheduler.Worker, i int) error {
			if i == len(watches) {
				return complaint
			}
			if w := watches[i]; w.fingerprint() != w.before {
				return fmt.Errorf("check: it wrote to %s", w.complaint)
			}
			return nil
		},
	})
	sys.schedule.onEnd = append(sys.schedule.onEnd, func(bool) {
		for _, u := range sys.uses {
			u.part.fills = fills{}
		}
	})
}

// fills is what Check knows of a part's filling in this tick. It belongs to the system whose turn it is.
type fills struct {
	any    bool
	unread *System // the last to fill it, unless it has been read since
	read   int     // how much of its contents had been read before that
}

// checkFills returns an error if the system is about to replace what nobody has read.
func (sys *System) checkFills(runs bool) (err error) {
	for _, u := range sys.uses {
		f := &u.part.fills
		if u.reads { // if not in the body, then perhaps in a condition
			f.unread = nil
		}
		switch {
		case u.size == nil || !runs:
			continue
		case u.replaces && f.unread != nil && u.size() > f.read:
			err = fmt.Errorf("check: it replaces what system %q put into the %v in this tick, which no system has read; "+
				"use a second one, or Add in place of Write where it has that", f.unread.name, u.part)
		case u.replaces || !f.any:
			f.read = 0
		case f.unread == nil:
			f.read = u.size()
		}
		f.any, f.unread = true, sys
	}
	return err
}

// lend bars every reader in the world for what sys has not declared, or with nil none.
func (s *Schedule) lend(sys *System) {
	w := s.world
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, other := range w.schedules.all.Live() {
		for _, owner := range other.systems {
			for _, l := range owner.leases {
				l.barred = sys != nil && owner != sys && !sys.mayShare(l.key)
			}
		}
	}
}

// mayShare reports whether the system could have had a reader of its own for a key.
func (sys *System) mayShare(key int) bool {
	return slices.Contains(sys.reads, key) && !slices.ContainsFunc(sys.written, func(t *store.Type) bool { return componentKey(t) == key })
}

func (sys *System) watches() []watch {
	w := sys.world
	var watches []watch
	add := func(fingerprint func() uint64, format string, subject fmt.Stringer) {
		watches = append(watches, watch{complaint: fmt.Sprintf(format, subject), fingerprint: fingerprint})
	}
	if sys.selection.Rows > 0 {
		t := reflect.TypeFor[Entity]()
		add(columnPrint(t, sys.selection.Pieces, func(t *store.Table) store.Value { return store.ValueOf(&t.Entities[0]) }),
			"the slice of %v that Task.Entities gave it; copy the slice first", t)
	}
	for _, typ := range sys.columns {
		if !slices.Contains(sys.written, typ) {
			add(typePrint(typ, sys.selection.Pieces), "%v, which it declared with Read; use Write", typ.Go)
		}
	}
	for _, typ := range sys.written {
		// What is written through a Lookup cannot be marked, but only touched at the barrier.
		if typ.Tracked() && !slices.Contains(sys.marksAll, typ) && !slices.Contains(sys.lookups, typ) {
			add(sys.countUnmarked(typ), "%v without marking it, so Changed misses that; call Writer.Mark, or use Write", typ.Go)
		}
	}
	for _, typ := range sys.lookups {
		if slices.Contains(sys.written, typ) {
			continue
		}
		all := selection{filter: filter{with: []*store.Type{typ}}}
		all.refresh(w.store, nil)
		add(typePrint(typ, all.Pieces), "%v through a Lookup; send a message, or use Component.Set", typ.Go)
	}
	for _, p := range w.allParts() {
		// The user has a bare pointer to a resource, so it is watched even if it was not declared.
		if (slices.Contains(sys.reads, p.key) || p.keeping == usersOwn) && !slices.Contains(sys.resources, p) {
			c := p.codec()
			add(func() uint64 { return c.Fingerprint(p.state.UnsafePointer(), 1) },
				"the %v, for which it has no Write", p)
		}
	}
	return watches
}

func typePrint(typ *store.Type, pieces []*store.Piece) func() uint64 {
	return columnPrint(typ.Go, pieces, func(t *store.Table) store.Value { return t.Column(typ) })
}

func columnPrint(element reflect.Type, pieces []*store.Piece, column func(*store.Table) store.Value) func() uint64 {
	c := codec.Compile(element)
	return func() (sum uint64) {
		for _, p := range pieces {
			if t := p.Table; !column(t).Nil() {
				sum = hash.Mix(sum) + c.Fingerprint(column(t).Pointer(), len(t.Entities))
			}
		}
		return sum
	}
}

// runCheckedTask is runTask with a Task that is never used again, so that one
// which was kept cannot pass for a live one.
func (sys *System) runCheckedTask(w *scheduler.Worker, task int) error {
	s := sys.schedule
	s.tasks[w.Index()] = &Task{recorder: s.journal.recorders[w.Index()], world: s.world, owner: sys}
	return sys.runTask(w, task)
}

// inTurn returns one of the system's jobs as it runs under Check.
func (sys *System) inTurn(job scheduler.Job) scheduler.Job {
	start := job.Start
	job.Writes = append(slices.Clip(job.Writes), keyTurn)
	job.Start = func() (tasks, size int) {
		if !sys.exclusive {
			sys.schedule.lend(sys)
			return start()
		}
		for _, p := range sys.world.allParts() {
			p.fills.unread = nil // it may read any
		}
		return start()
	}
	return job
}
