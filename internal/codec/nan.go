package codec

import (
	"math"
	"reflect"
	"unsafe"
)

// Processors give the NaN of one sum different signs and payloads, so every NaN
// hashes as these. They are math.NaN(), and that as a float32.
const (
	usualNaN64 = 0x7ff8000000000001
	usualNaN32 = 0x7fc00000
)

// But for its sign, a NaN's bits are above these.
const infinity64, infinity32 = 0x7ff << 52, 0xff << 23

// A blend is the set of the sorts of value that some memory holds.
type blend uint8

const (
	hasFloat32 blend = 1 << iota
	hasFloat64
	hasOther
)

// blendOf leaves the blend of an array, a complex number or a struct to its parts.
func blendOf(k reflect.Kind) blend {
	switch k {
	case reflect.Float32:
		return hasFloat32
	case reflect.Float64:
		return hasFloat64
	case reflect.Array, reflect.Complex64, reflect.Complex128, reflect.Struct:
		return 0
	}
	return hasOther
}

// usual returns the bits that stand in a hash for those of a scalar of this blend.
func (b blend) usual(bits uint64) uint64 {
	switch {
	case b == hasFloat64 && bits&^(1<<63) > infinity64:
		return usualNaN64
	case b == hasFloat32 && bits&^(1<<31) > infinity32:
		return usualNaN32
	}
	return bits
}

// hashesAsItLies reports whether the span's memory may be hashed in bulk.
func (s span) hashesAsItLies() bool {
	return s.elem.plain && (s.elem.blend&^hasOther == 0 || !s.elem.hasOddNaN(s.base, s.count, s.elem.size))
}

// hasOddNaN reports whether a NaN other than the usual one is in count plain values,
// which lie stride bytes apart. It goes field by field, so that the loops over many
// values are tight. Plain memory has no padding, so the blend vouches for the casts.
func (n *node) hasOddNaN(base unsafe.Pointer, count int, stride uintptr) bool {
	switch {
	case count == 0:
	case n.blend == hasFloat64:
		return anyOdd[float64, uint64](base, count, stride, n.size, infinity64, usualNaN64)
	case n.blend == hasFloat32:
		return anyOdd[float32, uint32](base, count, stride, n.size, infinity32, usualNaN32)
	case n.kind == kindArray:
		for i := range uintptr(count) {
			if n.elem.hasOddNaN(unsafe.Add(base, i*stride), n.len, n.elem.size) {
				return true
			}
		}
	default:
		for _, f := range n.fields {
			if f.blend&^hasOther != 0 && f.size > 0 && f.hasOddNaN(unsafe.Add(base, f.offset), count, stride) {
				return true
			}
		}
	}
	return false
}

// anyOdd is hasOddNaN for values of this size that are all floats of the sort F, whose bits are a B.
func anyOdd[F float32 | float64, B uint32 | uint64](base unsafe.Pointer, count int, stride, size uintptr, infinity, usual B) bool {
	width := unsafe.Sizeof(usual)
	if stride == size {
		count, stride, size = count*int(size/width), width, width
	}
	for offset := uintptr(0); offset < size; offset += width {
		first := unsafe.Add(base, offset)
		for i := clearOfNaN[F](first, uintptr(count), stride); i < uintptr(count); i++ {
			if bits := *(*B)(unsafe.Add(first, i*stride)); bits<<1 > infinity<<1 && bits != usual {
				return true
			}
		}
	}
	return false
}

// clearOfNaN returns how many leading floats are sure not to be NaN. A NaN would make
// their sum one, and adding is much quicker than testing each.
func clearOfNaN[F float32 | float64](first unsafe.Pointer, count, stride uintptr) uintptr {
	var a, b, c, d F
	i := uintptr(0)
	for ; stride == unsafe.Sizeof(a) && i+16 <= count; i += 16 { // with constant offsets
		x := (*[16]F)(unsafe.Add(first, i*stride))
		a += (x[0] + x[1]) + (x[2] + x[3])
		b += (x[4] + x[5]) + (x[6] + x[7])
		c += (x[8] + x[9]) + (x[10] + x[11])
		d += (x[12] + x[13]) + (x[14] + x[15])
	}
	for ; i+8 <= count; i += 8 {
		p, q := unsafe.Add(first, i*stride), unsafe.Add(first, (i+4)*stride)
		a += *(*F)(p) + *(*F)(q)
		b += *(*F)(unsafe.Add(p, stride)) + *(*F)(unsafe.Add(q, stride))
		c += *(*F)(unsafe.Add(p, 2*stride)) + *(*F)(unsafe.Add(q, 2*stride))
		d += *(*F)(unsafe.Add(p, 3*stride)) + *(*F)(unsafe.Add(q, 3*stride))
	}
	if math.IsNaN(float64(a + b + c + d)) {
		return 0
	}
	return count &^ 7
}
