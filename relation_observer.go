package shoal

import (
	"cmp"
	"slices"

	"github.com/shoal-ecs/shoal/internal/links"
	"github.com/shoal-ecs/shoal/internal/store"
)

// OnChange adds an observer that is called for each source whose target changes: by Set, Remove or
// a copy, or by the death of either end. The zero Entity stands for no target. Several deferred
// changes of one source's target make one call, or none if they cancel out. [World.OnSpawn] gives
// the rules for observers.
//
// The calls follow those for the barrier's other commands. First come the links that were changed,
// in the fixed order, then the links that deaths cut, in order of the source's index, and last the
// calls for the deaths of a cascade.
func (r Relation[T]) OnChange(name string, observe func(source, oldTarget, newTarget Entity)) (cancel func()) {
	w := r.part.world
	return w.observeIn(&w.observers.ofLinks, &observer{name: name, relation: r.number, call: func(source Entity, v store.Value) {
		targets := store.As[[2]Entity](v)
		observe(source, targets[0], targets[1])
	}})
}

// LastTarget is like [Relation.Target], but also works in an observer for an entity whose death is
// being reported. It then returns the target that the entity had, which may be dead too.
func (r Relation[T]) LastTarget(source Entity) (Entity, bool) {
	w := r.part.world
	w.enter()
	defer w.mu.Unlock()
	if w.Alive(source) {
		return r.state.Nodes.Target(source)
	}
	return w.observers.callbacks.lastLinks.find(source, r.number)
}

// lastLinks has the links of the dead, while calls are owed. It is guarded by World.mu.
type lastLinks struct {
	unindexed []links.Link // most observers never ask
	index     map[linkSource]Entity
}

type linkSource struct {
	entity   Entity
	relation uint32
}

func (l *lastLinks) find(source Entity, relation uint32) (Entity, bool) {
	if l.index == nil && len(l.unindexed) > 0 {
		l.index = map[linkSource]Entity{}
	}
	for _, cut := range l.unindexed {
		l.index[linkSource{cut.Source, cut.Relation}] = cut.Target
	}
	l.unindexed = l.unindexed[:0]
	target, ok := l.index[linkSource{source, relation}]
	return target, ok
}

// noteTarget remembers the target of a change's source, before any link of the barrier is changed.
func (l *linker) noteTarget(c *links.Change) {
	target, _ := l.world.relations.lists.Numbered[c.Relation].Target(c.Source)
	l.noted = append(l.noted, links.Link{Source: c.Source, Target: target, Relation: c.Relation})
}

// reportChanges owes calls for the noted sources whose target is now another.
func (l *linker) reportChanges() {
	reported := map[linkSource]bool{}
	for _, old := range l.noted {
		target, _ := l.world.relations.lists.Numbered[old.Relation].Target(old.Source)
		if key := (linkSource{old.Source, old.Relation}); target != old.Target && !reported[key] {
			reported[key] = true
			l.world.oweLinkCalls(old, target)
		}
	}
	l.noted = l.noted[:0]
}

// reportCuts owes calls for the links that the last cascade cut.
func (l *linker) reportCuts(cuts []links.Link) {
	w := l.world
	if len(w.observers.ofLinks) == 0 {
		return
	}
	byName := w.relations.lists.Ordered
	slices.SortFunc(cuts, func(a, b links.Link) int {
		if a.Source != b.Source {
			return cmp.Compare(a.Source.Index(), b.Source.Index())
		}
		return cmp.Compare(slices.Index(byName, a.Relation), slices.Index(byName, b.Relation))
	})
	for _, cut := range cuts {
		w.oweLinkCalls(cut, Entity{})
	}
}

// keepLastLinks keeps the cut links of the dead for the calls that are owed, if any are.
func (w *World) keepLastLinks(cuts []links.Link) {
	if n := &w.observers.callbacks; n.owed.Load() {
		n.lastLinks.unindexed = append(n.lastLinks.unindexed, slices.DeleteFunc(cuts, func(cut links.Link) bool { return w.Alive(cut.Source) })...)
	}
}

func (w *World) oweLinkCalls(old links.Link, target Entity) {
	for _, o := range w.observers.ofLinks {
		if o.relation == old.Relation {
			w.owe(callback{observer: o, entity: old.Source, value: store.ValueOf(&[2]Entity{old.Target, target})})
		}
	}
}
