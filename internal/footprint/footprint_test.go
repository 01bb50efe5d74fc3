package footprint

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

type (
	node struct {
		next  *node
		bytes []byte
	}
	counted struct{ bytes []byte }
)

func TestEachByteCountsOnceAndOnlyOurStructsAreLookedInto(t *testing.T) {
	slab := make([]byte, 1000)
	ring := &node{next: &node{bytes: slab[100:200:200]}, bytes: slab[150:150]}
	ring.next.next = ring
	type root struct {
		Ring    *node
		Nested  [][]int32
		Shallow [][]byte `footprint:"shallow"`
		Users   *bytes.Buffer
		Skipped *counted
	}
	c := Counter{Skip: []reflect.Type{reflect.TypeFor[counted]()}}
	c.Add(reflect.ValueOf(root{ring, [][]int32{make([]int32, 2, 25)}, [][]byte{slab}, bytes.NewBuffer(slab), &counted{slab}}))
	header := reflect.TypeFor[[]byte]().Size()
	assert.Equal(t, int64(2*reflect.TypeFor[node]().Size()+900+header+100+header), c.Bytes())
}
