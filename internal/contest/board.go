package contest

import (
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/shard"
)

// Board shows how each entity stands, by its index. Goroutines may work on
// different entities at once.
type Board struct {
	// standings are small and apart from the prizes, so that they stay in the
	// cache. Each is losing, winning, or lower if it is from an earlier contest.
	standings []uint8
	losing    uint8                // winning is the next number
	cold      bool                 // there are too many prizes for the cache
	prizes    []*[shard.Size]prize // by shard, so that growing leaves no garbage
}

// A prize counts only while its entity is winning. The halves keep it to 12 bytes.
type prize struct{ generation, low, high uint32 }

// open makes all the entities of so many shards absent.
func (b *Board) open(shards int) {
	if b.losing += 2; b.losing == 0 {
		clear(b.standings)
		b.losing = 2
	}
	b.cold = false
	if more := shards - len(b.prizes); more > 0 {
		pages := make([][shard.Size]prize, max(more, shards/8))
		for i := range pages {
			b.prizes = append(b.prizes, &pages[i])
		}
		b.standings = make([]uint8, len(b.prizes)*shard.Size)
	}
}

// Enter makes e a loser, and reports whether it was absent.
func (b *Board) Enter(e entity.ID) bool {
	standing := &b.standings[e.Index()]
	if *standing >= b.losing {
		return false
	}
	*standing = b.losing
	return true
}

// EnterAll is Enter for each entity, up to the first that was not absent. It returns how many were.
func (b *Board) EnterAll(entities []entity.ID) int {
	standings, losing := b.standings, b.losing
	for i, e := range entities {
		if standings[e.Index()] >= losing {
			return i
		}
		standings[e.Index()] = losing
	}
	return len(entities)
}

func (b *Board) lose(e entity.ID) { b.standings[e.Index()] = b.losing }

func (b *Board) award(e entity.ID, value uint64) {
	i := e.Index()
	b.standings[i] = b.losing + 1
	b.prizes[i/shard.Size][i%shard.Size] = prize{e.Generation(), uint32(value), uint32(value >> 32)}
}

// awardKeys has each entry win its key.
func (b *Board) awardKeys(entries []entry) {
	for _, e := range entries {
		b.award(e.entity, uint64(e.key))
	}
}

// Winning reports whether the entity in e's slot has won. Any handle will do.
func (b *Board) Winning(e entity.ID) bool {
	return uint(e.Index()) < uint(len(b.standings)) && b.standings[e.Index()] > b.losing
}

// Prize is what an entity has won, if anything. It is a plain value.
type Prize struct {
	// Bits are the code of a key, or the handle of a partner.
	Bits uint64
	Won  bool
}

// Prize returns what e has won. Any handle will do.
func (b *Board) Prize(e entity.ID) Prize {
	return inline.Call(func() Prize {
		if i := uint(e.Index()); i < uint(len(b.standings)) && b.standings[i] > b.losing {
			if p := &b.prizes[i/shard.Size][i%shard.Size]; p.generation == e.Generation() {
				return Prize{uint64(p.high)<<32 | uint64(p.low), true}
			}
		}
		return Prize{}
	})
}

// WarmUp loads the prizes of a chunk's entities, which are of one shard. In this
// short loop the cache misses overlap; in a system's body each would be waited
// for in turn. The result only keeps the loads from being optimised away.
func (b *Board) WarmUp(entities []entity.ID) (sum uint32) {
	if !b.cold || len(entities) == 0 || int(entities[0].Index()/shard.Size) >= len(b.prizes) {
		return 0
	}
	number := int(entities[0].Index() / shard.Size)
	standings, prizes := (*[shard.Size]uint8)(b.standings[number*shard.Size:]), b.prizes[number]
	for _, e := range entities {
		// Losers all load prize 0, which is cheaper than a branch.
		i := e.Index() % shard.Size
		sum += prizes[i*uint32(standings[i]&1)%shard.Size].generation
	}
	return sum
}
