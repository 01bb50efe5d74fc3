package store

import (
	"encoding/binary"
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/shard"
)

// Table holds the entities of one archetype in one shard, a column per type.
// It is guarded by its shard.
type Table struct {
	// Entities has the entity of each row; its capacity is that of every column.
	Entities []entity.ID
	columns  []column // for the types that take storage
	place    uint32   // of row 0
	pointers bool     // in any column
	carved   bool     // its columns may lie in slabs
	holed    bool     // it is in Shard.holed
	history  history  // of its capacity
	// The number of holes, and 1 + the row of the latest; see Vacate.
	holes, lastHole uint32
	// steady counts the barriers since the length was far from steadyRows; see relax.
	steady, steadyRows uint16
	// Archetype is immutable.
	Archetype *Archetype
	shard     *Shard
	recent    [8]*edge // a cache of edges, by the low bits of their keys
	edges     map[edgeKey]*edge
}

type column struct {
	base unsafe.Pointer
	size uintptr
	raw  uintptr // the size if the type has no pointers, else 0
	typ  *Type
}

// at stays inside the column as long as the row is below the table's capacity.
func (c *column) at(row int) unsafe.Pointer { return unsafe.Add(c.base, uintptr(row)*c.size) }

// copy copies one value. For the small plain types that most components are, a
// call to memmove costs more than the move, and assigning an array makes one.
// These byte-order calls compile to single moves, at any alignment.
func (c *column) copy(dst, src unsafe.Pointer) {
	inline.Call(func() bool {
		order := binary.LittleEndian
		switch c.raw {
		case 16:
			d, s := (*[16]byte)(dst), (*[16]byte)(src)
			low, high := order.Uint64(s[:]), order.Uint64(s[8:])
			order.PutUint64(d[:], low)
			order.PutUint64(d[8:], high)
		case 8:
			order.PutUint64((*[8]byte)(dst)[:], order.Uint64((*[8]byte)(src)[:]))
		case 4:
			order.PutUint32((*[4]byte)(dst)[:], order.Uint32((*[4]byte)(src)[:]))
		default:
			c.typ.copy(dst, src, 1)
		}
		return true
	})
}

// tag is where every value of size zero lives.
var tag struct{}

func (t *Table) number() int { return int(t.place / shard.Size) }

// Column returns the first value of the type's column, or the zero Value if
// the table lacks the type or has never had a row.
func (t *Table) Column(typ *Type) Value {
	if i := t.find(typ); i >= 0 {
		return Value{t.columns[i].base}
	}
	if typ.size == 0 && t.Archetype.Has(typ) {
		return ValueOf(&tag)
	}
	return Value{}
}

func (t *Table) addColumn(typ *Type) {
	c := column{size: typ.size, typ: typ}
	if typ.pointers == nil {
		c.raw = typ.size
	}
	t.columns, t.pointers = append(t.columns, c), t.pointers || typ.pointers != nil
}

func (t *Table) find(typ *Type) int {
	for i := range t.columns {
		if t.columns[i].typ == typ {
			return i
		}
	}
	return -1
}

// push adds a row for e, whose values the caller must fill in.
func (t *Table) push(e entity.ID) int {
	return inline.Call(func() int {
		row := len(t.Entities)
		if row == cap(t.Entities) {
			t.reserve(1)
		}
		t.Entities = t.Entities[:row+1]
		t.Entities[row] = e
		return row
	})
}

// reserve makes room for n more rows.
func (t *Table) reserve(n int) {
	need := len(t.Entities) + n
	if need <= cap(t.Entities) {
		return
	}
	if cap(t.Entities) == 0 {
		if guess := t.Archetype.slabs.guess(t); guess >= need {
			t.resize(guess, true)
			return
		}
	}
	if t.history == justHalved {
		t.history = swinging
	}
	t.resize(capacityFor(need), false)
}

func (t *Table) resize(capacity int, carve bool) {
	handles, entities := &t.shard.store.handles, t.Entities
	spared := cap(entities)
	if t.carved {
		spared = 0 // a part of a slab would keep all of it alive
	}
	t.Entities, t.carved = append(Slice[entity.ID](Value{handles.take(capacity, 0)}, 0, capacity)[:0], entities...), carve
	handles.give(unsafe.Pointer(unsafe.SliceData(entities)), spared) // a column is an untyped array
	for i := range t.columns {
		c, number := &t.columns[i], t.number()*len(t.columns)+i
		old := c.base
		switch {
		case capacity == 0:
			c.base = nil
		case carve:
			c.base = t.Archetype.slabs.carve(c.typ, capacity, number)
		default:
			c.base = c.typ.take(capacity, number)
		}
		c.typ.copy(c.base, old, len(t.Entities))
		c.typ.forget(old, len(t.Entities)) // it may live on
		c.typ.give(old, spared)
		t.shard.store.publish(c.typ, t, c.base)
	}
}

// Shard returns the table's shard.
func (t *Table) Shard() *Shard { return t.shard }

func (t *Table) moveRow(to, from int) {
	inline.Do(func() {
		columns := t.columns
		for i := range columns {
			c := &columns[i]
			c.copy(c.at(to), c.at(from))
		}
		moved := t.Entities[from]
		t.Entities[to] = moved
		t.shard.Move(moved, t.place+uint32(to))
	})
}

// drop removes a row by moving the last one into it.
func (t *Table) drop(row int) {
	last := len(t.Entities) - 1
	if row != last {
		t.moveRow(row, last)
	}
	t.Entities = t.Entities[:last]
	if t.pointers {
		for i := range t.columns {
			c := &t.columns[i]
			c.typ.forget(c.at(last), 1)
		}
	}
}
