package shoal

import (
	"fmt"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/links"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/scheduler"
)

// EachLevel gives the system a body like that of [System.Each], which visits parents
// before their children: first the entities without a target in the relation, then
// their sources, and so on. The entities of one level are visited in parallel.
//
// The parents slice has a pointer for each of the task's entities, to its target's value of the
// written component. That value is final by then. The pointer is nil for a root, and where the
// target lacks the component. Do not write through it, or keep it past the call.
//
// Each call of the body gets consecutive rows of one level, which is often a single entity. If a
// matching entity has a cycle among its ancestors, the system fails before any call, with an error
// naming an entity of the cycle.
func EachLevel[R, T any](sys *System, childOf Relation[R], written Writer[T], body func(t *Task, parents []*T) error) {
	childOf.Read(sys)
	if written.sys != sys {
		sys.refuse("gives EachLevel a Writer that is not its own; ask for one with Write in the same set-up")
	}
	if sys.schedule.checking {
		body = guardParents(written.typ, body)
	}
	sys.setBody(kindEach, func(t *Task) error { return descend(t, body) })
	sys.levels = &levels{relation: childOf.relation, typ: written.typ}
}

// levels is the order of an [EachLevel] system. It is written by the jobs before
// the body, and then read by the tasks.
type levels struct {
	relation relation
	typ      *store.Type
	levelOrder
}

// levelOrder is what Shrink may drop. The system's shares are cut from its groups.
type levelOrder struct {
	links.Levels
	current   bool  // it is of the selection's rows
	applied   int64 // the world's count then, which any change of a link raises
	stageEnds []int // for each task, the first that must wait for it
}

// levelJobs returns the jobs that come just before the body. They decide the system's
// conditions in its place, and so have its access, to sort nothing if it does not run.
func (sys *System) levelJobs() []scheduler.Job {
	l, w := sys.levels, sys.world
	return []scheduler.Job{{
		Reads: sys.reads, Writes: sys.writes,
		Start: func() (tasks, size int) {
			if !sys.decide() {
				return 0, 0
			}
			sys.cutShares()
			if l.current = l.current && l.applied == w.counts.applied; l.current {
				return 0, 0
			}
			return l.Begin(w.store, l.relation.state.Nodes, w.counts.applied, sys.selection.Pieces, l.typ, sys.schedule.workers)
		},
		Run: func(worker *scheduler.Worker, block int) error {
			l.Sort(worker.Index(), block)
			return nil
		},
	}, {
		Writes: sys.writes,
		Start: func() (tasks, size int) {
			if !sys.ran || l.current {
				return 0, 0
			}
			return 1, 1
		},
		Run: func(*scheduler.Worker, int) error {
			if e, ok := l.Finish(); !ok {
				return fmt.Errorf("%v is its own ancestor in the %v; a hierarchy needs a root, so remove a link of that cycle", e, l.relation.part)
			}
			sys.cutLevels()
			l.current, l.applied = true, w.counts.applied
			return nil
		},
	}}
}

// cutLevels cuts the groups into shares. The tasks of a level are a stage. Levels
// that fit into one task together share it, or a chain would have a stage for each link.
func (sys *System) cutLevels() {
	l := sys.levels
	sys.shares, l.stageEnds = sys.shares[:0], l.stageEnds[:0]
	before, alone := 0, false // whether the last task is a stage by itself
	for first, end := 0, 0; first < len(l.Groups); first = end {
		rows := 0
		for ; end < len(l.Groups) && l.Groups[end].Depth == l.Groups[first].Depth; end++ {
			rows += len(l.Groups[end].Rows)
		}
		if last := len(sys.shares) - 1; alone && sys.shares[last].rows+rows <= sys.step {
			sys.shares[last].rows, before = sys.shares[last].rows+rows, before+rows
			continue
		}
		alone = rows <= sys.step
		for group, from := first, 0; rows > 0; {
			for from >= len(l.Groups[group].Rows) {
				group, from = group+1, from-len(l.Groups[group].Rows)
			}
			n := min(rows, sys.step)
			sys.shares = append(sys.shares, share{group, from, n, before})
			from, rows, before = from+n, rows-n, before+n
		}
		for len(l.stageEnds) < len(sys.shares) {
			l.stageEnds = append(l.stageEnds, len(sys.shares))
		}
	}
}

func (l *levels) stageEnd(task int) int { return l.stageEnds[task] }

// descend calls body for each run of rows in the task's share.
func descend[T any](t *Task, body func(*Task, []*T) error) (err error) {
	sys := t.sys
	s := sys.shares[t.number]
	for groups := sys.levels.Groups[s.piece:]; s.rows > 0; groups = groups[1:] {
		g := &groups[0]
		rows := g.Rows[s.from:min(s.from+s.rows, len(g.Rows))]
		parents := store.Refs[T](g.Parents[s.from:])
		t.piece, s.from, s.rows = g.Piece, 0, s.rows-len(rows)
		for i, end := 0, 1; i < len(rows); i, end = end, end+1 {
			for end < len(rows) && rows[end] == rows[end-1]+1 {
				end++
			}
			first, above := int(rows[i]), parents[i:end:end]
			t.from, t.to, t.seen = first, first+len(above), 0
			if sys.marks || len(sys.selection.links) > 0 {
				t.narrow(func(*Task) bool {
					err = t.returned(body(t, above[t.from-first:t.to-first:t.to-first]))
					return err == nil
				})
			} else {
				err = t.returned(body(t, above))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// guardParents returns body as it runs under Check.
func guardParents[T any](typ *store.Type, body func(*Task, []*T) error) func(*Task, []*T) error {
	c := codec.Compile(typ.Go)
	fingerprint := func(parents []*T) (sum uint64) {
		for _, p := range parents {
			if p != nil {
				sum += c.Fingerprint(store.ValueOf(p).Pointer(), 1)
			}
		}
		return sum
	}
	return func(t *Task, parents []*T) error {
		before := fingerprint(parents)
		err := body(t, parents)
		if fingerprint(parents) != before {
			return fmt.Errorf("check: it wrote to the %v of a parent, which its siblings read; send a message, or use Component.Set", typ.Go)
		}
		return err
	}
}
