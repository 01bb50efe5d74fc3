package store

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/shard"
)

// A Difference is an entity, or its value of a type, that one store lacks or that the
// two hold unequal. It is a plain value.
type Difference struct {
	Entity   entity.ID
	Type     reflect.Type // nil for the entity itself
	InA, InB bool
}

// A comparison is of two stores, in which nothing may change. It is immutable.
type comparison struct {
	a, b *Store
	inB  []*Type // by ID in a; nil where b lacks the type
	inA  []*Type
}

func newComparison(a, b *Store) comparison { return comparison{a, b, twins(a, b), twins(b, a)} }

func twins(of, in *Store) (twins []*Type) {
	types := of.Types()
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, t := range types {
		twins = append(twins, in.typeOf[t.Go])
	}
	return twins
}

// shards returns each store's shards, with unused ones for those that only the other has.
func (c comparison) shards() (a, b []*Shard) {
	n := max(len(c.a.Shards()), len(c.b.Shards()))
	pad := func(s *Store) []*Shard {
		shards := slices.Clip(s.Shards())
		for len(shards) < n {
			shards = append(shards, newShard(len(shards)))
		}
		return shards
	}
	return pad(c.a), pad(c.b)
}

// Compare returns the differences in entities and values, shard by shard. Values
// are equal if their memory is, or else their hashes. Nothing may change beside it.
func Compare(a, b *Store, team *Team) ([]Difference, error) {
	c := newComparison(a, b)
	ours, theirs := c.shards()
	found, errs := make([][]Difference, len(ours)), make([]error, len(ours))
	team.Each(JobFunc(func(_, n int) { found[n], errs[n] = c.shard(ours[n], theirs[n]) }), len(ours), true)
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return slices.Concat(found...), nil
}

func (c comparison) shard(a, b *Shard) (found []Difference, err error) {
	shared := 0
	for _, t := range a.Tables() {
		for row := 0; row < len(t.Entities); {
			other, otherRow := b.Find(t.Entities[row])
			if other == nil {
				found = appendWhole(found, t, Difference{Entity: t.Entities[row], InA: true})
				row++
				continue
			}
			// Worlds with a common past have long runs of the same rows, which compare in bulk.
			ours, theirs, n := t.Entities[row:], other.Entities[otherRow:], 1
			for n < len(ours) && n < len(theirs) && ours[n] == theirs[n] {
				n++
			}
			if found, err = c.run(found, t, other, row, otherRow, n); err != nil {
				return nil, err
			}
			row, shared = row+n, shared+n
		}
	}
	if shared == b.Len() {
		return found, nil
	}
	for _, t := range b.Tables() {
		for _, e := range t.Entities {
			if !a.Alive(e) {
				found = appendWhole(found, t, Difference{Entity: e, InB: true})
			}
		}
	}
	return found, nil
}

// appendWhole lists an entity that only one store has, and its components.
func appendWhole(found []Difference, t *Table, d Difference) []Difference {
	found = append(found, d)
	for _, typ := range t.Archetype.Types {
		d.Type = typ.Go
		found = append(found, d)
	}
	return found
}

func (a *Archetype) hasTwin(t *Type) bool { return t != nil && a.Has(t) }

// run compares n rows that hold the same entities in both tables.
func (c comparison) run(found []Difference, a, b *Table, rowA, rowB, n int) ([]Difference, error) {
	entities := a.Entities[rowA : rowA+n]
	for _, typ := range b.Archetype.Types {
		if !a.Archetype.hasTwin(c.inA[typ.ID]) {
			for _, e := range entities {
				found = append(found, Difference{e, typ.Go, false, true})
			}
		}
	}
	for _, typ := range a.Archetype.Types {
		twin := c.inB[typ.ID]
		if !b.Archetype.hasTwin(twin) {
			for _, e := range entities {
				found = append(found, Difference{e, typ.Go, true, false})
			}
			continue
		}
		if typ.size == 0 {
			continue
		}
		ours, theirs := &a.columns[a.find(typ)], &b.columns[b.find(twin)]
		if bytes.Equal(ours.memory(rowA, n), theirs.memory(rowB, n)) {
			continue
		}
		for i, e := range entities {
			if bytes.Equal(ours.memory(rowA+i, 1), theirs.memory(rowB+i, 1)) {
				continue
			}
			if same, err := Same(typ.Codec(), Value{ours.at(rowA + i)}, Value{theirs.at(rowB + i)}); err != nil {
				return nil, err
			} else if !same {
				found = append(found, Difference{e, typ.Go, true, true})
			}
		}
	}
	return found, nil
}

// memory returns n of the column's rows as bytes, which are only ever read.
func (c *column) memory(row, n int) []byte {
	return unsafe.Slice((*byte)(c.at(row)), uintptr(n)*c.size)
}

// Same reports whether two values of the codec's type count as equal in a digest.
func Same(c *codec.Codec, a, b Value) (bool, error) {
	ours, errA := c.Hash(0, a.p)
	theirs, errB := c.Hash(0, b.p)
	return ours == theirs, cmp.Or(errA, errB)
}

// Bookkeeping says how stores with the same entities and values differ in what
// else decides their futures. It is a plain value.
type Bookkeeping struct {
	// Order is that of the tables, the empty ones too, and of their rows.
	Order bool
	// Handles are the generations of the free slots.
	Handles bool
	// Marks are the types whose marks differ.
	Marks []reflect.Type
}

// CompareBookkeeping is for stores in which [Compare] finds nothing. Nothing may change beside it.
func CompareBookkeeping(a, b *Store) (k Bookkeeping) {
	c := newComparison(a, b)
	ours, theirs := c.shards()
	for n, sh := range ours {
		k.Order = k.Order || !slices.EqualFunc(sh.Tables(), theirs[n].Tables(), c.sameRows)
		for i := uint32(0); i < shard.Size && !k.Handles; i++ {
			k.Handles = sh.Last(i) != theirs[n].Last(i)
		}
	}
	for id, typ := range a.Types()[:len(c.inB)] {
		if twin := c.inB[id]; twin != nil && (typ.Tracked() || twin.Tracked()) && !c.sameMarks(typ, twin) {
			k.Marks = append(k.Marks, typ.Go)
		}
	}
	return k
}

func (c comparison) sameRows(a, b *Table) bool {
	return len(a.Archetype.Types) == len(b.Archetype.Types) && slices.Equal(a.Entities, b.Entities) &&
		!slices.ContainsFunc(a.Archetype.Types, func(t *Type) bool { return !b.Archetype.hasTwin(c.inB[t.ID]) })
}

// sameMarks gives a type without marks those that Track would.
func (c comparison) sameMarks(typ, twin *Type) bool {
	markOf := func(s *Store, marks []Mark, row int) Mark {
		if marks == nil {
			return Mark{s.Clock, s.Clock}
		}
		return marks[row]
	}
	for _, sh := range c.a.Shards() {
		for _, t := range sh.Tables() {
			if !t.Archetype.Has(typ) {
				continue
			}
			marks := t.Marks(typ)
			for row, e := range t.Entities {
				other, otherRow := c.b.ShardOf(e).Find(e)
				if markOf(c.a, marks, row) != markOf(c.b, other.Marks(twin), otherRow) {
					return false
				}
			}
		}
	}
	return c.a.Clock == c.b.Clock
}
