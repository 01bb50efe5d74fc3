package shoal

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/links"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/shard"
)

// This file is all that the tests know of a world's private state. Only
// internal/tests/probe calls it, so the linker leaves it out of programs.

// The probe links to these by name, where no compiler checks their types.
// Change both places together.
var _ = struct {
	checkInvariants func(*World) error
	storeOf         func(*World) *store.Store
	intComponent    func(*World, reflect.Type) Component[int]
}{(*World).checkInvariants, storeOf, intComponent}

func storeOf(w *World) *store.Store { return w.store }

// intComponent registers t, which must be laid out as an int.
func intComponent(w *World, t reflect.Type) Component[int] {
	return Component[int]{w, w.store.Component(t)}
}

func (w *World) checkInvariants() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.store.Check(); err != nil {
		return err
	}
	if w.census.limit > 0 && int(w.census.population.Load()) != w.Len()+w.deferred.reserved {
		return fmt.Errorf("%d entities count against the limit, of %d live and %d pending", w.census.population.Load(), w.Len(), w.deferred.reserved)
	}
	if w.deferred.locks == 0 && w.deferred.journal.used() {
		return fmt.Errorf("commands linger on an unlocked world")
	}
	if len(w.names.of) != len(w.names.holder) {
		return fmt.Errorf("%d named entities for %d names", len(w.names.of), len(w.names.holder))
	}
	for e, name := range w.names.of {
		if !w.Alive(e) || w.names.holder[name] != e || !w.store.ShardOf(e).Referenced(e) {
			return fmt.Errorf("the name %q of %v is out of step", name, e)
		}
	}
	if n := &w.observers.callbacks; !n.delivering && (len(n.queue) > 0 || n.owed.Load()) {
		return fmt.Errorf("%d calls of observers linger", len(n.queue))
	}
	for _, r := range w.relations.all {
		if err := w.checkLinks(r.state.Nodes); err != nil {
			return fmt.Errorf("%v: %w", r.part, err)
		}
	}
	return w.checkReferenced()
}

func (w *World) checkLinks(l links.Lists) error {
	if !l.Valid(func(e Entity) bool { return w.Alive(e) && w.store.ShardOf(e).Referenced(e) }) {
		return errors.New("the lists are out of step, or an entity in them is dead or not referenced")
	}
	return nil
}

// checkReferenced checks that no reference outlives its entity.
func (w *World) checkReferenced() error {
	for _, sh := range w.store.Shards() {
		for i := 0; sh.HasReferenced() && i < shard.Size; i++ {
			if index := uint32(sh.Number*shard.Size + i); sh.Referenced(entity.New(index, 1)) && !sh.Alive(sh.Last(index)) {
				return fmt.Errorf("the free slot %#x is referenced", index)
			}
		}
	}
	return nil
}
