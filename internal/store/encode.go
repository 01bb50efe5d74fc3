package store

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/shard"
)

// This file is the shards' part of the snapshot format; see docs/formats.md.

// columnCodecs are for the arrays that are not component values.
type columnCodecs struct{ generation, slot, mark *codec.Codec }

func newColumnCodecs() columnCodecs {
	return columnCodecs{
		codec.Compile(reflect.TypeFor[uint32]()), codec.Compile(reflect.TypeFor[uint16]()), codec.Compile(reflect.TypeFor[Mark]()),
	}
}

// Encode writes the store's contents, and refers to types by their place in
// the given list, which has all that are used. Nothing may change beside it.
func (s *Store) Encode(e *codec.Encoder, types []*Type) {
	e.Uint(s.Clock)
	numbers := map[*Type]int{}
	for i, t := range types {
		numbers[t] = i
		e.Uint(flag(t.Tracked()))
	}
	shards := s.Shards()
	for len(shards) > 1 && shards[len(shards)-1].usedSlots() == 0 {
		shards = shards[:len(shards)-1]
	}
	e.Uint(uint64(len(shards)))
	codecs := newColumnCodecs()
	generations, slots := make([]uint32, shard.Size), make([]uint16, shard.Size)
	for _, sh := range shards {
		// Only the last shard is cut short, so a reader never makes a shard's
		// worth of slots for a few bytes.
		n := shard.Size
		if sh.Number == len(shards)-1 {
			n = sh.usedSlots()
		}
		for i := range generations[:n] {
			generations[i] = sh.Last(uint32(i)).Generation()
		}
		e.Uint(uint64(n))
		e.Values(codecs.generation, ValueOf(&generations[0]).p, n)
		e.Uint(uint64(len(sh.Tables())))
		for _, t := range sh.Tables() {
			t.encode(e, numbers, codecs, slots)
		}
	}
}

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// usedSlots returns the number of slots up to the last that was ever used.
func (sh *Shard) usedSlots() int {
	n := shard.Size
	for n > 0 && sh.Last(uint32(n-1)).Generation() == 0 {
		n--
	}
	return n
}

func (t *Table) encode(e *codec.Encoder, numbers map[*Type]int, codecs columnCodecs, slots []uint16) {
	types := slices.SortedFunc(slices.Values(t.Archetype.Types), func(a, b *Type) int { return numbers[a] - numbers[b] })
	e.Uint(uint64(len(types)))
	for _, typ := range types {
		e.Uint(uint64(numbers[typ]))
	}
	rows := len(t.Entities)
	if e.Uint(uint64(rows)); rows == 0 {
		return
	}
	for row, id := range t.Entities {
		slots[row] = uint16(id.Index() % shard.Size)
	}
	e.Values(codecs.slot, ValueOf(&slots[0]).p, rows)
	for _, typ := range types {
		if !typ.Codec().Empty() {
			e.Values(typ.Codec(), t.Column(typ).p, rows)
		}
		if typ.Tracked() {
			e.Values(codecs.mark, ValueOf(&t.Marks(typ)[0]).p, rows)
		}
	}
}

// imageDecoder reads what Encode wrote. It leaves its errors with the decoder.
type imageDecoder struct {
	*codec.Decoder
	*Image
	codecs columnCodecs
	// These are by the numbers of the file's types.
	sources []Source
	places  []int // in Image.types, or -1
	marked  []bool
}

// DecodeImage reverses [Store.Encode]. The image is only good if d has no error.
func DecodeImage(decoder *codec.Decoder, sources []Source) *Image {
	d := imageDecoder{Decoder: decoder, Image: &Image{clock: decoder.Uint()}, codecs: newColumnCodecs(), sources: sources}
	d.require(d.clock > 0 && d.clock < 1<<63, "the clock is out of range")
	d.assign()
	count := d.upTo(maxShards, "the number of shards")
	d.require(count > 0, "there is no shard")
	// Other cores fill in the slots while this one reads on.
	var group errgroup.Group
	var drafts []*shardDraft
	for n := 0; n < count && d.Err() == nil; n++ {
		if draft := d.shard(n == count-1); d.Err() == nil {
			drafts = append(drafts, draft)
			group.Go(func() error {
				draft.problem = draft.settle(n)
				return nil
			})
		}
	}
	_ = group.Wait() // the problems are taken in order, not as they came
	for _, draft := range drafts {
		if d.require(draft.problem == "", draft.problem) {
			d.shards = append(d.shards, draft.shardImage)
		}
	}
	return d.Image
}

