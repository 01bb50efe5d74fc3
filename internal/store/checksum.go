package store

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/hash"
	"github.com/shoal-ecs/shoal/shard"
)

// The hashes here know a type by seeds[its ID], since IDs depend on the order of registration.
// Nothing may change beside them.

// Digest returns the shard's share of a world's digest: a total over its entities and their values.
func (sh *Shard) Digest(s *codec.Summer, seeds []uint64) (total uint64, err error) {
	for _, t := range sh.order {
		for _, e := range t.Entities {
			total += hash.Mix(e.Bits())
		}
		for _, typ := range t.Archetype.Types {
			sum, err := s.HashEach(typ.Codec(), seeds[typ.ID], t.Entities, t.Column(typ).p)
			if err != nil {
				return 0, err
			}
			total += sum
		}
	}
	return total, nil
}

// words is for arrays of plain numbers, which cannot fail to hash.
var words = sync.OnceValue(func() (c struct{ narrow, wide *codec.Codec }) {
	c.narrow, c.wide = codec.Compile(reflect.TypeFor[uint32]()), codec.Compile(reflect.TypeFor[uint64]())
	return c
})

// Checksum returns a hash of all that a snapshot has of the shard, or 0 if it was never used.
func (sh *Shard) Checksum(s *codec.Summer, seeds []uint64) (uint64, error) {
	used := sh.usedSlots()
	if used == 0 {
		return 0, nil
	}
	// The tables have the handles of the living.
	s.Begin(uint64(sh.Number))
	for i := uint32(0); int(i) < used && sh.Len() < shard.Size; i++ {
		if last := sh.Last(i); !sh.Alive(last) {
			s.Word(last.Bits())
		}
	}
	sum := s.Sum()
	for _, t := range sh.order {
		s.Begin(sum)
		_ = s.Values(words().narrow, unsafe.Pointer(unsafe.SliceData(t.Entities)), 2*len(t.Entities)) // a handle is two of those
		sum = s.Sum()
		for _, typ := range t.Archetype.Types {
			s.Begin(seeds[typ.ID])
			if err := s.Values(typ.Codec(), t.Column(typ).p, len(t.Entities)); err != nil {
				return 0, err
			}
			// Values without marks count as just added when they get them.
			fresh := Mark{sh.store.Clock, sh.store.Clock}
			if marks := t.Marks(typ); slices.ContainsFunc(marks, func(m Mark) bool { return m != fresh }) {
				_ = s.Values(words().wide, ValueOf(&marks[0]).p, 2*len(marks))
			}
			sum += s.Sum()
		}
	}
	return sum, nil
}
