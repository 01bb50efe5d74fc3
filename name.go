package shoal

import (
	"fmt"

	"github.com/shoal-ecs/shoal/internal/store"
)

// names maps entities and their names both ways. It is guarded by World.mu.
type names struct {
	of     map[Entity]string
	holder map[string]Entity
}

func (n *names) drop(e Entity) {
	if name, ok := n.of[e]; ok {
		delete(n.of, e)
		delete(n.holder, name)
	}
}

func (n *names) add(e Entity, name string) {
	if n.of == nil {
		n.of, n.holder = map[Entity]string{}, map[string]Entity{}
	}
	n.of[e], n.holder[name] = name, e
}

func nameCommand(e Entity, name string) command {
	return command{entity: e, value: store.ValueOf(&name), action: newAction(opName, 0)}
}

// rename needs w.mu.
func (w *World) rename(e Entity, name string) {
	if holder, taken := w.names.holder[name]; taken && holder != e {
		w.skip(func() error { return fmt.Errorf("shoal: naming %v did nothing: %v has the name %q", e, holder, name) })
		return
	}
	w.counts.applied++
	w.names.drop(e)
	if name != "" {
		w.names.add(e, name)
	}
}

// SetName gives e a unique name, or with "" takes its name away. It does nothing
// if another live entity has the name. A name is free again when its entity dies.
func (w *World) SetName(e Entity, name string) {
	w.submit(func(*recorder) command { return nameCommand(e, name) })
}

// Name returns e's name, or "" if it has none.
func (w *World) Name(e Entity) string {
	w.enter()
	defer w.mu.Unlock()
	return w.names.of[e]
}

// Named returns the live entity with this name.
func (w *World) Named(name string) (Entity, bool) {
	w.enter()
	defer w.mu.Unlock()
	e, ok := w.names.holder[name]
	return e, ok
}
