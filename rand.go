package shoal

import (
	"math/bits"

	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/random"
)

// Rand is a stream of random numbers that depends on its key alone: equal keys give equal streams,
// and different keys unrelated ones. Making one does not allocate. A *Rand is a
// [math/rand/v2.Source], so it can drive other distributions, but only the results of its own
// methods are sure to be the same on every processor. It is not for cryptography.
//
// A Rand belongs to one goroutine. A copy repeats the original's draws.
type Rand random.Stream

// Each use of randomness has a domain, so that equal names give unrelated streams.
const (
	domainWorld = iota
	domainEntity
	domainIndex
	domainClaims
	domainRetry
	domainTurns
	domainSubstep
)

// streamKey returns the key shared by a name's streams in the current tick and sub-step.
func (w *World) streamKey(name random.Stream) random.Stream {
	key := name.In(domainWorld).Derive(w.seed, w.Tick())
	if substep := w.substep.Load(); substep > 0 {
		return key.In(domainSubstep).Derive(uint64(substep), 0)
	}
	return key
}

// Rand returns the random stream with this name, for code outside systems. Its key is the world's
// seed, the tick and the name. It is safe from any goroutine at any time.
func (w *World) Rand(name string) Rand {
	named := random.Named(name)
	w.reseeding.Lock()
	defer w.reseeding.Unlock()
	return Rand(w.streamKey(named))
}

// Rand returns e's random stream. Its key is the world's seed, the tick, the system's name, e and
// the salt. Use different salts to get several streams for one entity in a system.
func (t *Task) Rand(e Entity, salt uint64) Rand {
	return inline.Call(func() Rand { return Rand(t.system().key.In(domainEntity).Derive(e.Bits(), salt)) })
}

// RandAt returns the random stream for an index, such as a cell's. Its key is that of [Task.Rand],
// with the index in place of the entity.
func (t *Task) RandAt(index int, salt uint64) Rand {
	return inline.Call(func() Rand { return Rand(t.system().key.In(domainIndex).Derive(uint64(index), salt)) })
}

// Float64s returns, for each of the task's entities, the first Float64 of its random stream with
// this salt. That is faster than making the streams one by one. The slice is valid until the task
// ends.
func (t *Task) Float64s(salt uint64) []float64 {
	entities := t.Entities()
	draws := scratch[float64](t, len(entities))
	t.sys.key.In(domainEntity).FirstFloats(draws, entities, salt)
	return draws
}

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 { return (*random.Stream)(r).Uint64() }

// Float64 returns a number in [0, 1).
func (r *Rand) Float64() float64 { return (*random.Stream)(r).Float64() }

// IntN returns a number in [0, n), each equally likely. It panics unless n is positive.
func (r *Rand) IntN(n int) int {
	if n <= 0 {
		panic("shoal: Rand.IntN needs a positive bound")
	}
	// The high word of the product is the draw. Low words under 2⁶⁴ mod n
	// belong to the draws that would otherwise come once too often.
	bound := uint64(n)
	for {
		if draw, low := bits.Mul64(r.Uint64(), bound); low >= bound || low >= -bound%bound {
			return int(draw)
		}
	}
}
