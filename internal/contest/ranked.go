package contest

import (
	"runtime"
	"sync/atomic"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/crew"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Ranked claims are settled by deferred acceptance. In each round a key keeps the
// highest lots among its holders and its new askers, and the others ask for the next
// on their lists. All keys go by the same lots, so the highest is never turned away,
// the second only by the first, and so on: the end is that of choosing in turn.

// ranking is what a Contest needs for ranked claims alone. It keeps the Contest's stages.
type ranking[K comparable] struct {
	lists   lists[K]
	places  []place // by an entity's number
	halls   []hall  // by bucket, if keys have room for several
	crew    crew.Crew
	arrived atomic.Int32 // members of the crew
}

// A place is an entity's list, from the key that it holds or asks for.
type place struct{ generation, at, end uint32 }

// Room returns how many entities a key has room for.
type Room[K comparable] func(key K) int

// BeginRanked follows Begin, in a contest of ranked claims.
func (c *Contest[K]) BeginRanked() {
	if c.ranking == nil {
		c.ranking = new(ranking[K])
	}
	r := c.ranking
	r.lists.empty(len(c.scratch), !c.packer.bytewise)
	r.places, r.halls = buffer.Resize(r.places, len(c.standings)), buffer.Extend(r.halls, len(c.held))
	for i := range r.halls {
		r.halls[i].empty()
	}
}

// Rank enters an entity that is on the board for some keys, the best first.
func (c *Contest[K]) Rank(worker int, e entity.ID, keys []K) {
	r, at := c.ranking, uint32(0)
	if len(keys) > 0 {
		at = r.lists.put(worker, keys)
		c.Trays[worker][Asking].Add(e, keys[0])
	}
	r.places[c.number(e)] = place{e.Generation(), at, at + uint32(len(keys))}
}

// RankedKey returns the key that e has won, if any. Any handle will do.
func (c *Contest[K]) RankedKey(e entity.ID) (key K, ok bool) {
	if len(c.standings) == 0 { // no contest has begun
		return key, false
	}
	if i := c.number(e); uint(i) < uint(len(c.standings)) && c.standings[i] == c.losing {
		if p := c.ranking.places[i]; p.generation == e.Generation() && p.at < p.end {
			return c.ranking.lists.key(p.at), true
		}
	}
	return key, false
}

// fewestShared is how many entries a round must have to be worth sharing.
const fewestShared = 512

// SettleRanked returns the step that takes the place of Seal and the settling of
// buckets. With a nil room, each key has room for one. The number of rounds is not
// known in advance, so the step's tasks form a crew.
func (c *Contest[K]) SettleRanked(room Room[K]) step.Step {
	settle := func(member, bucket int) { c.settleRanked(member, bucket, room) }
	return step.New(func() (tasks, size int) {
		c.ranking.arrived.Store(0)
		c.ranking.crew.Open()
		if tasks, size = 1, c.packed[c.filling].len()+c.wide[c.filling].len(); size >= fewestShared {
			tasks = min(len(c.scratch), len(c.held), runtime.GOMAXPROCS(0))
		}
		return tasks, size
	}, func(_, _ int) {
		// The first to come leads, since a failure elsewhere can keep any task from running.
		r := c.ranking
		if member := int(r.arrived.Add(1)) - 1; member > 0 {
			r.crew.Help(member)
			return
		}
		defer r.crew.Close()
		for salt, more := c.salt, true; more; {
			buckets, entries := c.Seal()
			c.salt, c.cold, more = salt, false, entries > 0 // the lots stay, and the board has no prizes
			r.crew.Each(buckets, entries >= fewestShared, settle)
		}
	})
}

// settleRanked plays a round in one bucket, and enters those turned away for the next.
func (c *Contest[K]) settleRanked(member, bucket int, room Room[K]) {
	s, entries := c.gather(member, bucket)
	if entries == 0 {
		return
	}
	r, held := c.ranking, &c.held[bucket]
	held.reserve(entries)
	if room == nil {
		c.keepHighest(s, held)
	} else {
		c.seat(s, held, &r.halls[bucket], room)
	}
	// Each stage is a short loop, so that its cache misses overlap.
	var positions [batchSize]uint32
	tray := &c.Trays[member][Asking]
	for losers := s.losers; len(losers) > 0; {
		batch := losers[:min(len(losers), batchSize)]
		losers = losers[len(batch):]
		for i, at := range positions[:c.advance(r.places, batch, &positions)] {
			tray.Add(batch[i].entity, r.lists.key(at))
		}
	}
	c.postTrays(member)
}

// advance moves losers down their lists. It brings those who have another key to
// the front, with its position, and returns how many they are.
func (c *core) advance(places []place, losers []entry, positions *[batchSize]uint32) (n int) {
	var ends [batchSize]uint32
	for i := range losers {
		p := &places[c.number(losers[i].entity)]
		p.at++
		positions[i], ends[i] = p.at, p.end
	}
	for i := range losers {
		if losers[n], positions[n] = losers[i], positions[i]; positions[i] < ends[i] {
			n++
		}
	}
	return n
}

// keepHighest leaves each key to the highest lot, and lists the others as losers.
func (c *core) keepHighest(s *scratch, held *table) {
	losers := s.losers[:0]
	for _, run := range s.runs {
		s.warmth += held.warmUp(run)
		for _, claim := range run {
			slot := held.find(claim.key)
			if *slot == 0 {
				held.entries = append(held.entries, claim)
				*slot = uint32(len(held.entries))
				continue
			}
			holder := &held.entries[*slot-1]
			stays, goes := holder.entity.Bits(), claim.entity.Bits() // as words, which swap without a branch
			if c.lot(claim.entity) > c.lot(holder.entity) {
				stays, goes = goes, stays
			}
			holder.entity, losers = entity.FromBits(stays), append(losers, entry{claim.key, entity.FromBits(goes)})
		}
	}
	s.losers = losers
}
