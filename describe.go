package shoal

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/shard"
)

// Describe returns a line about any handle: the entity's name and components,
// or that it is dead, pending or was never issued.
func (w *World) Describe(e Entity) string {
	w.enter()
	defer w.mu.Unlock()
	var last uint32
	if sh := w.store.ShardOf(e); sh != nil {
		sh.Lock()
		defer sh.Unlock()
		if t, _ := sh.Find(e); t != nil {
			return describeLive(e, w.names.of[e], t.Archetype)
		}
		last = sh.Last(e.Index()).Generation()
	}
	switch {
	case e.Generation() > 0 && e.Generation() <= last:
		return e.String() + " (dead)"
	case w.isPending(e):
		return e.String() + " (pending)"
	default:
		return e.String() + " (never issued)"
	}
}

func describeLive(e Entity, name string, a *store.Archetype) string {
	types := make([]string, len(a.Types))
	for i, t := range a.Types {
		types[i] = t.Go.String()
	}
	slices.Sort(types)
	if name != "" {
		name = fmt.Sprintf(" %q", name)
	}
	return fmt.Sprintf("%v%s {%s}", e, name, strings.Join(types, ", "))
}

// isPending reports whether e's spawn waits for an unlock. It needs w.mu.
func (w *World) isPending(e Entity) bool {
	for _, run := range w.deferred.journal.recorders[0].buffer.Merge(int(e.Index() / shard.Size)) {
		if slices.ContainsFunc(run, func(c command) bool { return c.entity == e && c.action.spawns() }) {
			return true
		}
	}
	return false
}

// Mask is a set of component types as a bit set; see [Component.Bit]. It is an
// immutable, comparable value, so it can key a map.
type Mask struct{ bits string }

// Mask returns the set of e's components. It is empty if e is not alive.
func (w *World) Mask(e Entity) Mask {
	if a := w.archetypeOf(e); a != nil {
		return Mask{a.Mask}
	}
	return Mask{}
}

func (w *World) archetypeOf(e Entity) *store.Archetype {
	sh := w.lockToRead(e)
	if sh == nil {
		return nil
	}
	defer sh.Unlock()
	if t, _ := sh.Find(e); t != nil {
		return t.Archetype
	}
	return nil
}

// Has reports whether a bit is set.
func (m Mask) Has(bit int) bool {
	return bit >= 0 && bit/8 < len(m.bits) && m.bits[bit/8]>>(bit%8)&1 != 0
}

// Bits yields the bits that are set, in rising order.
func (m Mask) Bits() iter.Seq[int] {
	return func(yield func(int) bool) {
		for bit := range 8 * len(m.bits) {
			if m.Has(bit) && !yield(bit) {
				return
			}
		}
	}
}
