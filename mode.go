package shoal

import (
	"reflect"
	"sync"

	"go.uber.org/atomic"

	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/shard"
)

// A world's mode decides what a call on it does. It changes under World.mu.
type mode struct {
	now atomic.Int32
	// refusing repeats now == refused as a plain flag for Ref, whose callers
	// already keep clear of anything that changes it.
	refusing bool
	midTick  bool // the refusal is lifted for an exclusive system or observers
}

// deferred is what a locked world keeps for the last unlock. It is guarded by World.mu.
type deferred struct {
	locks    int
	journal  journal
	free     shard.FreeSet // frozen while there are spawns
	cursor   shard.Cursor  // has their handles
	reserved int           // how many there are
}

// A call takes its shard's lock
// and then reads the mode, and a change away from direct passes through every
// shard's lock, so no direct change outlasts its mode. That is why idle
// goroutines on different shards share nothing that they write.
const (
	direct    int32 = iota // idle: changes apply under their shard's lock alone
	observed               // idle with observers: changes apply at once, under World.mu
	deferring              // locked: changes are recorded under World.mu
	busy                   // the holder of World.mu has the world to itself
	refused                // in a tick
)

const refusal = "shoal: the world was used directly during Run; inside a system use its Task " +
	"and what its set-up asked for (Read, Write or Lookup; resources, relations and the kit have their own Read), " +
	"and from another goroutine use World.Between"

// setMode needs w.mu.
func (w *World) setMode(to int32) {
	old := w.mode.now.Swap(to)
	if (old == refused) != (to == refused) {
		w.mode.refusing = to == refused
		w.store.Ticking.Store(w.mode.refusing)
	}
	if old != to && (old == direct || to >= busy) {
		for _, sh := range w.store.Shards() {
			awaitCalls(sh)
		}
	}
}

// awaitCalls waits for any call on the shard that saw the old mode.
func awaitCalls(sh *store.Shard) {
	sh.Lock()
	defer sh.Unlock()
}

// restMode sets the mode that the world has outside ticks. It needs w.mu.
func (w *World) restMode() {
	switch {
	case w.deferred.locks > 0:
		w.setMode(deferring)
	case len(w.observers.all) > 0:
		w.setMode(observed)
	default:
		w.setMode(direct)
	}
}

// enter takes w.mu, unless the world is in a tick.
func (w *World) enter() {
	w.mu.Lock()
	if w.mode.now.Load() == refused {
		w.mu.Unlock()
		panic(refusal)
	}
}

// mustBeOutsideTick guards access to memory that the caller synchronises.
func (w *World) mustBeOutsideTick() {
	if w.mode.now.Load() == refused {
		panic(refusal)
	}
}

// lockToRead returns e's shard, locked, or nil if there is none.
func (w *World) lockToRead(e Entity) *store.Shard {
	if sh := w.store.ShardOf(e); sh != nil {
		sh.Lock()
		if w.mode.now.Load() < busy {
			return sh
		}
		sh.Unlock()
	} else if w.mode.now.Load() < busy {
		return nil
	}
	w.enter()
	defer w.mu.Unlock()
	sh := w.store.ShardOf(e)
	if sh != nil {
		sh.Lock()
	}
	return sh
}

// alone runs f while nothing else can read or change entities.
func (w *World) alone(f func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.mode.now.Load() == refused:
		return errInTick
	case w.deferred.locks > 0:
		return ErrLocked
	}
	w.setMode(busy)
	defer w.restMode()
	return f()
}

// inLockOrder sorts two worlds for a call that holds both, so that two such calls cannot wait for each other.
func inLockOrder(a, b *World) (first, second *World) {
	if reflect.ValueOf(a).Pointer() > reflect.ValueOf(b).Pointer() {
		return b, a
	}
	return a, b
}

// betweenTicks is alone for work that must not see a tick half done, as an
// exclusive system or an observer would.
func (w *World) betweenTicks(f func() error) error {
	return w.alone(func() error {
		if w.mode.midTick {
			return errInTick
		}
		w.epoch++
		return f()
	})
}

// Lock defers all changes to the world until the function it returns is called. Until then readers
// see the world as it was, and pointers into it stay valid.
//
// Locks nest, and any number of goroutines may hold them. The deferred changes
// apply, in call order, when the last lock or query loop ends, so locks that
// keep overlapping delay them without limit. Unlocking again does nothing.
func (w *World) Lock() (unlock func()) {
	w.lock()
	var once sync.Once
	return func() { once.Do(w.unlock) }
}

func (w *World) lock() {
	w.enter()
	defer w.mu.Unlock()
	if w.deferred.locks++; w.deferred.locks == 1 {
		w.setMode(deferring)
	}
}

func (w *World) unlock() {
	defer w.deliver()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.deferred.locks--; w.deferred.locks > 0 {
		return
	}
	defer w.restMode()
	if shards, _ := w.prepare(&w.deferred.journal); len(shards) > 0 {
		w.setMode(busy)
		w.deferred.reserved = 0
		w.deferred.journal.recorders[0].fillCopies(w)
		for _, number := range shards {
			w.deferred.journal.recorders[0].applyShard(w, number)
		}
		w.conclude(&w.deferred.journal)
	}
}
