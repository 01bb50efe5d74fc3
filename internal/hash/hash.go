// Package hash has the hashes behind digests and random streams. Their values are
// released, and the same on every architecture.
package hash

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// The byte hash is XXH64. Its result does not depend on how the input is cut into
// writes, so a struct can go in whole on an architecture that does not pad it,
// and field by field on one that does.
const (
	prime1 = 0x9e3779b185ebca87
	prime2 = 0xc2b2ae3d27d4eb4f
	prime3 = 0x165667b19e3779f9
	prime4 = 0x85ebca77c2b2ae63
	prime5 = 0x27d4eb2f165667c5

	blockSize = 32
)

// Mix is a bijection in which every input bit affects every output bit. It is
// one step of SplitMix64, whose increment keeps zero from mapping to itself.
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// String returns a hash of s and its length that is the same in every
// process and on every architecture.
func String(seed uint64, s string) uint64 {
	return Bytes(seed, unsafe.Slice(unsafe.StringData(s), len(s))) // a view that is only read
}

// Bytes returns the sum of a digest that was given only b.
func Bytes(seed uint64, b []byte) uint64 {
	if len(b) < blockSize {
		return finish(seed+prime5+uint64(len(b)), b)
	}
	d := Digest{Seed: seed}
	d.Write(b)
	return d.Sum()
}

// A Digest hashes a stream of bytes, on one goroutine. Only Seed needs setting.
type Digest struct {
	Seed  uint64
	total uint64          // bytes written
	lanes [4]uint64       // valid once a whole block has been written
	buf   [blockSize]byte // the last total%blockSize bytes
}

// Write adds bytes.
func (d *Digest) Write(b []byte) {
	held := int(d.total % blockSize)
	if len(b) < blockSize-held {
		d.total += uint64(copy(d.buf[held:], b))
		return
	}
	if d.total < blockSize {
		d.lanes = [4]uint64{d.Seed + prime1 + prime2, d.Seed + prime2, d.Seed, d.Seed - prime1}
	}
	d.total += uint64(len(b))
	if held > 0 {
		b = b[copy(d.buf[held:], b):]
		d.absorb(d.buf[:])
	}
	copy(d.buf[:], d.absorb(b))
}

// WriteUint writes the low size bytes of x, least significant first.
func (d *Digest) WriteUint(x uint64, size uintptr) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], x)
	d.Write(b[:size])
}

// WriteWord is WriteUint for all 8 bytes.
func (d *Digest) WriteWord(x uint64) { d.WriteUint(x, 8) }

// WriteSized writes b after its length, so that neighbours cannot trade bytes.
func (d *Digest) WriteSized(b []byte) {
	d.WriteWord(uint64(len(b)))
	d.Write(b)
}

// absorb takes the whole blocks of b into the lanes and returns the rest.
func (d *Digest) absorb(b []byte) []byte {
	v0, v1, v2, v3 := d.lanes[0], d.lanes[1], d.lanes[2], d.lanes[3]
	for ; len(b) >= blockSize; b = b[blockSize:] {
		v0 = round(v0, binary.LittleEndian.Uint64(b[0:8]))
		v1 = round(v1, binary.LittleEndian.Uint64(b[8:16]))
		v2 = round(v2, binary.LittleEndian.Uint64(b[16:24]))
		v3 = round(v3, binary.LittleEndian.Uint64(b[24:32]))
	}
	d.lanes = [4]uint64{v0, v1, v2, v3}
	return b
}

// Sum returns the hash of all that was written.
func (d *Digest) Sum() uint64 {
	h := d.Seed + prime5
	if d.total >= blockSize {
		h = gather(d.lanes[0], d.lanes[1], d.lanes[2], d.lanes[3])
		for _, lane := range d.lanes {
			h = takeLane(h, lane)
		}
	}
	return finish(h+d.total, d.buf[:d.total%blockSize])
}

func round(lane, input uint64) uint64 {
	return bits.RotateLeft64(lane+input*prime2, 31) * prime1
}

// finish takes in the bytes after the last whole block and scrambles the result.
func finish(h uint64, tail []byte) uint64 {
	for ; len(tail) >= 8; tail = tail[8:] {
		h = takeWord(h, binary.LittleEndian.Uint64(tail))
	}
	if len(tail) >= 4 {
		h = takeHalf(h, binary.LittleEndian.Uint32(tail))
		tail = tail[4:]
	}
	for _, b := range tail {
		h = takeByte(h, b)
	}
	return scramble(h)
}

func gather(v0, v1, v2, v3 uint64) uint64 {
	return bits.RotateLeft64(v0, 1) + bits.RotateLeft64(v1, 7) + bits.RotateLeft64(v2, 12) + bits.RotateLeft64(v3, 18)
}

func takeLane(h, lane uint64) uint64 { return (h^round(0, lane))*prime1 + prime4 }

func takeWord(h, word uint64) uint64 { return bits.RotateLeft64(h^round(0, word), 27)*prime1 + prime4 }

func takeHalf(h uint64, half uint32) uint64 {
	return bits.RotateLeft64(h^uint64(half)*prime1, 23)*prime2 + prime3
}

func takeByte(h uint64, b byte) uint64 { return bits.RotateLeft64(h^uint64(b)*prime5, 11) * prime1 }

func scramble(h uint64) uint64 {
	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	return h ^ h>>32
}
