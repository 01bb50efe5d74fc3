package shoal

import (
	"math"
	"math/bits"

	"github.com/shoal-ecs/shoal/internal/codec"
)

// Rand is a stream of random numbers that depends on its key alone: equal keys
// give equal streams, and different keys unrelated ones. Making one does not
// allocate. A *Rand is a [math/rand/v2.Source], for other distributions. It is
// not for cryptography.
//
// A Rand belongs to one goroutine. A copy repeats the original's draws.
type Rand struct {
	// The key has 128 bits, because 64 would make streams overlap now and then
	// in a long run with millions of entities.
	counter, tweak uint64
}

// Each use of randomness has a domain, so that equal names give unrelated streams.
const (
	domainWorld = iota
	domainEntity
	domainIndex
	domainClaims
	domainRetry
)

// A nameKey is the hash of a name.
type nameKey Rand

func newNameKey(name string) nameKey {
	return nameKey{codec.HashString(1, name), codec.HashString(2, name)}
}

// streamKey returns the key shared by a name's streams in the current tick.
func (w *World) streamKey(name nameKey) Rand {
	return Rand(name).derive(domainWorld, w.seed, w.Tick())
}

// derive returns a different key for each a and b.
func (r Rand) derive(domain, a, b uint64) Rand {
	counter := codec.Mix(r.counter ^ a)
	tweak := codec.Mix((r.tweak + domain*golden ^ counter) + b)
	return Rand{counter + tweak, tweak}
}

// Rand returns the stream with this name, for code outside systems. Its key is
// the world's seed, the tick and the name.
func (w *World) Rand(name string) Rand { return w.streamKey(newNameKey(name)) }

// Rand returns e's stream. Its key is the world's seed, the tick, the system's
// name, e and the salt, which tells one use in a system from another.
func (t *Task) Rand(e Entity, salt uint64) Rand {
	return t.system().key.derive(domainEntity, e.Bits(), salt)
}

// RandAt is [Task.Rand] for an index, such as a cell's, in place of an entity.
func (t *Task) RandAt(index int, salt uint64) Rand {
	return t.system().key.derive(domainIndex, uint64(index), salt)
}

const golden = 0x9e3779b97f4a7c15

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	r.counter += golden
	return codec.Mix(codec.Mix(r.counter) ^ r.tweak)
}

// Float64 returns a number in [0, 1).
func (r *Rand) Float64() float64 { return float64(int64(r.Uint64()>>11)) / (1 << 53) }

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

// NormFloat64 returns a normally distributed number with mean 0 and variance 1.
func (r *Rand) NormFloat64() float64 {
	radius := math.Sqrt(-2 * math.Log(1-r.Float64()))
	return radius * math.Cos(2*math.Pi*r.Float64())
}
