package store

import (
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/shard"
)

// Image is the contents of a store, as they were read from a snapshot. Making one can fail and
// installing it cannot, so a store is either replaced whole or left alone.
// It belongs to one goroutine, and is used up by [Store.Install].
type Image struct {
	clock   uint64
	types   []*Type // only Go is looked at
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
	s.untrackAll()
	types := make([]*Type, len(img.types))
	for i, t := range img.types {
		if types[i] = s.Component(t.Go); img.tracked[i] {
			s.adoptMarks(types[i])
		}
	}
	for _, t := range s.Types() {
		t.views = nil
	}
	s.grow(len(img.shards)-1, func(n int) *Shard { return img.shards[n].slots })
	s.dropSlabs()
	shards := s.Shards()
	var team Team
	team.Each(JobFunc(func(_, n int) {
		if n < len(img.shards) {
			shards[n].install(img.shards[n], types)
			return
		}
		// A shard cannot go while Alive may be reading it, but one that was
		// never used behaves exactly like one that does not exist.
		shards[n].install(shardImage{slots: newShard(n)}, types)
	}), len(shards), true)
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
	sh.listUnused()
}

// listUnused follows the making of tables with given numbers.
func (sh *Shard) listUnused() {
	for number, t := range sh.tables {
		if t == nil {
			sh.unused = append(sh.unused, uint32(number))
		}
	}
}
