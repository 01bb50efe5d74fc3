package store

import (
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/shard"
)

// Births and deaths are most of what a barrier meets. Despawn moves a table's last
// row into each gap, and Spawn then appends another. It is half the work to leave
// the rows of the dead as holes, and put the newborn there. Vacate makes holes,
// Settle fills them, and Compact closes those that are left. Until it has, the
// shard is good for nothing else but finding live entities and their values.
//
// A hole's entry in Table.Entities has generation 0, and as its index 1 + the row
// of the hole made before it, or 0.

// BatchSize is the most entities that one call of Vacate or Settle takes. Each
// step is a short loop over them, in which the processor overlaps the cache misses.
const BatchSize = 128

// Vacate despawns entities and leaves holes, up to the first that is referenced or not
// alive. It returns how many it did.
func (sh *Shard) Vacate(entities []entity.ID) (done int) {
	var places [BatchSize]uint32
	for ; done < len(entities); done++ {
		e := entities[done]
		place := sh.Place(e)
		if place == 0 || sh.Referenced(e) {
			break
		}
		places[done] = place
		sh.Release(e)
	}
	if sh.store.Watching() {
		for i, place := range places[:done] {
			sh.listLosses(sh.tables[place/shard.Size], nil, entities[i])
		}
	}
	for _, place := range places[:done] {
		t, row := sh.tables[place/shard.Size], place%shard.Size
		if !t.holed {
			t.holed, sh.holed = true, append(sh.holed, t)
		}
		t.Entities[row], t.lastHole = entity.New(t.lastHole, 0), row+1
		t.holes++
	}
	sh.Changes += int64(done)
	return done
}

// Settle spawns entities of one kind, into holes where there are any. Their
// slots must be free, and each has its bundle in values.
func (sh *Shard) Settle(kind KindID, entities []entity.ID, values []Value) {
	g := sh.tables[0].edge(setting(kind))
	t := g.to
	var batch [BatchSize]uint16
	rows, reused := batch[:len(entities)], min(len(entities), int(t.holes))
	hole := t.lastHole
	for i := range rows[:reused] {
		rows[i] = uint16(hole - 1)
		hole = t.Entities[hole-1].Index()
	}
	t.lastHole, t.holes = hole, t.holes-uint32(reused)
	for i, first := reused, t.extend(len(rows)-reused); i < len(rows); i++ {
		rows[i] = uint16(first + i - reused)
	}
	for i, e := range entities {
		t.Entities[rows[i]] = e
		sh.Occupy(e, t.place+uint32(rows[i]))
	}
	for _, f := range g.fields {
		f.scatter(rows, values)
	}
	if len(g.stamps) > 0 {
		for _, row := range rows {
			g.mark(int(row), 1)
		}
	}
	sh.Changes += int64(len(rows))
}

// scatter copies the field from each bundle to a row.
func (f field) scatter(rows []uint16, values []Value) {
	switch f.to.raw {
	case 4:
		scatterAs[[4]byte](f, rows, values)
	case 8:
		scatterAs[[8]byte](f, rows, values)
	case 16:
		scatterAs[[16]byte](f, rows, values)
	default:
		for i, row := range rows {
			f.to.typ.copy(f.to.at(int(row)), unsafe.Add(values[i].p, f.offset), 1) // inside the bundle
		}
	}
}

// scatterAs is scatter for a column without pointers whose values have the size
// of a T, which must need no alignment. A constant size makes a tighter loop.
func scatterAs[T any](f field, rows []uint16, values []Value) {
	base := f.to.base
	for i, v := range values[:len(rows)] {
		// The field lies inside the bundle, and the row inside the column.
		value := *(*T)(unsafe.Add(v.p, f.offset))
		*(*T)(unsafe.Add(base, uintptr(rows[i])*unsafe.Sizeof(value))) = value
	}
}

// Compact closes the shard's holes.
func (sh *Shard) Compact() {
	if len(sh.holed) == 0 {
		return
	}
	for _, t := range sh.holed {
		t.compact()
		t.relax()
	}
	clear(sh.holed)
	sh.holed = sh.holed[:0]
	sh.setRoomy(true)
}

// compact fills each hole below the new end with the last live row.
func (t *Table) compact() {
	entities := t.Entities
	end, last := len(entities)-int(t.holes), len(entities)
	for hole := t.lastHole; hole != 0; {
		row := int(hole - 1)
		if hole = entities[row].Index(); row >= end {
			continue
		}
		for last--; entities[last].Generation() == 0; {
			last--
		}
		t.moveRow(row, last)
	}
	for i := range t.columns {
		if c := &t.columns[i]; end < len(entities) {
			c.typ.forget(c.at(end), len(entities)-end)
		}
	}
	t.Entities, t.holed, t.holes, t.lastHole = entities[:end], false, 0, 0
}
