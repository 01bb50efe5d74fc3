package codec

import (
	"io"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hoarder shares its memory with whoever marshals or unmarshals it.
type hoarder struct{ b []byte }

func (h *hoarder) MarshalBinary() ([]byte, error) { return h.b, nil }
func (h *hoarder) UnmarshalBinary(b []byte) error { h.b = b; return nil }

// lossy has a transient field but no pointers.
type lossy struct {
	A int8
	B int8 `shoal:"-"`
}

func TestCopySharesNothing(t *testing.T) {
	type value struct {
		m map[int][]int
		h hoarder
		l [1]lossy
	}
	src := value{map[int][]int{1: {2}}, hoarder{[]byte{3}}, [1]lossy{{4, 5}}}
	var dst value
	require.NoError(t, Compile(reflect.TypeFor[value]()).Copy(unsafe.Pointer(&dst), unsafe.Pointer(&src), 1))
	src.m[1][0], src.m[2], src.h.b[0] = 0, nil, 0
	assert.Equal(t, value{map[int][]int{1: {2}}, hoarder{[]byte{3}}, [1]lossy{{4, 0}}}, dst)
}

func TestCopyAndEncodeRefuse(t *testing.T) {
	loop, loopMap := make(nest, 1), nestMap{}
	loop[0], loopMap["a"] = loop, loopMap
	for _, c := range []struct {
		v    any
		want string
	}{
		{loop, "contains itself"},
		{loopMap, "contains itself"},
		{nested(maxDepth + 1), "nest more than 1000 deep"},
		{map[lossy]int{{1, 1}: 1, {1, 2}: 2}, "two keys"},
		{map[int]sealed{1: {id: -1}}, "failed to marshal: negative id"},
		{link{}, "field Next"},
	} {
		codec, p := compileFor(c.v)
		assert.ErrorContains(t, codec.Copy(reflect.New(codec.root.typ).UnsafePointer(), p, 1), c.want)
		e := NewEncoder(io.Discard)
		e.Values(codec, p, 1)
		assert.ErrorContains(t, e.Close(), c.want)
	}
}

func TestMove(t *testing.T) {
	type value struct {
		c [2]cached
		l lossy
		p *int
	}
	src := value{[2]cached{{N: 1, Cache: []int{1}}, {N: 2}}, lossy{3, 4}, new(5)}
	dst := value{c: [2]cached{1: {Cache: []int{9}}}, l: lossy{8, 9}}
	Compile(reflect.TypeFor[value]()).Move(unsafe.Pointer(&dst), unsafe.Pointer(&src))
	assert.Equal(t, value{[2]cached{{N: 1}, {N: 2, Cache: []int{9}}}, lossy{3, 9}, src.p}, dst)
	assert.Same(t, src.p, dst.p)
}
