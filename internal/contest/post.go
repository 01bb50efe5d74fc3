package contest

import (
	"hash/maphash"

	"github.com/shoal-ecs/shoal/internal/inline"

	"github.com/shoal-ecs/shoal/entity"
)

// Role says what an entity does under its key.
type Role uint8

// The first is for claims, and the others for pairs. Ranked claims are Asking too.
const (
	Claiming Role = iota
	Offering
	Asking
	roles
)

// batchSize is how many entries are posted together. Each step of posting is
// then a short loop, in which the processor overlaps many entries.
const batchSize = 128

// Tray collects single entries into a batch. It belongs to one worker.
type Tray[K comparable] struct {
	entities [batchSize]entity.ID
	keys     []K
	contest  *Contest[K]
	worker   int
	role     Role
	_        [64]byte // keeps workers off each other's cache lines
}

func (c *Contest[K]) newTrays(worker int) (trays [roles]Tray[K]) {
	for role := range roles {
		trays[role] = Tray[K]{contest: c, worker: worker, role: role}
	}
	return trays
}

// Add is [Contest.Post] for one entity.
func (t *Tray[K]) Add(e entity.ID, key K) {
	inline.Call(func() *Tray[K] {
		if len(t.keys) == cap(t.keys) {
			t.makeRoom()
		}
		n := len(t.keys)
		t.keys = t.keys[:n+1]
		t.keys[n], t.entities[uint(n)%batchSize] = key, e
		return t
	})
}

func (t *Tray[K]) makeRoom() {
	if t.post(); t.keys == nil {
		t.keys = make([]K, 0, batchSize)
	}
}

func (t *Tray[K]) post() {
	t.contest.Post(t.worker, t.role, t.entities[:len(t.keys)], t.keys)
	t.empty()
}

func (t *Tray[K]) empty() {
	if !t.contest.packer.bytewise {
		clear(t.keys) // they may hold pointers
	}
	t.keys = t.keys[:0]
}

// Post enters entities that are on the board, each under its key.
func (c *Contest[K]) Post(worker int, role Role, entities []entity.ID, keys []K) {
	var side uint64
	if role == Offering {
		side = offered
	}
	batch := &c.scratch[worker].batch
	for len(keys) > 0 {
		n := c.packer.pack(batch[:], keys[:min(len(keys), batchSize)])
		if n > 0 {
			c.postPacked(worker, role, side, batch[:n], entities)
		} else {
			bucket := bucketOf(maphash.Comparable(c.seed, keys[0]), len(c.held))
			c.wide[c.filling].pockets[worker].push([]wideEntry[K]{{keys[0], entity.FromBits(entities[0].Bits() | side)}}, []uint8{uint8(bucket)})
			n, batch[0] = 1, entry{wide, entities[0]}
			c.presumeWon(worker, role, batch[:1])
		}
		entities, keys = entities[n:], keys[n:]
	}
}

func (c *core) postPacked(worker int, role Role, side uint64, batch []entry, entities []entity.ID) {
	for i, e := range entities[:len(batch)] {
		batch[i].entity = entity.FromBits(e.Bits() | side)
	}
	c.presumeWon(worker, role, batch)
	var to [batchSize]uint8
	if buckets := len(c.held); buckets > 1 {
		for i := range batch {
			to[i] = uint8(bucketOf(uint64(batch[i].key)*golden, buckets))
		}
	}
	c.packed[c.filling].pockets[worker].push(batch, to[:])
}

// presumeWon has claims win at once. Most do, and here the board is written shard
// by shard, so settling only has to reach the losers.
func (c *core) presumeWon(worker int, role Role, batch []entry) {
	switch {
	case role != Claiming:
	case c.retrying:
		c.awardAgain(batch)
	default:
		c.award(&c.scratch[worker].pen, batch)
	}
}

// bucketOf spreads hashes over the buckets by their high bits.
func bucketOf(hash uint64, buckets int) int { return int(hash >> 32 * uint64(buckets) >> 32) }
