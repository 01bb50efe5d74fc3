package contest

import (
	"math/bits"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/shard"
)

// Board shows how each entity stands, by its index. Goroutines may work on
// different entities at once.
type Board struct {
	// standings are small and apart from the rest, so that they stay in the
	// cache. Each is losing, winning, or lower if it is from an earlier contest.
	standings []uint8
	losing    uint8 // winning is the next number
	cold      bool  // there are too many prizes for the cache
	// Only winners need a prize, so the prizes are listed on pages as they are
	// given, and each winner has the line of its own.
	lines []*[shard.Size]uint32 // by shard, so that growing leaves no garbage
	pages []*[pageLines]prize   // nil until first used
	taken atomic.Uint32         // pages
}

const pageLines = 256

// A prize has its value in halves, which keeps it to 12 bytes.
type prize struct{ generation, low, high uint32 }

// A pen is a worker's next line, which is on a page of its own unless it starts one.
type pen uint32

// reset makes all the entities of a world of this size absent.
func (b *Board) reset(workers, shards, entities int) {
	if b.losing += 2; b.losing == 0 {
		clear(b.standings)
		b.losing = 2
	}
	if n := shards * shard.Size; n > cap(b.standings) {
		b.standings = make([]uint8, n, 2*n)
	} else if n > len(b.standings) {
		b.standings = b.standings[:n]
	}
	for len(b.lines) < shards {
		b.lines = append(b.lines, new([shard.Size]uint32))
	}
	b.cold, b.pages = false, buffer.Extend(b.pages, entities/pageLines+workers)
	b.taken.Store(0)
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

// award has each entry win its key as a prize. No entity may have had one before.
func (b *Board) award(p *pen, entries []entry) {
	for len(entries) > 0 {
		if *p%pageLines == 0 {
			number := b.taken.Inc() - 1
			if *p = pen(number * pageLines); b.pages[number] == nil {
				b.pages[number] = new([pageLines]prize)
			}
		}
		line, page := uint32(*p), b.pages[*p/pageLines]
		n := min(len(entries), int(pageLines-line%pageLines))
		for _, e := range entries[:n] {
			i := e.entity.Index()
			page[line%pageLines] = prize{e.entity.Generation(), uint32(e.key), uint32(e.key >> 32)}
			b.standings[i], b.lines[i/shard.Size][i%shard.Size] = b.losing+1, line
			line++
		}
		*p, entries = pen(line), entries[n:]
	}
}

// awardAgain is award for entities that have each had a prize.
func (b *Board) awardAgain(entries []entry) {
	for _, e := range entries {
		i := e.entity.Index()
		line := b.lines[i/shard.Size][i%shard.Size]
		p := &b.pages[line/pageLines][line%pageLines]
		b.standings[i], p.low, p.high = b.losing+1, uint32(e.key), uint32(e.key>>32)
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
	if b.Winning(e) {
		i := e.Index()
		line := b.lines[i/shard.Size][i%shard.Size]
		if p := &b.pages[line/pageLines][line%pageLines]; p.generation == e.Generation() {
			return Prize{uint64(p.high)<<32 | uint64(p.low), true}
		}
	}
	return Prize{}
}

// WarmUp loads the prizes of a chunk's entities, which are of one shard. In these
// short loops the cache misses overlap; in a system's body each would be waited
// for in turn. The result only keeps the loads from being optimised away.
func (b *Board) WarmUp(entities []entity.ID) (sum uint32) {
	if !b.cold || len(entities) == 0 || uint(entities[0].Index()) >= uint(len(b.standings)) {
		return 0
	}
	number := int(entities[0].Index() / shard.Size)
	standings, lines := (*[shard.Size]uint8)(b.standings[number*shard.Size:]), b.lines[number]
	var batch [256]uint32
	for ; len(entities) > 0; entities = entities[min(len(entities), len(batch)):] {
		var n uint
		for _, e := range entities[:min(len(entities), len(batch))] {
			i := e.Index() % shard.Size
			batch[n%256] = i
			n += uint(int(b.losing)-int(standings[i])) >> (bits.UintSize - 1) // 1 for a winner, without a branch
		}
		winners := batch[:n]
		for j, i := range winners {
			winners[j] = lines[i%shard.Size]
		}
		for _, line := range winners {
			sum += b.pages[line/pageLines][line%pageLines].generation
		}
	}
	return sum
}
