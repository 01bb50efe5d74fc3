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
	case b == hasFloat64 && math.IsNaN(math.Float64frombits(bits)):
		return usualNaN64
	case b == hasFloat32 && bits&^(1<<31) > 0x7f800000:
		return usualNaN32
	}
	return bits
}

// hashesAsItLies reports whether the span's memory may be hashed in bulk.
func (s span) hashesAsItLies() bool { return s.elem.plain && !s.hasOddNaN() }

// hasOddNaN reports whether a plain span holds a NaN other than the usual one. Plain
// memory has no padding, so a blend of one sort of float vouches for the casts.
func (s span) hasOddNaN() bool {
	switch n := s.elem; {
	case n.blend&^hasOther == 0:
	case n.blend == hasFloat64:
		for _, bits := range unsafe.Slice((*uint64)(s.base), uintptr(s.count)*n.size/8) {
			if bits<<1 > 0x7ff<<53 && bits != usualNaN64 {
				return true
			}
		}
	case n.blend == hasFloat32:
		for _, bits := range unsafe.Slice((*uint32)(s.base), uintptr(s.count)*n.size/4) {
			if bits<<1 > 0xff<<24 && bits != usualNaN32 {
				return true
			}
		}
	case n.kind == kindArray:
		return span{n.elem, s.base, s.count * n.len}.hasOddNaN()
	default:
		for i := range s.count {
			for _, f := range n.fields {
				if f.blend&^hasOther != 0 && (span{f.node, unsafe.Add(s.index(i), f.offset), 1}).hasOddNaN() {
					return true
				}
			}
		}
	}
	return false
}
