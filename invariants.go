package shoal

import (
	"fmt"
	"reflect"

	"github.com/shoal-ecs/shoal/entity"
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
	if w.limit > 0 && int(w.population.Load()) != w.Len()+w.reserved {
		return fmt.Errorf("%d entities count against the limit, of %d live and %d pending", w.population.Load(), w.Len(), w.reserved)
	}
	if w.locks == 0 && w.pending.used() {
		return fmt.Errorf("commands linger on an unlocked world")
	}
	if len(w.names.of) != len(w.names.holder) {
		return fmt.Errorf("%d named entities for %d names", len(w.names.of), len(w.names.holder))
	}
	for e, name := range w.names.of {
		if !w.Alive(e) || w.names.holder[name] != e || !w.store.ShardOf(e).Tied(e) {
			return fmt.Errorf("the name %q of %v is out of step", name, e)
		}
	}
	if n := &w.notices; !n.delivering && (len(n.queue) > 0 || n.owed.Load()) {
		return fmt.Errorf("%d calls of observers linger", len(n.queue))
	}
	for _, r := range w.relations {
		if err := w.checkLinks(r.links); err != nil {
			return fmt.Errorf("%v: %w", r.holding, err)
		}
	}
	return w.checkTies()
}

// checkLinks checks that the lists of sources are the targets, read backwards.
func (w *World) checkLinks(l *links) error {
	linked, listed := 0, 0
	for i, n := range l.Nodes {
		if n == (linkNode{}) {
			continue
		}
		if int(n.Self.Index()) != i || !w.Alive(n.Self) || !w.store.ShardOf(n.Self).Tied(n.Self) {
			return fmt.Errorf("node %d is for %v, which is misplaced, dead or not tied", i, n.Self)
		}
		if n.Target != (Entity{}) {
			linked++
		} else if n.Previous != 0 || n.Next != 0 {
			return fmt.Errorf("%v is in a list, but has no target", n.Self)
		}
		var previous uint32
		for at := n.First; at != 0; previous, at = at, l.Nodes[at].Next {
			if s := l.Nodes[at]; s.Target != n.Self || s.Previous != previous {
				return fmt.Errorf("%v is out of step among the sources of %v", s.Self, n.Self)
			}
			listed++
		}
		if previous != n.Last {
			return fmt.Errorf("the sources of %v end at %d, not %d", n.Self, previous, n.Last)
		}
	}
	if linked != listed {
		return fmt.Errorf("%d entities have a target, and %d are listed as sources", linked, listed)
	}
	return nil
}

// checkTies checks that no tie outlives its entity.
func (w *World) checkTies() error {
	for _, sh := range w.store.Shards() {
		for i := 0; sh.HasTies() && i < shard.Size; i++ {
			if index := uint32(sh.Number*shard.Size + i); sh.Tied(entity.New(index, 1)) && !sh.Alive(sh.Last(index)) {
				return fmt.Errorf("the free slot %#x is tied", index)
			}
		}
	}
	return nil
}
