package store

import (
	"slices"
	"sync"
	"unsafe"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/shard"
)

// A place is a table's number within its shard, times shard.Size, plus a row.
const maxTables = 1 << 32 / shard.Size

// Shard is a range of slots with the tables of their entities.
//
// Its mutex guards all of it but Alive. Readers may do without the mutex while
// the owner has made sure by other means that nothing changes.
type Shard struct {
	sync.Mutex
	// Number is immutable.
	Number int
	// Changes counts the spawns, despawns, sets and removals that did something.
	Changes int64
	// Dead is for the owner to list deaths in, until it has dealt with them.
	Dead []entity.ID
	// Lost lists, by the numbers from [Store.Watch], the entities that have lost a
	// type, until the owner has dealt with them.
	Lost  [][]entity.ID
	store *Store
	roomy *atomic.Uint64
	// tables are by number, with nil for the numbers in unused. Number 0 never has
	// rows: spawns start from it, and place 0 means dead.
	tables     []*Table
	unused     []uint32
	order      []*Table // the others, as they were made
	tableOf    map[*Archetype]*Table
	referenced *[shard.Size / 64]uint64 // nil until an entity is referenced
	holed      []*Table                 // those that Compact must visit
	arena      codec.Arena              // of the slices in the values that Restore gave it
	// The slots come last, so that the collector need not scan them.
	shard.Shard
}

// newShard returns an empty shard that is in no store yet.
func newShard(number int) *Shard {
	sh := &Shard{Number: number}
	sh.reset()
	sh.Init(number)
	return sh
}

// reset drops the tables and the referenced, and leaves the slots.
func (sh *Shard) reset() {
	for _, t := range sh.order {
		sh.store.release(t.Archetype)
	}
	sh.tables, sh.unused, sh.order = []*Table{{Archetype: &Archetype{}, shard: sh}}, nil, nil
	sh.tableOf, sh.referenced = map[*Archetype]*Table{}, nil
}

// Tables returns the shard's tables in the order in which they were made.
func (sh *Shard) Tables() []*Table { return slices.Clip(sh.order) }

// Find returns e's table and row, or nil if e is not alive.
func (sh *Shard) Find(e entity.ID) (t *Table, row int) {
	place := sh.Place(e)
	if place == 0 {
		return nil, 0
	}
	return sh.tables[place/shard.Size], int(place % shard.Size)
}

// Value returns e's value of a type, or the zero Value if it has none.
func (sh *Shard) Value(e entity.ID, typ *Type) Value {
	t, row := sh.Find(e)
	if t == nil {
		return Value{}
	}
	if i := t.find(typ); i >= 0 {
		return Value{t.columns[i].at(row)}
	}
	return t.Column(typ)
}

// Read copies the live entity e's values of a kind, all of which it has, into the bundle v.
func (sh *Shard) Read(e entity.ID, kind *Kind, v Value) {
	for i, typ := range kind.Types {
		if typ.size > 0 {
			// The offset is that of a field with storage, so it is inside the bundle.
			typ.copy(unsafe.Add(v.p, kind.offsets[i]), sh.Value(e, typ).p, 1)
		}
	}
}

// Spawn brings e, whose slot is free, to life with the kind's values in v.
func (sh *Shard) Spawn(e entity.ID, kind KindID, v Value) {
	g := sh.tables[0].edge(setting(kind))
	row := g.to.push(e)
	sh.Changes++
	sh.Occupy(e, g.to.place+uint32(row))
	g.fill(row, v)
}

// Despawn ends e's life, and reports whether it was alive.
func (sh *Shard) Despawn(e entity.ID) bool {
	t, row := sh.Find(e)
	if t == nil {
		return false
	}
	wasFull := sh.Free() == 0
	if sh.store.Watching() {
		sh.listLosses(t, nil, e)
	}
	sh.Changes++
	sh.Release(e)
	t.drop(row)
	if wasFull {
		sh.setRoomy(true)
	}
	return true
}

// Set adds or replaces e's values of a kind, and reports whether e is alive.
func (sh *Shard) Set(e entity.ID, kind KindID, v Value) bool {
	t, row := sh.Find(e)
	if t == nil {
		return false
	}
	g := t.edge(setting(kind))
	if g.to != t {
		row = sh.move(e, t, row, g)
	}
	g.fill(row, v)
	sh.Changes++
	return true
}

// Remove takes a kind's types from e, and reports whether it had any.
func (sh *Shard) Remove(e entity.ID, kind KindID) bool {
	t, row := sh.Find(e)
	if t == nil {
		return false
	}
	g := t.edge(removing(kind))
	if g.to == t {
		return false
	}
	if sh.store.Watching() {
		sh.listLosses(t, g.to, e)
	}
	sh.move(e, t, row, g)
	sh.Changes++
	return true
}

func (sh *Shard) move(e entity.ID, from *Table, row int, g *edge) (newRow int) {
	newRow = g.to.push(e)
	sh.Move(e, g.to.place+uint32(newRow))
	for _, k := range g.kept {
		k.to.copy(k.to.at(newRow), k.from.at(row))
	}
	from.drop(row)
	return newRow
}

// SetReferenced notes that something outside the shard, such as a name, refers to e and
// must hear of its death; or that nothing does any more.
func (sh *Shard) SetReferenced(e entity.ID, referenced bool) {
	if sh.referenced == nil {
		sh.referenced = new([shard.Size / 64]uint64)
	}
	i := e.Index() % shard.Size
	sh.referenced[i/64] &^= 1 << (i % 64)
	if referenced {
		sh.referenced[i/64] |= 1 << (i % 64)
	}
}

// HasReferenced reports whether any entity may be referenced.
func (sh *Shard) HasReferenced() bool { return sh.referenced != nil }

// Referenced reports whether the entity in e's slot is referenced.
func (sh *Shard) Referenced(e entity.ID) bool {
	i := e.Index() % shard.Size
	return sh.referenced != nil && sh.referenced[i/64]>>(i%64)&1 != 0
}
