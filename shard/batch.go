package shard

import (
	"math/bits"

	"github.com/shoal-ecs/shoal/entity"
)

// OccupyLowest fills handles with those of the lowest free slots, and brings
// them to life at the places from place on. There must be enough free slots.
func (s *Shard) OccupyLowest(handles []entity.ID, place uint32) {
	s.live += int32(len(handles))
	s.free -= int32(len(handles))
	for n := 0; n < len(handles); {
		word := s.lowestWord()
		free, first := ^s.used[word], s.first+uint32(word)*64
		for ; free != 0 && n < len(handles); free &= free - 1 {
			index := first + uint32(bits.TrailingZeros64(free))
			slot := &s.slots[index%Size]
			generation := slot.load()&^dead + 1
			slot.set(generation, place+uint32(n))
			handles[n] = entity.New(index, generation)
			n++
		}
		if s.used[word] = ^free; free == 0 {
			s.full[word/64] |= 1 << (word % 64)
		}
	}
}

// ReleaseAll is [Shard.Release] for each handle.
func (s *Shard) ReleaseAll(handles []entity.ID) {
	s.live -= int32(len(handles))
	// Neighbouring rows mostly share a word of the free set, so gather their bits.
	var word uint32
	var freed uint64
	for _, e := range handles {
		i := e.Index() % Size
		s.slots[i].set(e.Generation()|dead, 0)
		if i/64 != word {
			s.vacate(word, freed)
			word, freed = i/64, 0
		}
		if e.Generation() != MaxGeneration {
			freed |= 1 << (i % 64)
		}
	}
	s.vacate(word, freed)
}

func (s *Shard) vacate(word uint32, slots uint64) {
	if slots != 0 {
		s.free += int32(bits.OnesCount64(slots))
		s.from = min(s.from, word)
		s.used[word%words] &^= slots
		s.full[word%words/64] &^= 1 << (word % 64)
	}
}

// Assign makes s the same as other, a shard of the same number. Alive stays
// safe meanwhile, and answers for the old state or the new.
func (s *Shard) Assign(other *Shard) {
	s.live, s.free, s.from, s.full, s.used = other.live, other.free, other.from, other.full, other.used
	for i := range s.slots {
		s.slots[i].assign(&other.slots[i])
	}
}
