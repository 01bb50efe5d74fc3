package shoal

import (
	"errors"
	"fmt"
	"sync"
	stdatomic "sync/atomic"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/internal/weaklist"
)

// Entity is a handle to an entity: eight bytes, comparable, and usable as a map key. The zero value
// is never alive, and no handle is issued twice. It has the methods Index, Generation, Bits,
// String, MarshalText and UnmarshalText.
type Entity = entity.ID

// EntityFromBits returns the handle whose Bits method returns bits. Any bits are safe to use.
func EntityFromBits(bits uint64) Entity { return entity.FromBits(bits) }

var (
	// ErrLimit says that a spawn would exceed the world's [Limit], or that the 2³² indices have run
	// out.
	ErrLimit = errors.New("entity limit reached")
	// ErrLocked says that a call needs a world on which no lock or query loop is open.
	ErrLocked = errors.New("the world is locked; release every Lock and leave every query loop first")
	// ErrRunning says that a call cannot be made while a schedule runs on the world.
	ErrRunning = errors.New("a schedule is running on the world")
)

// World holds entities, their components, and the state that systems share. It
// is safe for concurrent use, within the rules in the package documentation.
type World struct {
	store   *store.Store
	seed    uint64
	_       align64
	tick    atomic.Uint64
	substep atomic.Int64 // of the Repeat that is running, or 0
	mode    mode
	turns   turns

	_      [64]byte // keeps what is written often away from what is read often
	census census

	// reseeding is held to replace the seed and the tick together, and by Rand to
	// read them. It is not mu, because a marshalling method may call Rand.
	reseeding sync.Mutex

	// mu guards the rest, and every change of mode. It is taken before any shard's
	// lock. It is released for observers and systems, but held while a call on the whole
	// world, such as Save, runs the user's marshalling methods, reader or writer.
	mu         sync.Mutex
	epoch      uint64 // changes whenever a schedule may find other rows than before
	deferred   deferred
	counts     counts
	names      names
	parts      parts
	deaths     deaths
	removals   []*removalLog // by the store's numbers for them
	observers  observers
	relations  relations
	typeNames  typeNames
	migrations migrations
	schedules  schedules
	team       store.Team // for calls on the whole world
	hashing    hashing
	restorer   restorer
	queries    weaklist.List[Query] // those that Shrink must see to
}

// align64 aligns the next field. go.uber.org/atomic's 64-bit types do not align
// themselves, and on a 32-bit machine an unaligned one panics.
type align64 [0]stdatomic.Int64

// WorldOption is an option for [NewWorld].
type WorldOption struct{ apply func(*World) }

// Seed sets the seed of the world's random streams. The default is 0.
func Seed(seed uint64) WorldOption {
	return WorldOption{func(w *World) { w.seed = seed }}
}

// Reseed replaces the seed, so that copies of one world can have different
// futures. Nothing else changes, and a [Rand] made earlier keeps its stream.
// [World.Save], [World.Clone] and [World.Restore] carry the new seed.
//
// Reseed works between ticks. During a tick it returns [ErrRunning], even in an exclusive system or
// an observer. On a locked world it returns [ErrLocked].
func (w *World) Reseed(seed uint64) error {
	err := w.betweenTicks(func() error {
		w.reseeding.Lock()
		defer w.reseeding.Unlock()
		w.seed = seed
		return nil
	})
	if err != nil {
		return fmt.Errorf("shoal: Reseed: %w", err)
	}
	return nil
}

// Limit caps the number of entities, so that a runaway population is a clear
// error. A deferred spawn counts at once, and a deferred despawn only when it
// applies. Past the limit, a spawn on the world panics with [ErrLimit], and
// [Schedule.Run] returns it.
func Limit(entities int) WorldOption {
	if entities < 1 {
		panic(fmt.Sprintf("shoal: Limit(%d); give at least 1, or leave the option out", entities))
	}
	return WorldOption{func(w *World) { w.census.limit = int64(entities) }}
}

// Strict makes the world call report for each change that does nothing: a change to an entity that
// is not alive, the removal of what is absent, or a name that is taken. The calls come in the fixed
// order, after the changes apply. A panic in report ends a [Schedule.Run].
func Strict(report func(error)) WorldOption {
	return WorldOption{func(w *World) { w.observers.strict = report }}
}

// NewWorld returns an empty world.
func NewWorld(options ...WorldOption) *World {
	w := &World{store: store.New(), turns: turns{token: make(chan struct{}, 1)}}
	w.deferred.journal.grow(1)
	for _, o := range options {
		o.apply(w)
	}
	return w
}

// Alive reports whether e is the handle of a live entity. It takes no lock and
// never waits, and is safe from any goroutine at any time.
func (w *World) Alive(e Entity) bool {
	sh := w.store.ShardOf(e)
	return sh != nil && sh.Alive(e)
}

// Len returns the number of live entities. It is safe from any goroutine at any
// time; changes made during the call may or may not be counted.
func (w *World) Len() int { return w.store.Len() }

// Tick returns the number of ticks completed. It is safe from any goroutine at any time.
func (w *World) Tick() uint64 { return w.tick.Load() }

// A census counts entities against the limit. It is safe for concurrent use.
type census struct {
	_          align64
	population atomic.Int64 // live and pending entities; kept only under a limit
	limit      int64        // 0 for none; only Load and Restore change it
}

// admit counts n more entities against the limit, and reports whether they fit.
func (c *census) admit(n int) bool {
	for c.limit > 0 {
		now := c.population.Load()
		if int64(n) > c.limit-now {
			return false
		}
		if c.population.CompareAndSwap(now, now+int64(n)) {
			break
		}
	}
	return true
}

// dismiss takes n entities off the count against the limit.
func (c *census) dismiss(n int) {
	if c.limit > 0 {
		c.population.Sub(int64(n))
	}
}

func (c *census) limitError() error {
	if c.limit == 0 {
		return fmt.Errorf("%w: every index is in use", ErrLimit)
	}
	return fmt.Errorf("%w: the world may hold %d; spawn fewer, or raise shoal.Limit", ErrLimit, c.limit)
}

// mustOwn panics unless something was made for this world.
func (w *World) mustOwn(owner *World, what string) {
	if owner != w {
		panicForeign(owner == nil || w == nil, what)
	}
}

func panicForeign(zero bool, what string) {
	if zero {
		panic("shoal: use of a zero value with a " + what + "; get it from its constructor")
	}
	panic("shoal: a " + what + " of one world was used with another; make one for each world")
}
