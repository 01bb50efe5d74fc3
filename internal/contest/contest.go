// Package contest settles who gets what, when parallel tasks enter entities for
// keys. Entries go into buckets by key, and the buckets are settled in parallel.
// The order of entries depends on timing, so only their lots decide an outcome.
package contest

import (
	"hash/maphash"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/hash"
	"github.com/shoal-ecs/shoal/internal/step"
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
	wide     [2]bag[wideEntry[K]] // like core.packed
	wideRuns [][][]wideEntry[K]   // scratch space, by worker
	wideKeys []wideKeys[K]        // by bucket
	ranking  *ranking[K]          // nil unless claims are ranked
}

// core is the part of a Contest that does not depend on the type of its keys.
type core struct {
	Board
	salt uint64
	// One bag takes the entries of a round while
	// the other has those of the round before, which is being settled.
	packed   [2]bag[entry]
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
	warmth  uint32   // see table.warmUp
	_       [64]byte // keeps workers off each other's cache lines
}

// Begin empties the contest, and readies it for a world of this size. The salt decides all lots.
func (c *Contest[K]) Begin(workers, shards, entities int, salt uint64) {
	if c.scratch == nil {
		c.packer, c.seed = newPacker[K](), maphash.MakeSeed()
	}
	for worker := len(c.scratch); worker < workers; worker++ {
		c.scratch, c.Trays = append(c.scratch, new(scratch)), append(c.Trays, c.newTrays(worker))
		c.wideRuns = append(c.wideRuns, nil)
	}
	for worker := range c.Trays {
		c.scratch[worker].pen = 0
		for role := range roles {
			c.Trays[worker][role].empty() // of what a failed tick left
		}
	}
	c.reset(len(c.scratch), shards, entities)
	c.salt, c.retrying = salt, false
	// Few enough that posting stays in the cache, and enough to share between workers.
	buckets := min(1+entities/8192, 256)
	c.held, c.wideKeys = buffer.Extend(c.held, buckets), buffer.Extend(c.wideKeys, buckets)
	for i := range buckets {
		c.held[i].entries = c.held[i].entries[:0]
		c.wideKeys[i].reset()
	}
	c.fill(0)
}

// fill empties one of the two sets of bags, and has it take the entries.
func (c *Contest[K]) fill(set int) {
	c.filling = set
	c.packed[set].empty(len(c.scratch), len(c.held))
	c.wide[set].empty(len(c.scratch), len(c.held))
}

// Flush returns a step that does most of the work of Seal in parallel. More entries may follow it.
func (c *Contest[K]) Flush() step.Step {
	return step.Flush(func() int { return len(c.Trays) }, c.postTrays)
}

func (c *Contest[K]) postTrays(worker int) {
	for role := range roles {
		if t := &c.Trays[worker][role]; len(t.keys) > 0 {
			t.post()
		}
	}
}

// Seal ends a round's entries, and returns the number of buckets and of entries.
func (c *Contest[K]) Seal() (buckets, entries int) {
	for worker := range c.Trays {
		c.postTrays(worker)
	}
	packed, wide := c.packed[c.filling].len(), c.wide[c.filling].len()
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
	s.runs, s.wide = c.packed[1-c.filling].appendRuns(s.runs[:0], bucket), s.wide[:0]
	for _, run := range s.runs {
		entries += len(run)
	}
	c.wideRuns[worker] = c.wide[1-c.filling].appendRuns(c.wideRuns[worker][:0], bucket)
	for _, run := range c.wideRuns[worker] {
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
