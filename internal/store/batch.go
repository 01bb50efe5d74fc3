package store

import (
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
)

// The methods in this file leave Shard.Changes to the caller.

// SpawnAll spawns n entities, for which the shard has room, from an array of
// the kind's bundles. The handles it returns are good until the next change.
func (sh *Shard) SpawnAll(kind *Kind, values Value, n int) []entity.ID {
	g := sh.tables[0].edge(setting(kind.ID))
	t := g.to
	first := t.extend(n)
	sh.OccupyLowest(t.Entities[first:], t.place+uint32(first))
	// A stretch at a time, so that the bundles are in the cache for every column.
	const stretch = 256
	for from := 0; from < n; from += stretch {
		for _, f := range g.fields {
			// ValueKind number from exists, and the field lies inside it.
			f.to.gather(first+from, unsafe.Add(values.p, uintptr(from)*kind.size+f.offset), kind.size, min(stretch, n-from))
		}
	}
	g.mark(first, n)
	return t.Entities[first:]
}

// gather copies n values that lie stride bytes apart into the rows from first on.
func (c *column) gather(first int, src unsafe.Pointer, stride uintptr, n int) {
	for i := range n {
		// The caller vouches for n values at this stride.
		c.copy(c.at(first+i), unsafe.Add(src, uintptr(i)*stride))
	}
}

// extend adds n rows, which the caller must fill in, and returns the first.
func (t *Table) extend(n int) (first int) {
	t.reserve(n)
	first = len(t.Entities)
	t.Entities = t.Entities[:first+n]
	return first
}

// DespawnAll despawns all of a table's entities.
func (sh *Shard) DespawnAll(t *Table) {
	if sh.store.Watching() {
		sh.listLosses(t, nil, t.Entities...)
	}
	sh.ReleaseAll(t.Entities)
	sh.setRoomy(true)
	t.empty(len(t.Entities))
}

// empty drops all rows, of which the columns may hold so many.
func (t *Table) empty(rows int) {
	for i := range t.columns {
		t.columns[i].typ.forget(t.columns[i].base, rows)
	}
	t.Entities = t.Entities[:0]
}

// SetAll is Set for all of a table's entities.
func (sh *Shard) SetAll(t *Table, kind KindID, v Value) {
	g, n, first := t.edge(setting(kind)), len(t.Entities), 0
	if g.to != t {
		first = sh.moveAll(t, g)
	}
	for _, f := range g.fields {
		// The offset is that of a field with storage, so it is inside the bundle.
		f.to.gather(first, unsafe.Add(v.p, f.offset), 0, n)
	}
	g.mark(first, n)
}

// RemoveAll is Remove for all of a table's entities, which have some of the kind's types.
func (sh *Shard) RemoveAll(t *Table, kind KindID) {
	g := t.edge(removing(kind))
	if sh.store.Watching() {
		sh.listLosses(t, g.to, t.Entities...)
	}
	sh.moveAll(t, g)
}

func (sh *Shard) moveAll(from *Table, g *edge) (first int) {
	to, n := g.to, len(from.Entities)
	to.reserve(n)
	if first = len(to.Entities); first == 0 && cap(to.Entities) == cap(from.Entities) {
		// Trading arrays with an empty table saves copying them.
		from.Entities, to.Entities = to.Entities, from.Entities
		from.carved = from.carved || to.carved
		to.carved = from.carved
		for _, k := range g.kept {
			k.from.base, k.to.base = k.to.base, k.from.base
			sh.store.publish(k.from.typ, from, k.from.base)
			sh.store.publish(k.to.typ, to, k.to.base)
		}
	} else {
		to.Entities = append(to.Entities, from.Entities...)
		for _, k := range g.kept {
			k.to.typ.copy(k.to.at(first), k.from.base, n)
		}
	}
	from.empty(n)
	place := to.place + uint32(first)
	for i, e := range to.Entities[first:] {
		sh.Move(e, place+uint32(i))
	}
	return first
}
