package store

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/shoal-ecs/shoal/internal/codec"
)

// A Source says what becomes of one of a snapshot's component types. It is immutable.
type Source struct {
	// Type is nil if the values are left out.
	Type *Type
	// Migration is nil if the type reads the values as they are.
	Migration *codec.Migration
	// Refusal is the error if there are any values.
	Refusal error
}

// assign lists the image's types, and finds the place of each source among them, or -1.
func (d *imageDecoder) assign() {
	for _, s := range d.sources {
		tracked, place := d.upTo(1, "a flag") == 1, slices.Index(d.types, s.Type)
		if place < 0 && s.Type != nil {
			place, d.types, d.tracked = len(d.types), append(d.types, s.Type), append(d.tracked, false)
		}
		if place >= 0 && tracked {
			d.tracked[place] = true
		}
		d.places, d.marked = append(d.places, place), append(d.marked, tracked)
	}
}

// regroup renumbers the types of a shard's tables, where some are left out or have become
// one. Tables that then have the same types are joined in order, at the place of the first.
func (d *imageDecoder) regroup(s *shardDraft) {
	var groups [][]int
	groupOf := map[string]int{}
	for i := range s.tables {
		if !d.renumber(&s.tables[i], len(s.rows[i])) {
			continue
		}
		key := fmt.Sprint(slices.Sorted(slices.Values(s.tables[i].types)))
		if _, ok := groupOf[key]; !ok {
			groupOf[key], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[key]] = append(groups[groupOf[key]], i)
	}
	tables, rows := make([]tableImage, len(groups)), make([][]uint16, len(groups))
	for n, group := range groups {
		tables[n], rows[n] = d.join(s, group, n+1)
	}
	s.tables, s.rows = tables, rows
}

// renumber reports whether the table is kept. An empty one that loses a type is
// not, or it would move another forward in the order of iteration.
func (d *imageDecoder) renumber(t *tableImage, rows int) bool {
	var kept tableImage
	for i, n := range t.types {
		switch place := d.places[n]; {
		case place < 0:
		case !slices.Contains(kept.types, place):
			kept.types, kept.values, kept.marks = append(kept.types, place), append(kept.values, t.values[i]), append(kept.marks, t.marks[i])
		case rows > 0:
			d.Fail(fmt.Errorf("an entity has two components that both become %v; discard one with shoal.Discard", d.types[place].Go))
		}
	}
	whole := len(kept.types) == len(t.types)
	*t = kept
	return whole || rows > 0
}

func (d *imageDecoder) join(s *shardDraft, group []int, number int) (t tableImage, rows []uint16) {
	t.number, t.types = number, s.tables[group[0]].types
	for _, i := range group {
		rows = append(rows, s.rows[i]...)
	}
	t.values, t.marks = make([]unsafe.Pointer, len(t.types)), make([]unsafe.Pointer, len(t.types))
	for column, place := range t.types {
		typ, done := d.types[place], 0
		if len(rows) > 0 && typ.size > 0 {
			t.values[column] = typ.allocColumn(len(rows), number*len(t.types)+column)
		}
		if len(rows) > 0 && d.tracked[place] {
			t.marks[column] = ValueOf(&slices.Repeat([]Mark{{d.clock, d.clock}}, len(rows))[0]).p
		}
		for _, i := range group {
			from, n := s.tables[i], len(s.rows[i])
			j := slices.Index(from.types, place)
			copyRows(typ.Go, t.values[column], done, from.values[j], n)
			copyRows(reflect.TypeFor[Mark](), t.marks[column], done, from.marks[j], n)
			done += n
		}
	}
	return t, rows
}

// copyRows copies between untyped columns of t, if there are both.
func copyRows(t reflect.Type, dst unsafe.Pointer, first int, src unsafe.Pointer, n int) {
	if dst != nil && src != nil {
		reflect.Copy(reflect.SliceAt(t, dst, first+n).Slice(first, first+n), reflect.SliceAt(t, src, n))
	}
}
