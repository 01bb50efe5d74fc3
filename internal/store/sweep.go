package store

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/shoal-ecs/shoal/shard"
)

// Entities that wander through many combinations of components leave empty tables
// behind. A table's place in the order of iteration is lost with it, so when one is
// freed must follow from what a snapshot holds: only the number of tables, and
// which are empty, at the moment that a shard needs another.

// fewestSwept tables are always kept, so that a steady model does not make them anew.
const fewestSwept = 128

// tableFor returns the table of these types, which may repeat. Making it may free empty tables.
func (sh *Shard) tableFor(types []*Type) *Table {
	a := sh.store.archetype(types)
	if t := sh.tableOf[a]; t != nil {
		sh.store.release(a)
		return t
	}
	// Looking at each quarter of growth takes constant time for each table made.
	if n := len(sh.order); n >= fewestSwept && n%(1<<(bits.Len(uint(n))-3)) == 0 {
		sh.sweep()
	}
	number := len(sh.tables)
	if last := len(sh.unused) - 1; last >= 0 {
		number, sh.unused = int(sh.unused[last]), sh.unused[:last]
	}
	return sh.addTable(a, number)
}

// addTable makes a table, which takes over the caller's hold on its archetype.
func (sh *Shard) addTable(a *Archetype, number int) *Table {
	if number >= maxTables {
		panic(fmt.Sprintf("shoal: a shard has %d tables; keep such states in a field", number))
	}
	t := &Table{Archetype: a, shard: sh, place: uint32(number) * shard.Size}
	for _, typ := range a.Types {
		if typ.size == 0 {
			sh.store.publish(typ, t, ValueOf(&tag).p)
		} else {
			t.addColumn(typ)
		}
		if typ.marks != nil {
			t.addColumn(typ.marks)
		}
	}
	sh.tables = reach(sh.tables, number)
	sh.tables[number], sh.order, sh.tableOf[a] = t, append(sh.order, t), t
	return t
}

// sweep frees the empty tables, if they are most.
func (sh *Shard) sweep() {
	empty := 0
	for _, t := range sh.order {
		if len(t.Entities) == 0 {
			empty++
		}
	}
	if 2*empty <= len(sh.order) {
		return
	}
	sh.tables[0].forgetEdges()
	sh.order = slices.DeleteFunc(sh.order, func(t *Table) bool {
		if t.forgetEdges(); len(t.Entities) > 0 {
			return false
		}
		sh.free(t)
		return true
	})
}

// free drops an empty table, to which no edge leads, from all but the shard's order.
func (sh *Shard) free(t *Table) {
	for _, typ := range t.Archetype.Types {
		sh.store.publish(typ, t, nil)
	}
	sh.tables[t.number()], sh.unused = nil, append(sh.unused, uint32(t.number()))
	delete(sh.tableOf, t.Archetype)
	sh.store.release(t.Archetype)
}

func (t *Table) forgetEdges() { t.recent, t.edges = [len(t.recent)]*edge{}, nil }
