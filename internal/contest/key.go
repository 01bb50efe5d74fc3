package contest

import (
	"reflect"
	"unsafe"
)

// A code stands for a key, so that settling handles neither hashes nor generic
// values. Most keys are a few integers, which are packed into their code. Any
// other is wide, and gets a number when its bucket is settled.
type code uint64

// wide marks the code of a wide key, which has the bucket from bit 32 and the number below.
const wide code = 1 << 63

// A packer turns keys into codes. It is an immutable value.
type packer[K comparable] struct {
	// bytewise says that two keys are equal exactly if their bytes are, and
	// that they hold no pointers.
	bytewise bool
}

func newPacker[K comparable]() packer[K] { return packer[K]{isBytewise(reflect.TypeFor[K]())} }

func isBytewise(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isBytewise(t.Elem())
	case reflect.Struct:
		var covered uintptr
		for f := range t.Fields() {
			if covered += f.Type.Size(); f.Name == "_" || !isBytewise(f.Type) {
				return false
			}
		}
		return covered == t.Size()
	}
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Uintptr
}

// The methods below view a bytewise key as integers of the same size, if need be on
// a copy that is aligned for them. The size is a constant, so only one case is compiled.

type aligned[K any] struct {
	_   [0]uint64
	key K
}

// pack sets the keys of entries to the codes of keys, up to the first that is
// wide, and returns how many it did.
func (p packer[K]) pack(entries []entry, keys []K) int {
	if !p.bytewise {
		return 0
	}
	entries = entries[:len(keys)]
	for i := range keys {
		var in aligned[K]
		at := unsafe.Pointer(&keys[i])
		if unsafe.Alignof(in.key) < min(unsafe.Sizeof(in.key), unsafe.Alignof(in)) {
			in.key, at = keys[i], unsafe.Pointer(&in)
		}
		switch unsafe.Sizeof(in.key) {
		case 1:
			entries[i].key = code(*(*uint8)(at))
		case 2:
			entries[i].key = code(*(*uint16)(at))
		case 4:
			entries[i].key = code(*(*uint32)(at))
		case 8:
			entries[i].key = *(*code)(at)
		case 16:
			words := (*[2]code)(at)
			x, y := words[0]+1<<30, words[1]+1<<30 // so that negative numbers fit too
			if x|y >= 1<<31 {
				return i
			}
			entries[i].key = x | y<<31
		default:
			return 0
		}
	}
	return len(keys)
}

// key returns the key that a code stands for.
func (c *Contest[K]) key(packed code) K {
	var out aligned[K]
	if at := unsafe.Pointer(&out); c.packer.bytewise {
		switch unsafe.Sizeof(out.key) {
		case 1:
			*(*uint8)(at) = uint8(packed)
			return out.key
		case 2:
			*(*uint16)(at) = uint16(packed)
			return out.key
		case 4:
			*(*uint32)(at) = uint32(packed)
			return out.key
		case 8:
			*(*code)(at) = packed
			return out.key
		case 16:
			if words := (*[2]code)(at); packed < wide {
				words[0], words[1] = packed%(1<<31)-1<<30, packed>>31-1<<30
				return out.key
			}
		}
	}
	return c.wideKeys[packed&^wide>>32].keys[uint32(packed)]
}

// wideKeys numbers the wide keys of a bucket. It belongs to the task that settles that.
type wideKeys[K comparable] struct {
	codes map[K]code
	keys  []K // by number
}

func (w *wideKeys[K]) code(bucket int, key K) code {
	c, known := w.codes[key]
	if !known {
		if w.codes == nil {
			w.codes = map[K]code{}
		}
		c = wide | code(bucket)<<32 | code(len(w.keys))
		w.codes[key], w.keys = c, append(w.keys, key)
	}
	return c
}

func (w *wideKeys[K]) reset() {
	clear(w.codes)
	clear(w.keys)
	w.keys = w.keys[:0]
}
