package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"
)

// batchSize is how many bytes of flat values are converted at a time.
const batchSize = 4 << 10

var errBool = errors.New("a bool is neither 0 nor 1")

// A batch is count flat values, or the same part of each, both in memory and in
// portable form. Converting a part of all values before the next part spares
// walking the tree for each value. It belongs to one walk; its casts and offsets
// come from the node, which matches the memory.
type batch struct {
	count  int
	base   unsafe.Pointer
	stride uintptr // from one value to the next in memory
	buf    []byte
	step   int // and in buf
}

// batchable reports whether values of n, which take some bytes, fit a batch.
func (n *node) batchable() bool { return n.flat && n.wire <= batchSize }

// batchAt returns as many values of s, from the i'th on, as buf has room for.
func (s span) batchAt(i int, buf []byte) batch {
	step := int(s.elem.wire)
	count := min(s.count-i, len(buf)/step)
	return batch{count, s.index(i), s.elem.size, buf[:count*step], step}
}

func (b batch) at(i int) unsafe.Pointer { return unsafe.Add(b.base, uintptr(i)*b.stride) }

// part returns the batch of the parts at an offset in memory and in buf.
func (b batch) part(offset uintptr, skip uint64) batch {
	b.base, b.buf = unsafe.Add(b.base, offset), b.buf[skip:]
	return b
}

// pack writes the values' portable form to buf.
func (b batch) pack(n *node) {
	switch {
	case n.wire == 0:
	case n.isNumber() && n.size == 8:
		b.packWords()
	case n.isNumber() && n.size == 1:
		b.packBytes()
	case n.isNumber():
		for i := range b.count {
			switch out, p := b.buf[i*b.step:], b.at(i); {
			case n.kind == kindInt:
				binary.LittleEndian.PutUint64(out, uint64(*(*int)(p)))
			case n.kind == kindUint:
				binary.LittleEndian.PutUint64(out, uint64(*(*uint)(p)))
			case n.size == 4:
				binary.LittleEndian.PutUint32(out, *(*uint32)(p))
			default:
				binary.LittleEndian.PutUint16(out, *(*uint16)(p))
			}
		}
	case n.plain:
		for i := range b.count {
			copy(b.buf[i*b.step:], span{n, b.at(i), 1}.bytes())
		}
	case n.kind == kindArray:
		for i := range n.len {
			b.part(uintptr(i)*n.elem.size, uint64(i)*n.elem.wire).pack(n.elem)
		}
	default:
		var skip uint64
		for _, f := range n.fields {
			b.part(f.offset, skip).pack(f.node)
			skip += f.wire
		}
	}
}

// unpack is the inverse of pack, and checks what it reads.
func (b batch) unpack(n *node) error {
	switch {
	case n.wire == 0:
	case n.isNumber() && n.size == 8:
		b.unpackWords()
	case n.isNumber() && n.size == 1:
		if bits := b.unpackBytes(); n.bools && bits > 1 {
			return errBool
		}
	case n.isNumber():
		return b.unpackScalars(n)
	case n.plain && !n.bools:
		for i := range b.count {
			copy(span{n, b.at(i), 1}.bytes(), b.buf[i*b.step:])
		}
	case n.kind == kindArray:
		for i := range n.len {
			if err := b.part(uintptr(i)*n.elem.size, uint64(i)*n.elem.wire).unpack(n.elem); err != nil {
				return err
			}
		}
	default:
		var skip uint64
		for _, f := range n.fields {
			if err := b.part(f.offset, skip).unpack(f.node); err != nil {
				return err
			}
			skip += f.wire
		}
	}
	return nil
}

// isNumber counts a bool as one.
func (n *node) isNumber() bool {
	return n.kind == kindScalar || n.kind == kindInt || n.kind == kindUint
}

// Most padded types are made of words and bytes, so those have loops of their own.

func (b batch) packWords() {
	buf, step, base, stride := b.buf, b.step, b.base, b.stride
	for i := range b.count {
		binary.LittleEndian.PutUint64(buf[i*step:i*step+8], *(*uint64)(unsafe.Add(base, uintptr(i)*stride)))
	}
}

func (b batch) packBytes() {
	buf, step, base, stride := b.buf, b.step, b.base, b.stride
	for i := range b.count {
		buf[i*step] = *(*byte)(unsafe.Add(base, uintptr(i)*stride))
	}
}

func (b batch) unpackWords() {
	buf, step, base, stride := b.buf, b.step, b.base, b.stride
	for i := range b.count {
		*(*uint64)(unsafe.Add(base, uintptr(i)*stride)) = binary.LittleEndian.Uint64(buf[i*step : i*step+8])
	}
}

// unpackBytes returns the bits that are set in any of them.
func (b batch) unpackBytes() (bits byte) {
	buf, step, base, stride := b.buf, b.step, b.base, b.stride
	for i := range b.count {
		x := buf[i*step]
		*(*byte)(unsafe.Add(base, uintptr(i)*stride)), bits = x, bits|x
	}
	return bits
}

func (b batch) unpackScalars(n *node) error {
	for i := range b.count {
		switch in, p := b.buf[i*b.step:], b.at(i); {
		case n.kind == kindInt:
			x := int64(binary.LittleEndian.Uint64(in))
			if int64(int(x)) != x {
				return fmt.Errorf("%d is out of range for an int on this architecture", x)
			}
			*(*int)(p) = int(x)
		case n.kind == kindUint:
			x := binary.LittleEndian.Uint64(in)
			if uint64(uint(x)) != x {
				return fmt.Errorf("%d is out of range for a uint on this architecture", x)
			}
			*(*uint)(p) = uint(x)
		case n.size == 4:
			*(*uint32)(p) = binary.LittleEndian.Uint32(in)
		default:
			*(*uint16)(p) = binary.LittleEndian.Uint16(in)
		}
	}
	return nil
}

// validBools checks the plain values of n that start every stride bytes in b.
func (n *node) validBools(b []byte, stride int) bool {
	switch {
	case !n.bools || n.size == 0:
	case n.kind == kindScalar:
		var bits uint64
		for ; stride == 1 && len(b) >= 8; b = b[8:] {
			bits |= binary.LittleEndian.Uint64(b)
		}
		for i := 0; i < len(b); i += stride {
			bits |= uint64(b[i])
		}
		return bits&^0x0101010101010101 == 0
	case n.kind == kindArray:
		for i := 0; i < len(b); i += stride {
			if !n.elem.validBools(b[i:i+int(n.size)], int(n.elem.size)) {
				return false
			}
		}
	case len(b) > 0:
		for _, f := range n.fields {
			if !f.validBools(b[f.offset:], stride) {
				return false
			}
		}
	}
	return true
}
