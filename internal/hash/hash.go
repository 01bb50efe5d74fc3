// Package hash has the hashes behind digests and random streams. Their values are
// released, and the same on every architecture.
package hash

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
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
	lanes := start(seed)
	tail := lanes.absorb(b)
	return finish(lanes.merge()+uint64(len(b)), tail)
}

// Rows returns the total of [Bytes] over values of one width that lie end to end in b.
// Each one's seed is the mix of this one and its owner.
func Rows(seed uint64, owners []entity.ID, b []byte, width int) (total uint64) {
	if width >= blockSize || width%4 != 0 {
		for i, e := range owners {
			total += Bytes(Mix(seed^e.Bits()), b[i*width:][:width])
		}
		return total
	}
	// A value's hash is a long chain of products. Taking one step for many values
	// before the next lets the processor work on several at a time.
	var states [128]uint64
	for len(owners) > 0 {
		all := states[:min(len(states), len(owners))]
		for i, e := range owners[:len(all)] {
			all[i] = Mix(seed^e.Bits()) + prime5 + uint64(width)
		}
		for offset := 0; offset+8 <= width; offset += 8 {
			for i, at := 0, offset; i < len(all); i, at = i+1, at+width {
				all[i] = takeWord(all[i], binary.LittleEndian.Uint64(b[at:at+8]))
			}
		}
		for i, at := 0, width-4; i < len(all) && width%8 != 0; i, at = i+1, at+width {
			all[i] = takeHalf(all[i], binary.LittleEndian.Uint32(b[at:at+4]))
		}
		for _, h := range all {
			total += scramble(h)
		}
		owners, b = owners[len(all):], b[len(all)*width:]
	}
	return total
}

// A Digest hashes a stream of bytes, on one goroutine. Only Seed needs setting.
type Digest struct {
	Seed  uint64
	total uint64          // bytes written
	lanes lanes           // valid once a whole block has been written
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
		d.lanes = start(d.Seed)
	}
	d.total += uint64(len(b))
	if held > 0 {
		b = b[copy(d.buf[held:], b):]
		d.lanes.absorb(d.buf[:])
	}
	copy(d.buf[:], d.lanes.absorb(b))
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

// lanes are the state between blocks.
type lanes [4]uint64

func start(seed uint64) lanes {
	return lanes{seed + prime1 + prime2, seed + prime2, seed, seed - prime1}
}

func (l *lanes) merge() uint64 {
	h := bits.RotateLeft64(l[0], 1) + bits.RotateLeft64(l[1], 7) + bits.RotateLeft64(l[2], 12) + bits.RotateLeft64(l[3], 18)
	for _, lane := range l {
		h = (h^round(0, lane))*prime1 + prime4
	}
	return h
}

// absorb takes the whole blocks of b into the lanes and returns the rest.
func (l *lanes) absorb(b []byte) []byte {
	v0, v1, v2, v3 := l[0], l[1], l[2], l[3]
	for ; len(b) >= blockSize; b = b[blockSize:] {
		v0 = round(v0, binary.LittleEndian.Uint64(b[0:8]))
		v1 = round(v1, binary.LittleEndian.Uint64(b[8:16]))
		v2 = round(v2, binary.LittleEndian.Uint64(b[16:24]))
		v3 = round(v3, binary.LittleEndian.Uint64(b[24:32]))
	}
	l[0], l[1], l[2], l[3] = v0, v1, v2, v3
	return b
}

// Sum returns the hash of all that was written.
func (d *Digest) Sum() uint64 {
	h := d.Seed + prime5
	if d.total >= blockSize {
		h = d.lanes.merge()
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
		h = bits.RotateLeft64(h^uint64(b)*prime5, 11) * prime1
	}
	return scramble(h)
}

func takeWord(h, word uint64) uint64 { return bits.RotateLeft64(h^round(0, word), 27)*prime1 + prime4 }

func takeHalf(h uint64, half uint32) uint64 {
	return bits.RotateLeft64(h^uint64(half)*prime1, 23)*prime2 + prime3
}

func scramble(h uint64) uint64 {
	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	return h ^ h>>32
}
