package contest

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
)

// offered marks the entity of an offer's entry. No live entity's handle has this bit.
const offered = 1 << 63

// sideOf returns 1 for the entity of an offer, and else 0.
func sideOf(e entity.ID) uint64 { return uint64(e.Generation() >> 31) }

// A draw is an entity with its lot.
type draw struct {
	lot    uint64
	entity entity.ID
}

// SettlePairs makes as many pairs as it can under each key of a bucket.
func (c *Contest[K]) SettlePairs(worker, bucket int) {
	c.settlePairs(c.gather(worker, bucket))
}

func (c *core) settlePairs(s *scratch, n int) {
	entries := s.sift(n)
	t := &s.table
	t.entries = entries[:0]
	t.reserve(len(entries))
	t.entries = entries
	// Chain the entries of each key, from the latest.
	earlier := buffer.Resize(s.earlier, len(entries))
	s.earlier = earlier
	for i := range entries {
		slot := t.find(entries[i].key)
		earlier[i], *slot = *slot, uint32(i+1)
	}
	pairs := s.pairs[:0]
	for i := len(entries) - 1; i >= 0; i-- {
		j := earlier[i]
		switch {
		case j == 0: // alone, or met from a later entry
		case earlier[j-1] == 0:
			if a, b := entries[i].entity, entries[j-1].entity; sideOf(a) != sideOf(b) {
				pairs = appendPair(pairs, a, b)
			}
		default:
			pairs = c.pairCrowd(s, uint32(i+1), pairs)
		}
	}
	s.pairs = pairs
	c.award(&s.pen, pairs) // in a loop of their own, the cache misses overlap
}

func appendPair(pairs []entry, a, b entity.ID) []entry {
	x, y := a.Bits()&^offered, b.Bits()&^offered
	return append(pairs, entry{code(y), entity.FromBits(x)}, entry{code(x), entity.FromBits(y)})
}

// sift returns the gathered entries whose key may have both sides, which as a rule few have.
func (s *scratch) sift(n int) []entry {
	size := bits.Len(uint(n)) + 2
	sides, shift := buffer.Resize(s.sides, 1<<size), uint(64-size)
	s.sides = sides
	clear(sides)
	for _, run := range s.runs {
		noteSides(sides, shift, run)
	}
	kept := s.table.entries[:0]
	for _, run := range s.runs {
		for ; len(run) > 0; run = run[min(len(run), 64):] {
			for both := bothSides(sides, shift, run[:min(len(run), 64)]); both != 0; both &= both - 1 {
				kept = append(kept, run[bits.TrailingZeros64(both)])
			}
		}
	}
	return kept
}

// noteSides takes four entries at a time, because a store can hold up the loads
// that follow it until its address is known.
func noteSides(sides [][2]uint8, shift uint, run []entry) {
	at := func(e *entry) *uint8 { return &sides[e.key.hash()>>(shift%64)][sideOf(e.entity)%2] }
	for ; len(run) >= 4; run = run[4:] {
		a, b, c, d := at(&run[0]), at(&run[1]), at(&run[2]), at(&run[3])
		*a, *b, *c, *d = 1, 1, 1, 1
	}
	for i := range run {
		*at(&run[i]) = 1
	}
}

// bothSides returns a bit for each entry, without a branch that could not be predicted.
func bothSides(sides [][2]uint8, shift uint, run []entry) (both uint64) {
	for i := len(run) - 1; i >= 0; i-- {
		s := &sides[run[i].key.hash()>>(shift%64)]
		both = 2*both + uint64(s[0]&s[1])
	}
	return both
}

// pairCrowd appends the pairs of a chain of entries, and takes the chain apart.
func (c *core) pairCrowd(s *scratch, latest uint32, pairs []entry) []entry {
	sides := &s.draws
	sides[0], sides[1] = sides[0][:0], sides[1][:0]
	for at := latest; at != 0; {
		e := s.table.entries[at-1].entity
		sides[sideOf(e)] = append(sides[sideOf(e)], draw{c.lot(e), e})
		at, s.earlier[at-1] = s.earlier[at-1], 0
	}
	n := min(len(sides[0]), len(sides[1]))
	sortFirst(sides[0], n)
	sortFirst(sides[1], n)
	for i := range n {
		pairs = appendPair(pairs, sides[0][i].entity, sides[1][i].entity)
	}
	return pairs
}

// sortFirst brings the n lowest lots to the front, in order.
func sortFirst(draws []draw, n int) {
	const few = 4
	if n > few {
		slices.SortFunc(draws, func(a, b draw) int { return cmp.Compare(a.lot, b.lot) })
		return
	}
	for i := range n {
		best, lot := i, draws[i].lot
		for j := i + 1; j < len(draws); j++ {
			if draws[j].lot < lot {
				best, lot = j, draws[j].lot
			}
		}
		draws[i], draws[best] = draws[best], draws[i]
	}
}
