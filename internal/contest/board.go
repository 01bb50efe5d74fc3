package contest

import (
	"math/bits"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/shard"
)

// Board shows how each entity stands, by a number. Goroutines may work on
// different entities at once.
type Board struct {
	// standings are small and apart from the rest, so that they stay in the
	// cache. Each is losing, winning, or lower if it is from an earlier contest.
	standings []uint8
	// direct is standings if an entity's number is its index, and else empty: then the roster has them.
	direct []uint8
	roster roster
	losing uint8 // winning is the next number
	cold   bool  // there are too many prizes for the cache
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
	numbers, sparse := shards*shard.Size, shards > 1 && entities < shards*(shard.Size/sparseness)
	if b.roster = b.roster[:0]; sparse {
		b.roster.reset(entities)
		numbers = len(b.roster)
	}
	if numbers > cap(b.standings) {
		b.standings = make([]uint8, numbers, 2*numbers)
	} else if numbers > len(b.standings) {
		b.standings = b.standings[:numbers]
	}
	if b.direct = b.standings; sparse {
		b.direct = nil
	}
	for len(b.lines)*shard.Size < numbers {
		b.lines = append(b.lines, new([shard.Size]uint32))
	}
	b.cold, b.pages = false, buffer.Extend(b.pages, entities/pageLines+workers)
	b.taken.Store(0)
}

// number returns the number of an entity that has entered.
func (b *Board) number(e entity.ID) uint32 {
	if b.direct != nil {
		return e.Index()
	}
	return b.roster.number(e, false)
}

// Enter is the quick way to make e a loser. If it returns false, EnterAll must decide.
func (b *Board) Enter(e entity.ID) bool {
	if i := uint(e.Index()); i < uint(len(b.direct)) && b.direct[i] < b.losing {
		b.direct[i] = b.losing
		return true
	}
	return false
}

// EnterAll makes losers of live entities, up to the first that was not absent. It returns how many were.
func (b *Board) EnterAll(entities []entity.ID) int {
	standings, losing, sparse := b.standings, b.losing, b.direct == nil
	for n, e := range entities {
		i := e.Index()
		if sparse {
			i = b.roster.number(e, true)
		}
		if standings[i] >= losing {
			return n
		}
		standings[i] = losing
	}
	return len(entities)
}

func (b *Board) lose(e entity.ID) { b.standings[b.number(e)] = b.losing }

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
			i := b.number(e.entity)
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
		i := b.number(e.entity)
		line := b.lines[i/shard.Size][i%shard.Size]
		p := &b.pages[line/pageLines][line%pageLines]
		b.standings[i], p.low, p.high = b.losing+1, uint32(e.key), uint32(e.key>>32)
	}
}

// MayHaveWon is a quick test, which is never false if e has a Prize. Any handle will do.
func (b *Board) MayHaveWon(e entity.ID) bool {
	return uint(e.Index()) >= uint(len(b.direct)) || b.direct[e.Index()] > b.losing
}

// Prize is what an entity has won, if anything. It is a plain value.
type Prize struct {
	// Bits are the code of a key, or the handle of a partner.
	Bits uint64
	Won  bool
}

// Prize returns what e has won. Any handle will do.
func (b *Board) Prize(e entity.ID) Prize {
	if len(b.standings) == 0 {
		return Prize{}
	}
	if i := b.number(e); uint(i) < uint(len(b.standings)) && b.standings[i] > b.losing {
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
	if !b.cold || len(entities) == 0 || uint(entities[0].Index()) >= uint(len(b.direct)) {
		return 0
	}
	number := int(entities[0].Index() / shard.Size)
	standings, lines := (*[shard.Size]uint8)(b.direct[number*shard.Size:]), b.lines[number]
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
