package shoal

import (
	"fmt"

	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/store"
)

// Commands is where a change goes: a [*World], or inside a system its [*Task]. A function that
// takes Commands therefore works both inside and outside a tick.
//
// An idle world applies a change at once. A locked world and a task defer it. A despawned entity
// then stays alive until the change applies. A spawned entity has its final handle at once, and
// later changes can refer to it. A change to an entity that is not alive does nothing.
type Commands interface {
	// Spawn makes an entity without components.
	Spawn() Entity
	// Despawn ends an entity's life.
	Despawn(e Entity)
	// SetName gives an entity a unique name, or with "" takes its name away.
	// It does nothing if another live entity has the name.
	SetName(e Entity, name string)
	// Copy makes an entity with the components and targets of another.
	Copy(e Entity) Entity

	sealed()
}

func (*World) sealed() {}
func (*Task) sealed()  {}

// Spawn makes an entity without components. Outside a tick it takes the lowest free slot.
func (w *World) Spawn() Entity { return spawn(w, w, nil, &struct{}{}) }

// Despawn ends e's life, if it is alive.
func (w *World) Despawn(e Entity) {
	if sh := w.lockToChange(e); sh != nil {
		done := !sh.Referenced(e) && !w.deaths.wanted.Load() && !w.store.Watching() && sh.Despawn(e)
		if done {
			w.census.dismiss(1)
		}
		sh.Unlock()
		if done {
			return
		}
	}
	w.submit(func(*recorder) command { return command{entity: e, action: newAction(opDespawn, 0)} })
}

// The three functions below choose between a task, the world's direct path and
// its slow path. They switch on the concrete type, because a call through the
// interface would move every value to the heap.

func spawn[T any](w *World, c Commands, kind *store.Kind, v *T) Entity {
	id := store.Bare
	if kind != nil {
		id = kind.ID
	}
	if t, ok := c.(*Task); ok {
		t.mustServe(w)
		e := t.reserve()
		t.record(command{entity: e, value: keep(t.recorder, kind, v), action: newAction(opSpawn, id)})
		return e
	}
	w.mustBe(c)
	if e, ok := w.spawnDirectly(id, store.ValueOf(v)); ok {
		return e
	}
	return w.submit(func(r *recorder) command {
		return command{value: keep(r, kind, v), action: newAction(opSpawn, id)}
	})
}

func set[T any](w *World, c Commands, kind *store.Kind, e Entity, v *T) {
	if t, ok := c.(*Task); ok {
		t.mustServe(w)
		t.record(command{entity: e, value: keep(t.recorder, kind, v), action: newAction(opSet, kind.ID)})
		return
	}
	w.mustBe(c)
	if sh := w.lockToChange(e); sh != nil {
		done := sh.Set(e, kind.ID, store.ValueOf(v))
		sh.Unlock()
		if done {
			return
		}
	}
	w.submit(func(r *recorder) command {
		return command{entity: e, value: keep(r, kind, v), action: newAction(opSet, kind.ID)}
	})
}

func (w *World) remove(c Commands, kind *store.Kind, e Entity) {
	if t, ok := c.(*Task); ok {
		t.mustServe(w)
		t.record(command{entity: e, action: newAction(opRemove, kind.ID)})
		return
	}
	w.mustBe(c)
	if sh := w.lockToChange(e); sh != nil {
		done := !w.store.Watching() && sh.Remove(e, kind.ID)
		sh.Unlock()
		if done {
			return
		}
	}
	w.submit(func(*recorder) command { return command{entity: e, action: newAction(opRemove, kind.ID)} })
}

// send makes a change that is too rare to have a direct path.
func (w *World) send(c Commands, change command) {
	if t, ok := c.(*Task); ok {
		t.mustServe(w)
		t.record(change)
		return
	}
	w.mustBe(c)
	w.submit(func(*recorder) command { return change })
}

// mustBe panics unless c is the world w.
func (w *World) mustBe(c Commands) {
	if other, _ := c.(*World); other != w || w == nil {
		panicNotWorld(w, c)
	}
}

func panicNotWorld(w *World, c Commands) {
	if _, ok := c.(*World); !ok {
		panic("shoal: Commands must be a *shoal.World or a *shoal.Task itself, not nil or a type that embeds one")
	}
	panicForeign(w == nil, "Commands")
}

// lockToChange returns e's shard, locked, if changes apply directly, or else nil.
func (w *World) lockToChange(e Entity) *store.Shard {
	return inline.Call(func() *store.Shard {
		sh := w.store.ShardOf(e)
		if sh == nil {
			return nil
		}
		sh.Lock()
		if w.mode.now.Load() != direct {
			sh.Unlock()
			return nil
		}
		return sh
	})
}

func (w *World) spawnDirectly(kind store.KindID, v store.Value) (e Entity, ok bool) {
	if w.mode.now.Load() != direct {
		return e, false
	}
	sh := w.store.LockWithRoom()
	if sh == nil {
		return e, false
	}
	if ok = w.mode.now.Load() == direct && w.census.admit(1); ok {
		e = sh.Next()
		sh.Spawn(e, kind, v)
	}
	sh.Unlock()
	return e, ok
}

// submit is the slow path of every change on the world: one that is deferred,
// reaches beyond its shard, needs a new shard, or does nothing. It returns the
// command's entity, which for a spawn it chooses.
func (w *World) submit(build func(*recorder) command) Entity {
	defer w.deliver()
	w.enter()
	defer w.mu.Unlock()
	if w.deferred.locks == 0 {
		defer w.conclude(&w.deferred.journal)
	}
	return w.commit(build(w.deferred.journal.recorders[0]))
}

// commit records a command on a locked world, and on an idle one applies it,
// which the caller must conclude. It needs w.mu.
func (w *World) commit(c command) Entity {
	r := w.deferred.journal.recorders[0]
	if w.deferred.locks > 0 {
		if c.action.spawns() {
			c.entity = w.reserve()
		}
		r.record(c)
		return c.entity
	}
	r.calls++
	c.call = r.calls
	sh := w.store.ShardOf(c.entity)
	switch {
	case c.action.spawns():
		sh = w.lockForSpawn()
		c.entity = sh.Next()
	case sh == nil:
		r.skip(w, 0, &c)
		return c.entity
	default:
		sh.Lock()
	}
	defer sh.Unlock()
	w.census.dismiss(r.apply(w, sh, 0, []command{c}))
	return c.entity
}

// lockForSpawn counts one more entity, and returns the shard for it, locked. It needs w.mu.
func (w *World) lockForSpawn() *store.Shard {
	for w.census.admit(1) {
		if sh := w.store.LockWithRoom(); sh != nil {
			return sh
		}
		w.census.dismiss(1)
		if !w.store.Extend() {
			break
		}
	}
	panic(fmt.Errorf("shoal: %w", w.census.limitError()))
}

// reserve returns the handle for a spawn under a lock. It needs w.mu.
func (w *World) reserve() Entity {
	if w.deferred.reserved == 0 {
		w.deferred.free.Freeze(w.store.Slots())
		w.deferred.cursor = w.deferred.free.At(0)
	}
	if w.census.admit(1) {
		if e, ok := w.deferred.cursor.Next(); ok {
			w.deferred.reserved++
			return e
		}
		w.census.dismiss(1)
	}
	panic(fmt.Errorf("shoal: %w", w.census.limitError()))
}
