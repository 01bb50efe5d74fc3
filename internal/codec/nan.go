package codec

import (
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
		return anyOdd[uint64](base, count, stride, n.size, infinity64, usualNaN64)
	case n.blend == hasFloat32:
		return anyOdd[uint32](base, count, stride, n.size, infinity32, usualNaN32)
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

// anyOdd is hasOddNaN for values of this size that are all floats of one sort.
func anyOdd[B uint32 | uint64](base unsafe.Pointer, count int, stride, size uintptr, infinity, usual B) bool {
	if stride == size {
		count, size = 1, uintptr(count)*size
	}
	for i := range uintptr(count) {
		for _, bits := range unsafe.Slice((*B)(unsafe.Add(base, i*stride)), size/unsafe.Sizeof(usual)) {
			if bits<<1 > infinity<<1 && bits != usual {
				return true
			}
		}
	}
	return false
}
