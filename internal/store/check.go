package store

import (
	"fmt"
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/shard"
)

// Check returns the first broken invariant it finds. Nothing may use the store meanwhile
// but Alive and Len.
func (s *Store) Check() error {
	for _, sh := range s.Shards() {
		if err := sh.check(); err != nil {
			return fmt.Errorf("shard %d: %w", sh.Number, err)
		}
	}
	return nil
}

func (sh *Shard) check() error {
	rows := 0
	for _, t := range sh.Tables() {
		if sh.tableOf[t.Archetype] != t || sh.tables[t.number()] != t {
			return fmt.Errorf("table %d is not where it says", t.number())
		}
		if err := t.check(); err != nil {
			return fmt.Errorf("table %d: %w", t.number(), err)
		}
		rows += len(t.Entities)
	}
	if rows != sh.Len() {
		return fmt.Errorf("%d rows for %d live entities", rows, sh.Len())
	}
	if sh.Free() == 0 {
		return nil
	}
	if sh.roomy.Load()>>(sh.Number%64)&1 == 0 {
		return fmt.Errorf("%v is free, but the shard is not marked roomy", sh.Next())
	}
	if lowest := sh.store.lowest.Load(); lowest != nil && lowest.Number > sh.Number {
		return fmt.Errorf("%v is free, but spawns go to shard %d", sh.Next(), lowest.Number)
	}
	if next := sh.Next(); sh.Alive(sh.Last(next.Index())) || sh.Referenced(next) {
		return fmt.Errorf("the slot of %v counts as free, but is in use", next)
	}
	return nil
}

func (t *Table) check() error {
	for row, e := range t.Entities {
		if int(e.Index()/shard.Size) != t.shard.Number || !t.shard.Alive(e) || t.shard.Place(e) != t.place+uint32(row) {
			return fmt.Errorf("row %d holds %v, whose slot disagrees", row, e)
		}
		if err := t.checkViews(e); err != nil {
			return err
		}
	}
	for i := range t.columns {
		c := &t.columns[i]
		for row := len(t.Entities); c.raw == 0 && row < cap(t.Entities); row++ {
			for word, pointer := range c.typ.pointers {
				// The word is one of the value's, in a row below the capacity.
				if pointer && *(*unsafe.Pointer)(unsafe.Add(c.at(row), uintptr(word)*wordSize)) != nil {
					return fmt.Errorf("vacated row %d still holds a pointer in %v", row, c.typ.Go)
				}
			}
		}
	}
	return nil
}

func (t *Table) checkViews(e entity.ID) error {
	for _, typ := range t.Archetype.Types {
		if v := typ.At(e); v.Nil() || v != t.shard.Value(e, typ) {
			return fmt.Errorf("the view of %v misses %v", typ.Go, e)
		}
	}
	return nil
}
