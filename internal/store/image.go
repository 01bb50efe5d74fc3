package store

import (
	"slices"
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/shard"
)

// Image is the contents of a store, apart from any. Making one can fail and
// installing it cannot, so a store is either replaced whole or left alone.
// It belongs to one goroutine, and is used up by [Store.Install].
type Image struct {
	clock   uint64
	types   []*Type // of the store it came from; only Go is looked at
	tracked []bool  // by index in types
	shards  []shardImage
}

type shardImage struct {
	slots  *Shard // without tables; a store that lacks the shard adopts it
	tables []tableImage
}

type tableImage struct {
	number   int
	types    []int // indices in Image.types
	entities []entity.ID
	// For each of the types, arrays as long as entities, or nil.
	values, marks []unsafe.Pointer
}

// Codec returns the type's codec.
func (t *Type) Codec() *codec.Codec {
	t.once.Do(func() { t.codec = codec.Compile(t.Go) })
	return t.codec
}

// UsedTypes has an entry for each type that some table has, which says whether
// it has any values. Nothing may change beside it.
func (s *Store) UsedTypes() (hasValues map[*Type]bool) {
	hasValues = map[*Type]bool{}
	for _, sh := range s.Shards() {
		for _, t := range sh.Tables() {
			for _, typ := range t.Archetype.Types {
				hasValues[typ] = hasValues[typ] || len(t.Entities) > 0
			}
		}
	}
	return hasValues
}

// Image returns a deep copy of the store's contents. Nothing may change beside it.
func (s *Store) Image() (*Image, error) {
	shards := s.Shards()
	img := &Image{clock: s.Clock, types: s.Types(), shards: make([]shardImage, len(shards))}
	for _, t := range img.types {
		img.tracked = append(img.tracked, t.Tracked())
	}
	errs := make([]error, len(shards))
	eachShard(len(shards), func(n int) { img.shards[n], errs[n] = shards[n].image() })
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return img, nil
}

func (sh *Shard) image() (shardImage, error) {
	img := shardImage{slots: newShard(sh.Number)}
	img.slots.Shard = sh.Shard
	for _, t := range sh.Tables() {
		table := tableImage{number: t.number(), entities: slices.Clip(slices.Clone(t.Entities))}
		for _, typ := range t.Archetype.Types {
			var values, marks unsafe.Pointer
			if n := len(t.Entities); n > 0 && typ.size > 0 {
				values = typ.allocColumn(n, t.number()*len(t.columns)+t.find(typ))
				if err := typ.Codec().Copy(values, t.Column(typ).p, n); err != nil {
					return img, err
				}
			}
			if m := t.Marks(typ); len(m) > 0 {
				marks = unsafe.Pointer(&slices.Clone(m)[0]) // a column is an untyped array
			}
			table.types = append(table.types, typ.ID)
			table.values, table.marks = append(table.values, values), append(table.marks, marks)
		}
		img.tables = append(img.tables, table)
	}
	return img, nil
}

// Alive reports whether e is alive in the image.
func (img *Image) Alive(e entity.ID) bool {
	n := uint(e.Index() / shard.Size)
	return n < uint(len(img.shards)) && img.shards[n].slots.Alive(e)
}

// Len returns the number of live entities.
func (img *Image) Len() (n int64) {
	for _, sh := range img.shards {
		n += int64(sh.slots.Len())
	}
	return n
}

// Slots returns the number of slots in the image's shards.
func (img *Image) Slots() uint64 { return uint64(len(img.shards)) * shard.Size }

// Install replaces the store's contents with the image's. Nothing may use the
// store meanwhile but Alive, Len and the registration of types.
func (s *Store) Install(img *Image) {
	s.Clock = img.clock
	types := make([]*Type, len(img.types))
	for i, t := range img.types {
		if types[i] = s.Component(t.Go); img.tracked[i] {
			s.Track(types[i])
		}
	}
	for _, t := range s.Types() {
		t.views = nil
	}
	s.grow(len(img.shards)-1, func(n int) *Shard { return img.shards[n].slots })
	s.dropSlabs()
	shards := s.Shards()
	eachShard(len(shards), func(n int) {
		if n < len(img.shards) {
			shards[n].install(img.shards[n], types)
			return
		}
		// A shard cannot go while Alive may be reading it, but one that was
		// never used behaves exactly like one that does not exist.
		shards[n].install(shardImage{slots: newShard(n)}, types)
	})
	s.era.Inc()
}

func (sh *Shard) install(img shardImage, known []*Type) {
	sh.Lock()
	defer sh.Unlock()
	sh.reset()
	if sh != img.slots {
		sh.Assign(&img.slots.Shard)
	}
	sh.setRoomy(true)
	for _, from := range img.tables {
		types := make([]*Type, len(from.types))
		for i, number := range from.types {
			types[i] = known[number]
		}
		t := sh.addTable(sh.store.archetype(types), from.number)
		if t.Entities = from.entities; len(t.Entities) == 0 {
			continue
		}
		for i, typ := range types {
			if j := t.find(typ); j >= 0 {
				t.columns[j].base = from.values[i]
				sh.store.publish(typ, t, from.values[i])
			}
			if j := t.find(typ.marks); j >= 0 {
				if t.columns[j].base = from.marks[i]; from.marks[i] == nil {
					t.columns[j].markAll(t)
				}
			}
		}
	}
	for number, t := range sh.tables {
		if t == nil {
			sh.unused = append(sh.unused, uint32(number))
		}
	}
}
