package shoal

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// The functions in this file need worlds that are left alone.

// A restorer is what a world keeps so that Restore need not allocate. It is guarded by
// World.mu. As a job it has a task for each copy of a part, and then one for each shard.
type restorer struct {
	reuse    bool // see ReuseSlices; immutable
	reusing  bool // in this call
	entities store.Restorer
	copies   []partCopy
}

// A partCopy is one part of the other world.
type partCopy struct {
	to, from *Part
	draft    reflect.Value // a state of its own, if that was needed to find out whether it fails
}

// storable returns an error for the first value that no snapshot could hold.
func (w *World) storable() error {
	for _, t := range w.store.Types() {
		if err := t.Codec().Storable(); err != nil && w.store.HasValues(t) {
			return err
		}
	}
	for _, p := range w.parts.all {
		if err := p.codec().Storable(); err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
	}
	return nil
}

// restore does all that can fail before it changes anything. It keeps
// every address that a handle or a system may have.
func (w *World) restore(from *World) error {
	r := &w.restorer
	defer r.end()
	if err := w.prepareRestore(from); err != nil {
		return err
	}
	w.resume(from.seed, from.Tick(), from.census.limit)
	w.adoptTypeNames(from)
	for _, state := range w.schedules.systems {
		*state = systemState{}
	}
	for name, state := range from.schedules.systems {
		*w.schedules.stateOf(name) = *state
	}
	if !maps.Equal(w.names.of, from.names.of) {
		clear(w.names.of)
		clear(w.names.holder)
		for e, name := range from.names.of {
			w.names.add(e, name)
		}
	}
	for _, p := range w.parts.all {
		if from.parts.byID[p.partID] == nil {
			p.codec().Move(p.state.UnsafePointer(), p.definition.NewState().UnsafePointer())
		}
	}
	known := len(w.parts.all)
	for i := range r.copies {
		if c := &r.copies[i]; c.to == nil {
			c.to = w.parts.add(w, c.from.partKind, reflect.New(c.from.state.Type().Elem()))
		}
	}
	w.inheritReaders(from)
	// An observer's value, in a call that is under way or still owed, may hold slices.
	calls := &w.observers.callbacks
	r.reusing = r.reuse && !calls.delivering && len(calls.queue) == 0
	shards := r.entities.Begin(r.reusing)
	w.team.Each(r, len(r.copies)+shards, shards > 1)
	w.census.population.Store(int64(w.Len()))
	if len(w.parts.all) > known {
		w.findRelations()
	}
	return nil
}

// adoptTypeNames names the types that are new to w as the other world does, so that
// a world which only keeps frames has that one's checksum and snapshot.
func (w *World) adoptTypeNames(from *World) {
	for t, name := range from.typeNames {
		if _, named := w.typeNames[t]; named || w.store.Registered(t) != nil ||
			slices.ContainsFunc(w.parts.all, func(p *Part) bool { return p.typ == t }) || w.typeNames.gives(name) {
			continue
		}
		if w.typeNames == nil {
			w.typeNames = typeNames{}
		}
		w.typeNames[t] = name
	}
}

func (w *World) prepareRestore(from *World) error {
	r := &w.restorer
	if err := from.storable(); err != nil {
		return err
	}
	if err := r.entities.Prepare(w.store, from.store, &w.team); err != nil {
		return err
	}
	if err := w.hasRoom(int64(from.Len()), from.census.limit); err != nil {
		return err
	}
	for _, p := range from.parts.all {
		c := partCopy{to: w.parts.byID[p.partID], from: p}
		// A state suits the settings that it was made with.
		suits := c.to == nil || c.to.definition == p.definition || reflect.DeepEqual(c.to.definition, p.definition)
		if !suits || !p.codec().Sure() {
			c.draft = reflect.New(p.state.Type().Elem())
			if err := p.codec().Copy(c.draft.UnsafePointer(), p.state.UnsafePointer(), 1); err != nil {
				return fmt.Errorf("%v: %w", p, err)
			}
		}
		if !suits {
			if err := c.to.accepts(c.draft, from.Alive); err != nil {
				return err
			}
		}
		r.copies = append(r.copies, c)
	}
	return nil
}

func (r *restorer) Do(_, task int) {
	if task >= len(r.copies) {
		r.entities.Shard(task - len(r.copies))
		return
	}
	c := &r.copies[task]
	p := c.to
	// Any other part may have lent a slice to a system's buffer, or know one by its address.
	if p.arena.Rewind(); !r.reusing || p.keeping != usersOwn {
		p.arena.Release()
		defer p.arena.Release()
	}
	if c.draft.IsValid() {
		p.codec().Move(p.state.UnsafePointer(), c.draft.UnsafePointer())
	} else {
		p.codec().Replace(p.state.UnsafePointer(), c.from.state.UnsafePointer(), &p.arena)
	}
}

// end lets go of the other world.
func (r *restorer) end() {
	r.entities.End()
	clear(r.copies)
	r.copies = r.copies[:0]
}
