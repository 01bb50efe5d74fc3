package shoal

import (
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// A batch has the outcome of its single changes, made in order. On an idle
// world it moves whole columns, where nothing needs to hear of each entity.

// SpawnAll spawns an entity for each value. Unless handles is nil, it must be as long as values,
// and receives the new entities.
func (p Component[T]) SpawnAll(c Commands, values []T, handles []Entity) {
	spawnAll(p.world, c, p.typ.Kind, values, handles)
}

// SpawnAll spawns an entity for each value. Unless handles is nil, it must be as long as values,
// and receives the new entities.
func (b Bundle[T]) SpawnAll(c Commands, values []T, handles []Entity) {
	spawnAll(b.world, c, b.kind, values, handles)
}

// SetAll adds or replaces the component on each entity that matches q now.
func (p Component[T]) SetAll(c Commands, q *Query, v T) { setAll(p.world, c, p.typ.Kind, q, v) }

// SetAll adds or replaces the bundle's components on each entity that matches q now.
func (b Bundle[T]) SetAll(c Commands, q *Query, v T) { setAll(b.world, c, b.kind, q, v) }

// RemoveAll removes the component from each entity that matches q now and has it.
func (p Component[T]) RemoveAll(c Commands, q *Query) { p.world.removeAll(c, p.typ.Kind, q) }

// RemoveAll removes the bundle's components from each entity that matches q now and has any of
// them.
func (b Bundle[T]) RemoveAll(c Commands, q *Query) { b.world.removeAll(c, b.kind, q) }

// DespawnAll despawns each entity that matches q now.
func (q *Query) DespawnAll(c Commands) {
	q.changeAll(c, command{action: newAction(opDespawn, 0)}, nil)
}

func setAll[T any](w *World, c Commands, kind *store.Kind, q *Query, v T) {
	w.mustOwn(q.world, "Query")
	q.changeAll(c, command{value: store.ValueOf(&v), action: newAction(opSet, kind.ID)}, nil)
}

func (w *World) removeAll(c Commands, kind *store.Kind, q *Query) {
	w.mustOwn(q.world, "Query")
	q.changeAll(c, command{action: newAction(opRemove, kind.ID)}, kind.Types)
}

// changeAll makes one change to each matching entity that has one of the types, if any are given.
func (q *Query) changeAll(c Commands, change command, anyOf []*store.Type) {
	w := q.world
	wanted := func(t *store.Table) bool {
		return anyOf == nil || slices.ContainsFunc(anyOf, t.Archetype.Has)
	}
	record := func(r *recorder) {
		for _, p := range q.pieces() {
			if wanted(p.Table) {
				for _, change.entity = range p.Entities {
					if q.selection.linksHold(change.entity) {
						r.record(change)
					}
				}
			}
		}
	}
	if t, ok := c.(*Task); ok {
		t.mustServe(w)
		record(t.recorder)
		return
	}
	w.mustBe(c)
	defer w.deliver()
	w.enter()
	defer w.mu.Unlock()
	if w.deferred.locks > 0 {
		record(w.deferred.journal.recorders[0])
		return
	}
	w.setMode(busy)
	defer w.restMode()
	defer w.conclude(&w.deferred.journal)
	if len(q.selection.links) > 0 { // so not whole tables
		pieces := slices.DeleteFunc(slices.Clone(q.pieces()), func(p *store.Piece) bool { return !wanted(p.Table) })
		for _, change.entity = range q.selection.appendLinked(nil, pieces) {
			w.commit(change)
		}
		return
	}
	// The pieces keep their lengths, so the rows that entities are about to move into do not count.
	for _, p := range q.pieces() {
		if wanted(p.Table) {
			w.changeTable(p.Table, len(p.Entities), change)
		}
	}
}

// changeTable makes one change to the entities that a table had when the batch
// began, which are its first rows. It needs a world that is left alone.
func (w *World) changeTable(t *store.Table, rows int, change command) {
	sh := t.Shard()
	sh.Lock()
	defer sh.Unlock()
	if len(w.observers.all) > 0 || change.action.op() == opDespawn && sh.HasReferenced() {
		r := w.deferred.journal.recorders[0]
		run := make([]command, rows)
		for i, e := range t.Entities[:rows] {
			r.calls++
			run[i] = command{e, change.value, change.action, r.calls}
		}
		w.census.dismiss(r.apply(w, sh, 0, run))
		return
	}
	switch change.action.op() {
	case opSet:
		sh.SetAll(t, change.action.kind(), change.value)
	case opRemove:
		sh.RemoveAll(t, change.action.kind())
	default:
		w.deaths.list(sh, t.Entities...)
		sh.DespawnAll(t)
		w.census.dismiss(rows)
	}
	sh.Changes += int64(rows)
}

func spawnAll[T any](w *World, c Commands, kind *store.Kind, values []T, handles []Entity) {
	if handles != nil && len(handles) != len(values) {
		panic(fmt.Sprintf("shoal: SpawnAll of %d values with %d handles; pass as many, or nil", len(values), len(handles)))
	}
	for done := 0; done < len(values); {
		var out []Entity
		if handles != nil {
			out = handles[done:]
		}
		n := 0
		if c == Commands(w) {
			n = w.spawnRun(kind, store.ValueOf(&values[done]), len(values)-done, out)
		}
		if n == 0 {
			if e := spawn(w, c, kind, &values[done]); out != nil {
				out[0] = e
			}
			n = 1
		}
		done += n
	}
}

// spawnRun spawns up to n entities in one shard if it can do so directly, and
// returns how many.
func (w *World) spawnRun(kind *store.Kind, values store.Value, n int, handles []Entity) int {
	if w.mode.now.Load() != direct {
		return 0
	}
	sh := w.store.LockWithRoom()
	if sh == nil {
		return 0
	}
	defer sh.Unlock()
	if n = min(n, sh.Free()); w.mode.now.Load() != direct || !w.census.admit(n) {
		return 0
	}
	copy(handles, sh.SpawnAll(kind, values, n))
	sh.Changes += int64(n)
	return n
}
