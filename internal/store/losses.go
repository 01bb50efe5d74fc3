package store

import (
	"slices"

	"github.com/shoal-ecs/shoal/entity"
)

// Watch has each shard list in Lost the entities that lose a type, by their deaths
// too, or with nil those that die. The lists are numbered as the calls are, from 0.
func (s *Store) Watch(typ *Type) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var watched []*Type
	if s.Watching() {
		watched = slices.Clip(*s.watched.Load())
	}
	s.watched.Store(new(append(watched, typ)))
}

// Watching reports whether Watch has been called.
func (s *Store) Watching() bool { return s.watched.Load() != nil }

// listLosses is for entities that leave a table for another or, with nil, die. The store must be watching.
func (sh *Shard) listLosses(from, to *Table, entities ...entity.ID) {
	for i, typ := range *sh.store.watched.Load() {
		had, keeps := typ == nil || from.Archetype.Has(typ), to != nil && (typ == nil || to.Archetype.Has(typ))
		if had && !keeps {
			sh.Lost = reach(sh.Lost, i)
			sh.Lost[i] = append(sh.Lost[i], entities...)
		}
	}
}