func (d *imageDecoder) require(holds bool, otherwise string) bool {
	if !holds {
		d.Fail(errors.New("malformed data: " + otherwise))
	}
	return d.Err() == nil
}

func (d *imageDecoder) upTo(most int, what string) int {
	n := d.Uint()
	if n > uint64(most) {
		d.Fail(fmt.Errorf("malformed data: %s is %d, above %d", what, n, most))
		return 0
	}
	return int(n)
}

// A shardDraft is a shard as it was read. It passes from the reader to one other goroutine, and back.
type shardDraft struct {
	shardImage
	generations []uint32
	rows        [][]uint16 // each table's slots
	problem     string
}

func (d *imageDecoder) shard(last bool) *shardDraft {
	n := d.upTo(shard.Size, "the number of slots")
	d.require(last || n == shard.Size, "a shard is cut short")
	draft := &shardDraft{generations: Slice[uint32](Value{d.Array(d.codecs.generation, n)}, 0, n)}
	seen := map[string]bool{}
	for range d.upTo(maxTables-1, "the number of tables") {
		t, rows := d.table(len(draft.tables)+1, n)
		key := fmt.Sprint(t.types)
		if !d.require(!seen[key], "two tables have the same components") {
			break
		}
		draft.tables, draft.rows, seen[key] = append(draft.tables, t), append(draft.rows, rows), true
		n -= len(rows)
	}
	if len(d.types) < len(d.sources) && d.Err() == nil {
		d.regroup(draft)
	}
	return draft
}

// settle makes the slots and the tables' handles, or says what is wrong.
func (s *shardDraft) settle(number int) (problem string) {
	generations, first := s.generations, uint32(number)*shard.Size
	if number == 0 && len(generations) > 0 && generations[0] != 0 {
		return "index 0 is in use"
	}
	if len(generations) > 0 && slices.Max(generations) > shard.MaxGeneration {
		return "a generation is out of range"
	}
	s.slots = newShard(number)
	for n, rows := range s.rows {
		entities, place := make([]entity.ID, len(rows)), uint32(n+1)*shard.Size
		for row, i := range rows {
			if int(i) >= len(generations) || generations[i] == 0 {
				return "a row has a slot that is unused, or has another row"
			}
			entities[row], generations[i] = entity.New(first+uint32(i), generations[i]), 0
			s.slots.Occupy(entities[row], place+uint32(row))
		}
		s.tables[n].entities = entities
	}
	for i, generation := range generations {
		if generation != 0 { // no row took it
			s.slots.Discard(entity.New(first+uint32(i), generation))
		}
	}
	s.generations, s.rows = nil, nil
	return ""
}

// table returns a table without its handles, and the slots of its rows.
func (d *imageDecoder) table(number, mostRows int) (t tableImage, slots []uint16) {
	t.number = number
	for range d.upTo(len(d.sources), "the number of a table's types") {
		n := d.upTo(len(d.sources)-1, "a type's number")
		if !d.require(len(t.types) == 0 || n > t.types[len(t.types)-1], "a table's types are out of order") {
			return t, nil
		}
		t.types = append(t.types, n)
	}
	rows := d.upTo(mostRows, "the number of rows")
	slots = Slice[uint16](Value{d.Array(d.codecs.slot, rows)}, 0, rows)
	for i, n := range t.types {
		var values, marks unsafe.Pointer
		if rows > 0 {
			values = d.column(d.sources[n], rows, number*len(t.types)+i)
		}
		if d.marked[n] {
			marks = d.Array(d.codecs.mark, rows)
		}
		t.values, t.marks = append(t.values, values), append(t.marks, marks)
	}
	return t, slots
}

// column reads a type's values. Unless there are too many bytes to allocate on
// trust, they are placed as a table would place them, for the sake of the cache.
func (d *imageDecoder) column(from Source, rows, number int) (values unsafe.Pointer) {
	typ := from.Type
	switch d.Fail(from.Refusal); {
	case d.Err() != nil:
		return nil
	case from.Migration != nil:
		if typ != nil && typ.size > 0 {
			values = typ.allocColumn(rows, number)
		}
		from.Migration.Column(d.Decoder, values, rows)
		return values
	case typ.Codec().Empty():
		if d.Fail(typ.Codec().Storable()); typ.size == 0 {
			return nil
		}
		return typ.allocColumn(rows, number) // all of it is transient
	case typ.size == 0 || typ.size > codec.MaxAdvance/uintptr(rows):
		return d.Array(typ.Codec(), rows)
	}
	values = typ.allocColumn(rows, number)
	d.Values(typ.Codec(), values, rows)
	return values
}
