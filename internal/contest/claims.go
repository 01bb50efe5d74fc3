package contest

import (
	"github.com/shoal-ecs/shoal/entity"
)

// Again is what a loser asks for next, if anything. The salt is the round's.
type Again[K comparable] func(e entity.ID, lost K, salt uint64) (K, bool)

// SettleClaims gives each key of a bucket to one of those who ask for it, unless
// an earlier round has. If again is not nil, it enters losers for the next round.
func (c *Contest[K]) SettleClaims(worker, bucket int, again Again[K]) {
	s, entries := c.gather(worker, bucket)
	if entries == 0 {
		return
	}
	c.awardAgain(s.wide) // now that they have their codes
	losers := c.settleClaims(s, entries, bucket, again != nil)
	if again == nil {
		return
	}
	for _, claim := range losers {
		if key, ok := again(claim.entity, c.key(claim.key), c.salt); ok {
			c.Trays[worker][Claiming].Add(claim.entity, key)
		}
	}
	c.postTrays(worker) // or Seal would, for all workers in turn
}

// settleClaims returns the losers.
func (c *core) settleClaims(s *scratch, entries, bucket int, moreRounds bool) []entry {
	held := &c.held[bucket]
	if !moreRounds && len(held.entries) == 0 {
		held = &s.table // which is in the cache
		held.entries = held.entries[:0]
	}
	held.reserve(entries)
	settled := uint32(len(held.entries))
	losers := s.losers[:0]
	for _, run := range s.runs {
		for _, claim := range run {
			slot := held.find(claim.key)
			if *slot == 0 {
				held.entries = append(held.entries, claim)
				*slot = uint32(len(held.entries))
				continue
			}
			if holder := &held.entries[*slot-1]; *slot > settled {
				// Either is as likely to win, so choose without a branch.
				winner, loser := holder.entity.Bits(), claim.entity.Bits()
				if c.lot(claim.entity) > c.lot(holder.entity) {
					winner, loser = loser, winner
				}
				holder.entity, claim.entity = entity.FromBits(winner), entity.FromBits(loser)
			}
			losers = append(losers, claim)
		}
	}
	s.losers = losers
	for _, claim := range losers {
		c.lose(claim.entity)
	}
	return losers
}

// Key returns the key that e has won, if any.
func (c *Contest[K]) Key(e entity.ID) (key K, ok bool) {
	if prize := c.Prize(e); prize.Won {
		return c.key(code(prize.Bits)), true
	}
	return key, false
}
