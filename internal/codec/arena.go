package codec

import (
	"reflect"
	"unsafe"
)

// blockBytes bounds the memory that one small slice can keep alive.
const blockBytes = 64 << 10

// An Arena has the arrays from which [Codec.Overwrite] cuts slices. The zero Arena
// is ready for use. It belongs to one goroutine at a time.
type Arena struct{ supplies []*supply }

// A supply is an arena's arrays of one type, which the collector knows by that type.
type supply struct {
	elem   *node
	blocks []sliceHeader // each as long as it is used
	next   int           // the block that is being cut
	taken  int           // values since the arena was rewound
}

// Rewind lets later slices take the memory of the earlier ones, which nothing may use any more.
func (a *Arena) Rewind() {
	for _, s := range a.supplies {
		for i := range s.blocks {
			s.blocks[i].len = 0
		}
		s.next, s.taken = 0, 0
	}
}

// Release leaves the slices cut so far to their holders, and to the collector.
func (a *Arena) Release() {
	for _, s := range a.supplies {
		clear(s.blocks)
		s.blocks, s.next, s.taken = s.blocks[:0], 0, 0
	}
}

func (a *Arena) supplyOf(elem *node) *supply {
	for _, s := range a.supplies {
		if s.elem.typ == elem.typ {
			return s
		}
	}
	a.supplies = append(a.supplies, &supply{elem: elem})
	return a.supplies[len(a.supplies)-1]
}

// nothing is where slices that take no memory point.
var nothing struct{}

// take returns room for n values, with any contents. About as many will be wanted
// so many times, this one included.
func (s *supply) take(n, times int) unsafe.Pointer {
	if n == 0 || s.elem.size == 0 {
		return unsafe.Pointer(&nothing)
	}
	if s.next == len(s.blocks) || s.blocks[s.next].cap-s.blocks[s.next].len < n {
		s.advance(n, times)
	}
	b := &s.blocks[s.next]
	at := unsafe.Add(b.data, uintptr(b.len)*s.elem.size) // inside the block, as n > 0
	b.len, s.taken = b.len+n, s.taken+n
	return at
}

// advance moves on to an unused block that has room for n values.
func (s *supply) advance(n, times int) {
	if s.next < len(s.blocks) && s.blocks[s.next].len > 0 {
		s.next++
	}
	for i := s.next; i < len(s.blocks); i++ {
		if s.blocks[i].cap >= n {
			s.blocks[s.next], s.blocks[i] = s.blocks[i], s.blocks[s.next]
			return
		}
	}
	wanted := max(int64(n)*int64(times), int64(s.taken))
	size := max(n, int(min(wanted, int64(blockBytes/s.elem.size))))
	if s.next < len(s.blocks) {
		size += size / 4 // in place of one that has been outgrown
	} else {
		s.blocks = append(s.blocks, sliceHeader{})
	}
	s.blocks[s.next] = sliceHeader{data: s.elem.alloc(size), cap: size}
}

// alloc returns a zeroed array of the type.
func (n *node) alloc(count int) unsafe.Pointer {
	return reflect.MakeSlice(reflect.SliceOf(n.typ), count, count).UnsafePointer()
}
