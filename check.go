package shoal

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/scheduler"
)

// Check has the schedule look for mistakes that the compiler cannot see. A
// write to what a system may only read, at any depth, ends the Run with an error
// that names the system and the type; so does the use of a [Task] after its call.
//
// Results stay the same, but systems take turns and what they read is hashed
// before and after, so it is for tests. Without the option none of this runs.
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
	sys.starts = append(sys.starts, func() {
		watches = sys.watches()
		for i := range watches {
			watches[i].before = watches[i].fingerprint()
		}
	})
	sys.after = slices.Insert(sys.after, 0, sys.ifRan(scheduler.Job{
		Start: func() (tasks, size int) { return len(watches), sys.rows },
		Run: func(_ *scheduler.Worker, i int) error {
			if w := watches[i]; w.fingerprint() != w.before {
				return fmt.Errorf("check: it wrote to %s", w.complaint)
			}
			return nil
		},
	}))
}

func (sys *System) watches() []watch {
	w := sys.world
	var watches []watch
	add := func(fingerprint func() uint64, format string, subject fmt.Stringer) {
		watches = append(watches, watch{complaint: fmt.Sprintf(format, subject), fingerprint: fingerprint})
	}
	if sys.selection.tables != nil {
		t := reflect.TypeFor[Entity]()
		add(columnPrint(t, sys.selection.tables, func(t *store.Table) store.Value { return store.ValueOf(&t.Entities[0]) }),
			"the slice of %v that Task.Entities gave it; copy the slice first", t)
	}
	for _, typ := range sys.columns {
		if !slices.Contains(sys.written, typ) {
			add(typePrint(typ, sys.selection.tables), "%v, which it declared with Read; use Write", typ.Go)
		}
	}
	for _, typ := range sys.lookups {
		all := selection{filter: filter{with: []*store.Type{typ}}}
		add(typePrint(typ, all.refresh(w.store)), "%v through a Lookup; send a message, or use Component.Set", typ.Go)
	}
	for _, h := range w.allHoldings() {
		// A resource is a bare pointer, so it is watched even if it was not declared.
		if (sys.hasSeen(h) || h.kind == resourceKind) && !slices.Contains(sys.resources, h) {
			c := h.codec()
			add(func() uint64 { return c.Fingerprint(h.state.UnsafePointer(), 1) },
				"the %v, for which it has no Write", h)
		}
	}
	return watches
}

func typePrint(typ *store.Type, tables []*store.Table) func() uint64 {
	return columnPrint(typ.Go, tables, func(t *store.Table) store.Value { return t.Column(typ) })
}

func columnPrint(element reflect.Type, tables []*store.Table, column func(*store.Table) store.Value) func() uint64 {
	c := codec.Compile(element)
	return func() (sum uint64) {
		for _, t := range tables {
			if len(t.Entities) > 0 && !column(t).Nil() {
				sum = codec.Mix(sum) + c.Fingerprint(column(t).Pointer(), len(t.Entities))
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
