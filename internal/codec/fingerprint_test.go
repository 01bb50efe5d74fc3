package codec

import (
	"reflect"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
)

type subject struct {
	pad    padded
	names  [2]string
	slice  []int
	table  map[int]*link
	ring   *link
	box    any
	hook   func()
	done   chan int
	raw    unsafe.Pointer
	sealed sealed
	cached cached
	when   time.Time
}

func newSubject() subject {
	ring := &link{}
	ring.Next = &link{Next: ring}
	table := map[int]*link{}
	for i := range 50 {
		table[i] = &link{i, ring}
	}
	loop := map[string]any{"vec": &vec{}}
	loop["self"] = loop
	return subject{
		slice: make([]int, 2, 4), table: table, ring: ring, box: loop,
		done: make(chan int, 1), raw: unsafe.Pointer(new(int)),
		sealed: sealed{id: -1}, cached: cached{Cache: []int{1}}, when: time.Now(),
	}
}

func TestFingerprint(t *testing.T) {
	c := Compile(reflect.TypeFor[subject]())
	for _, tt := range []struct {
		name    string
		act     func(*subject)
		changes bool
	}{
		{"nothing", func(*subject) { runtime.GC() }, false},
		{"print a time", func(s *subject) { _ = s.when.String() }, false},
		{"transient", func(s *subject) { s.cached.Cache[0]++; s.cached.Hook = func() {} }, false},
		{"send", func(s *subject) { s.done <- 1 }, false},
		{"behind unsafe pointer", func(s *subject) { *(*int)(s.raw)++ }, false},
		{"spare capacity", func(s *subject) { s.slice[:3][2]++ }, false},
		{"number", func(s *subject) { s.pad.b++ }, true},
		{"string", func(s *subject) { s.names[1] = "x" }, true},
		{"element", func(s *subject) { s.slice[1]++ }, true},
		{"length", func(s *subject) { s.slice = s.slice[:3] }, true},
		{"map insert", func(s *subject) { s.table[-1] = nil }, true},
		{"map delete", func(s *subject) { delete(s.table, 3) }, true},
		{"map swap", func(s *subject) { s.table[1], s.table[2] = s.table[2], s.table[1] }, true},
		{"pointee swap", func(s *subject) { s.table[1].N, s.table[2].N = 2, 1 }, true},
		{"in a cycle", func(s *subject) { s.ring.Next.N++ }, true},
		{"in an interface", func(s *subject) { s.box.(map[string]any)["vec"].(*vec).Y++ }, true},
		{"func", func(s *subject) { s.hook = func() {} }, true},
		{"channel", func(s *subject) { s.done = nil }, true},
		{"unsafe pointer", func(s *subject) { s.raw = nil }, true},
		{"unmarshalled part", func(s *subject) { s.sealed.note = "x" }, true},
		{"time zone", func(s *subject) { s.when = s.when.UTC() }, true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			column := []subject{newSubject(), newSubject()}
			p := unsafe.Pointer(&column[0])
			first, both := c.Fingerprint(p, 1), c.Fingerprint(p, 2)
			tt.act(&column[1])
			assert.Equal(t, tt.changes, both != c.Fingerprint(p, 2))
			assert.Equal(t, first, c.Fingerprint(p, 1))
		})
	}
}

func TestFingerprintOfNothing(t *testing.T) {
	for _, v := range []any{vec{}, subject{}, new(int)} {
		c, p := compileFor(v)
		assert.Equal(t, c.Fingerprint(p, 0), c.Fingerprint(nil, 0), "%T", v)
	}
}
