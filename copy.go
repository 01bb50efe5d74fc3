package shoal

import "github.com/shoal-ecs/shoal/internal/store"

// Copy makes an entity with e's components and targets, but not its name or sources. Values are
// assigned, so any slice or map in them is shared with e. If e is not alive, it does nothing and
// returns the zero handle.
//
// A deferred copy gets the values that e has just before the barrier.
func (w *World) Copy(e Entity) (twin Entity) {
	w.copying(func(r *recorder) {
		if twin = w.copyValues(e); twin != (Entity{}) {
			w.copyLinks(e, func(l link) { w.commit(w.linkCommand(r, twin, l)) })
		}
	})
	return twin
}

// copying runs f, which commits several commands, as one change to the world.
func (w *World) copying(f func(*recorder)) {
	defer w.deliver()
	w.enter()
	defer w.mu.Unlock()
	if w.deferred.locks == 0 {
		defer w.conclude(&w.deferred.journal)
	}
	f(w.deferred.journal.recorders[0])
}

// copyValues is Copy without the targets. It needs w.mu.
func (w *World) copyValues(e Entity) Entity {
	r := w.deferred.journal.recorders[0]
	c := w.copyCommand(r, e, w.deferred.locks == 0)
	twin := w.commit(c)
	if !c.action.spawns() {
		return Entity{}
	}
	if w.deferred.locks > 0 {
		r.addCopy(w, e, c)
	}
	return twin
}

// Copy copies e at the next barrier, as [World.Copy] does, and returns the copy's handle.
func (t *Task) Copy(e Entity) Entity {
	twin := t.copyValues(e)
	t.world.copyLinks(e, func(l link) { t.record(t.world.linkCommand(t.recorder, twin, l)) })
	return twin
}

func (t *Task) copyValues(e Entity) Entity {
	w := t.system().world
	c := w.copyCommand(t.recorder, e, false)
	if !c.action.spawns() {
		t.record(c)
		return Entity{}
	}
	c.entity = t.reserve()
	t.record(c)
	t.addCopy(w, e, c)
	return c.entity
}

// A pendingCopy is a spawn's values that are still to be read from another entity.
type pendingCopy struct {
	source Entity
	kind   *store.Kind
	values store.Value
}

// copyCommand returns the spawn for a copy of e, or a command that is skipped.
// If the world is idle the values are read now. Otherwise e's components cannot
// change, but systems may be writing their values, so fillCopies reads those.
func (w *World) copyCommand(r *recorder, e Entity, idle bool) command {
	if sh := w.store.ShardOf(e); sh != nil {
		if idle {
			sh.Lock()
			defer sh.Unlock()
		}
		if t, _ := sh.Find(e); t != nil {
			kind := w.store.KindOf(t.Archetype)
			values := r.arena.Keep(kind)
			if idle {
				sh.Read(e, kind, values)
			}
			return command{value: values, action: newAction(opSpawn, kind.ID)}
		}
	}
	return command{entity: e, action: newAction(opMissedCopy, store.Bare)}
}

// addCopy comes once the spawn is recorded: one that the limit refuses must
// leave nothing to be read at a later barrier.
func (r *recorder) addCopy(w *World, source Entity, spawn command) {
	r.copies = append(r.copies, pendingCopy{source, w.store.Kind(spawn.action.kind()), spawn.value})
}

// fillCopies reads the values of a recorder's copies, before any shard is changed.
func (r *recorder) fillCopies(w *World) {
	for _, c := range r.copies {
		w.store.ShardOf(c.source).Read(c.source, c.kind, c.values)
	}
}

// copyLinks calls send for each of an entity's targets.
func (w *World) copyLinks(from Entity, send func(link)) {
	for _, rel := range w.relations.all {
		if target, ok := rel.state.Nodes.Target(from); ok {
			send(link{relation: rel, target: target})
		}
	}
}
