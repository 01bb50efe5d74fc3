// Package random is the arithmetic of keyed random streams. Its numbers are the same
// on every processor. Those of Uint64 and Float64 are released, and must never change.
package random

import (
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/hash"
)

// golden is what a stream's counter gains with each draw.
const golden = 0x9e3779b97f4a7c15

// Stream is a key, and how far its numbers have been drawn. It belongs to one
// goroutine. Users store streams, so its fields are part of the snapshot format.
type Stream struct {
	// The key has 128 bits, because 64 would make streams overlap now and then
	// in a long run with millions of entities.
	counter, tweak uint64
}

// New returns the stream with this key.
func New(high, low uint64) Stream { return Stream{high, low} }

// Named returns the stream whose key is the hash of a name.
func Named(name string) Stream { return New(hash.String(1, name), hash.String(2, name)) }

// In returns the key for one use of randomness, so that equal names give unrelated streams.
func (s Stream) In(domain uint64) Stream { return Stream{s.counter, s.tweak + domain*golden} }

// Derive returns a different stream for each a and b.
func (s Stream) Derive(a, b uint64) Stream {
	a = hash.Mix(s.counter ^ a)
	b = hash.Mix(s.tweak ^ a + b)
	return Stream{a + b, b}
}

// Uint64 draws 64 bits.
func (s *Stream) Uint64() uint64 {
	s.counter += golden
	return hash.Mix(hash.Mix(s.counter) ^ s.tweak)
}

// Float64 draws a number in [0, 1).
func (s *Stream) Float64() float64 { return float64(float64(int64(s.Uint64()>>11)) / (1 << 53)) }

// FirstFloats fills out with the first Float64 of each entity's stream, which is
// derived from s with the entity's bits and the salt.
func (s Stream) FirstFloats(out []float64, entities []entity.ID, salt uint64) {
	out = out[:len(entities)]
	for i := firstFloatsVector(out, entities, s.counter, s.tweak, salt); i < len(out); i++ {
		own := s.Derive(entities[i].Bits(), salt)
		out[i] = own.Float64()
	}
}
