// Package contest settles who gets what, when parallel tasks enter entities for
// keys. Entries go into buckets by key, and the buckets are settled in parallel.
// The order of entries depends on timing, so only their lots decide an outcome.
package contest

import (
	"hash/maphash"

	"github.com/shoal-ecs/shoal/commands"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/hash"
)

// Contest is one tick's entries and their outcomes. Its zero value is ready for Begin.
//
// One goroutine calls Begin; workers put entities on the board and post them; one
// calls Seal; workers settle the buckets; and anyone reads the board. Retries repeat
// the two steps before the last. The caller keeps these stages apart.
type Contest[K comparable] struct {
	core
	// Trays are by worker and role.
	Trays    [][roles]Tray[K]
	packer   packer[K]
	seed     maphash.Seed
	wide     [2]commands.Queue[wideEntry[K]] // like core.packed
	wideKeys []wideKeys[K]                   // by bucket
}

// core is the part of a Contest that does not depend on the type of its keys.
type core struct {
	Board
	salt uint64
	// The queues have a list per bucket. One takes the entries of a round while
	// the other has those of the round before, which is being settled.
	packed   [2]commands.Queue[entry]
	filling  int
	retrying bool       // the first round is sealed
	held     []table    // by bucket: the keys that are won, if there are retries
	scratch  []*scratch // by worker
}

// An entry is an entity's part in the contest for a key.
type entry struct {
	key    code
	entity entity.ID // see offered
}

type wideEntry[K comparable] struct {
	key    K
	entity entity.ID
}

// scratch is one worker's memory.
type scratch struct {
	batch   [batchSize]entry
	pen     pen
	runs    [][]entry
	wide    []entry
	table   table
	losers  []entry
	sides   [][2]uint8
	earlier []uint32
	draws   [2][]draw
	pairs   []entry  // each entity that is paired, with its partner as the key
	_       [64]byte // keeps workers off each other's cache lines
}

// Begin empties the contest, and readies it for a world of this size. The salt decides all lots.
func (c *Contest[K]) Begin(workers, shards, entities int, salt uint64) {
	if c.scratch == nil {
		c.packer, c.seed = newPacker[K](), maphash.MakeSeed()
	}
	for worker := len(c.scratch); worker < workers; worker++ {
		c.scratch, c.Trays = append(c.scratch, new(scratch)), append(c.Trays, c.newTrays(worker))
	}
	for worker := range c.Trays {
		c.scratch[worker].pen = 0
		for role := range roles {
			c.Trays[worker][role].empty() // of what a failed tick left
		}
	}
	c.reset(len(c.scratch), shards, entities)
	c.salt, c.retrying = salt, false
	c.fill(0)
	// Few enough that posting stays in the cache, and enough to share between workers.
	buckets := min(1+entities/8192, 256)
	c.held, c.wideKeys = buffer.Extend(c.held, buckets), buffer.Extend(c.wideKeys, buckets)
	for i := range buckets {
		c.held[i].entries = c.held[i].entries[:0]
		c.wideKeys[i].reset()
	}
}

// fill empties one of the two sets of queues, and has it take the entries.
func (c *Contest[K]) fill(queue int) {
	c.filling = queue
	c.packed[queue].Reset()
	c.packed[queue].Buffer(len(c.scratch) - 1)
	c.wide[queue].Reset()
	c.wide[queue].Buffer(len(c.scratch) - 1)
}

// Seal ends a round's entries, and returns the number of buckets and of entries.
func (c *Contest[K]) Seal() (buckets, entries int) {
	for worker := range c.Trays {
		for role := range roles {
			c.Trays[worker][role].post()
		}
	}
	_, packed := c.packed[c.filling].Lists()
	_, wide := c.wide[c.filling].Lists()
	c.fill(1 - c.filling)
	c.salt, c.retrying = hash.Mix(c.salt), true
	c.cold = c.cold || packed+wide > max(len(c.standings)/32, 1<<15)
	if packed+wide == 0 {
		return 0, 0
	}
	return len(c.held), packed + wide
}

// gather lists a bucket's entries in the worker's scratch, the wide ones with
// their codes, and returns how many there are.
func (c *Contest[K]) gather(worker, bucket int) (s *scratch, entries int) {
	s = c.scratch[worker]
	s.runs, s.wide = s.runs[:0], s.wide[:0]
	for _, run := range c.packed[1-c.filling].Buffer(worker).Merge(bucket) {
		s.runs, entries = append(s.runs, run), entries+len(run)
	}
	for _, run := range c.wide[1-c.filling].Buffer(worker).Merge(bucket) {
		for i := range run {
			s.wide = append(s.wide, entry{c.wideKeys[bucket].code(bucket, run[i].key), run[i].entity})
		}
	}
	s.runs = append(s.runs, s.wide)
	return s, entries + len(s.wide)
}

const golden = 0x9e3779b97f4a7c15

// lot returns e's place in the round's draw. No two entities have the same.
func (c *core) lot(e entity.ID) uint64 { return hash.Mix(c.salt ^ uint64(e.Index())*golden) }
