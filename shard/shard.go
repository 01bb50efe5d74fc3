// Package shard holds entity slots: their atomic generation counters, the set
// of free ones, and the reservation of handles from that set. It is a part of
// the engine; programs that only use package shoal need not import it.
package shard

import (
	"math/bits"
	"sync/atomic"

	"github.com/shoal-ecs/shoal/entity"
)

// Size is the number of slots in a shard. Shard n has the indices from n*Size.
const Size = 1 << 14

// MaxGeneration is a slot's last generation. When that entity dies, the slot
// is retired, because wrapping round would revive old handles.
const MaxGeneration = dead - 1

const (
	dead  = 1 << 31
	words = Size / 64
)

type slot struct {
	// state is 0 before the first use, the generation while its entity lives,
	// and the generation with the dead bit after. It is used through sync/atomic
	// because go.uber.org/atomic's is 8 bytes wide, which would double a slot.
	state uint32
	place uint32 // 0 unless alive
}

func (s *slot) load() uint32 { return atomic.LoadUint32(&s.state) }

// Shard is a fixed range of slots. Each live one holds a place: any number but
// 0, by which the owner finds the entity's data. A handle passed to a method
// must have an index within the shard.
//
// [Shard.Alive] is safe from any goroutine at any time. For the other methods
// the owner must keep writers apart from each other and from readers.
type Shard struct {
	first      uint32
	live, free int32
	from       uint32             // no slot below this word of used is free
	full       [words / 64]uint64 // the words of used that are all ones
	used       [words]uint64      // live or retired slots
	slots      [Size]slot
}

// Init makes a zero Shard the shard with the given number.
func (s *Shard) Init(number int) {
	s.first, s.free = uint32(number)*Size, Size
	if number == 0 {
		s.use(0) // index 0 is never issued
	}
}

// Alive reports whether e is the handle of a live entity.
func (s *Shard) Alive(e entity.ID) bool {
	return s.slots[e.Index()%Size].load() == e.Generation() && int32(e.Generation()) > 0
}

// Place returns the place of e, or 0 if it is not alive.
func (s *Shard) Place(e entity.ID) uint32 {
	// A forged handle may equal a dead slot's state, but that slot's place is 0.
	if slot := &s.slots[e.Index()%Size]; slot.load() == e.Generation() {
		return slot.place
	}
	return 0
}

// Move changes the place of the live entity e.
func (s *Shard) Move(e entity.ID, place uint32) { s.slots[e.Index()%Size].place = place }

// Len returns the number of live entities.
func (s *Shard) Len() int { return int(s.live) }

// Free returns the number of free slots.
func (s *Shard) Free() int { return int(s.free) }

// Last returns the last handle issued at index. Its generation is 0 if none was.
func (s *Shard) Last(index uint32) entity.ID {
	return entity.New(index, s.slots[index%Size].load()&^dead)
}

// Next returns the next handle of the lowest free slot. The shard must not be
// full. Next counts as a write, since it remembers where it looked.
func (s *Shard) Next() entity.ID {
	return inline(func() entity.ID {
		free := ^s.used[s.from%words]
		if free == 0 {
			s.from = uint32(s.lowestWord())
			free = ^s.used[s.from%words]
		}
		return s.successor(s.first + s.from*64 + uint32(bits.TrailingZeros64(free)))
	})
}

func (s *Shard) lowestWord() uint {
	group := 0
	for s.full[group] == ^uint64(0) {
		group++
	}
	return uint(group*64+bits.TrailingZeros64(^s.full[group])) % words
}

// Occupy brings e to life. Its slot must be free.
func (s *Shard) Occupy(e entity.ID, place uint32) {
	i := e.Index() % Size
	s.live++
	s.slots[i].set(e.Generation(), place)
	s.use(i)
}

// Release ends the life of the live entity e.
func (s *Shard) Release(e entity.ID) {
	inline(func() bool {
		i := e.Index() % Size
		s.live--
		s.slots[i].set(e.Generation()|dead, 0)
		if e.Generation() != MaxGeneration {
			s.free++
			s.from = min(s.from, i/64)
			s.used[i/64] &^= 1 << (i % 64)
			s.full[i/64/64] &^= 1 << (i / 64 % 64)
		}
		return true
	})
}

// Discard uses up e without its ever being alive. Its slot must be free.
func (s *Shard) Discard(e entity.ID) {
	i := e.Index() % Size
	s.slots[i].set(e.Generation()|dead, 0)
	if e.Generation() == MaxGeneration {
		s.use(i)
	}
}

func (s *Shard) use(i uint32) {
	s.free--
	if s.used[i/64] |= 1 << (i % 64); s.used[i/64] == ^uint64(0) {
		s.full[i/(64*64)] |= 1 << (i / 64 % 64)
	}
}

func (s *Shard) successor(index uint32) entity.ID {
	return entity.New(index, s.slots[index%Size].load()&^dead+1)
}

// inline lets a function that is over the compiler's budget be inlined, since
// the body of a function literal does not count against it.
func inline[T any](f func() T) T { return f() }
