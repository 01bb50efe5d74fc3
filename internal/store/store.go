package store

import (
	"reflect"
	"sync"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/shard"
)

const maxShards = 1 << 32 / shard.Size

// Store is the registry of types and the directory of shards. Its methods are
// safe for concurrent use; what is in a shard is guarded by that [Shard].
type Store struct {
	// era changes when tables change in a way that no shard counts, so that selections
	// look again. It comes first, which aligns it on a 32-bit machine.
	era       atomic.Uint64
	directory atomic.Pointer[directory]
	lowest    atomic.Pointer[Shard]   // nil, or a shard below which none has room
	kindList  atomic.Pointer[[]*Kind] // kinds, for readers without the mutex
	watched   atomic.Pointer[[]*Type] // see Watch; nil until then
	handles   Type                    // of Table.Entities
	// Ticking is set by the owner while shards may be changed in any order.
	Ticking atomic.Bool
	// Clock is what changes are marked with. The owner advances it while nothing changes.
	Clock uint64

	mu         sync.Mutex // taken after a shard's lock, never before
	types      []*Type
	kinds      []*Kind
	typeOf     map[reflect.Type]*Type
	bundleOf   map[reflect.Type]*Kind
	archetypes map[string]*Archetype
}

// A directory is immutable: growth publishes a longer one.
type directory struct {
	shards []*Shard
	slots  []*shard.Shard
	// roomy has a bit for each shard that may have a free slot, changed under that
	// shard's lock. The words are apart so that they never move.
	roomy []*atomic.Uint64
}

// New returns a store with one empty shard.
func New() *Store {
	s := &Store{
		Clock:      1,
		handles:    Type{layout: newLayout(reflect.TypeFor[entity.ID]())},
		typeOf:     map[reflect.Type]*Type{},
		bundleOf:   map[reflect.Type]*Kind{},
		archetypes: map[string]*Archetype{},
	}
	s.addKind(layout{}, nil, nil)
	s.directory.Store(&directory{})
	s.Grow(0)
	return s
}

// Era changes whenever tables change in a way that no shard's Changes counts.
func (s *Store) Era() uint64 { return s.era.Load() }

// Shards returns the shards, by number.
func (s *Store) Shards() []*Shard { return s.directory.Load().shards }

// Slots returns the slots of each shard.
func (s *Store) Slots() []*shard.Shard { return s.directory.Load().slots }

// ShardOf returns the shard of e's index, or nil if there is none yet.
func (s *Store) ShardOf(e entity.ID) *Shard {
	if shards, n := s.Shards(), uint(e.Index()/shard.Size); n < uint(len(shards)) {
		return shards[n]
	}
	return nil
}

// Grow adds shards until the one with this number exists.
func (s *Store) Grow(number int) {
	if number >= len(s.Shards()) {
		s.grow(number, newShard)
	}
}

// grow is Grow with shards from the given source.
func (s *Store) grow(number int, source func(number int) *Shard) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := *s.directory.Load()
	for n := len(d.shards); n <= number; n++ {
		if n%64 == 0 {
			d.roomy = append(d.roomy, new(atomic.Uint64))
		}
		sh := source(n)
		sh.store, sh.roomy = s, d.roomy[n/64]
		d.shards, d.slots = append(d.shards, sh), append(d.slots, &sh.Shard)
	}
	added := d.shards[len(s.Shards()):]
	s.directory.Store(&d)
	for _, sh := range added {
		sh.setRoomy(true)
	}
}

// Extend adds a shard, and reports false if the indices have run out.
func (s *Store) Extend() bool {
	n := len(s.Shards())
	if n < maxShards {
		s.Grow(n)
	}
	return n < maxShards
}

// Len returns the number of live entities.
func (s *Store) Len() int {
	total := 0
	for _, sh := range s.Shards() {
		sh.Lock()
		total += sh.Len()
		sh.Unlock()
	}
	return total
}
