package codec

import (
	"encoding/binary"
	"errors"
	"reflect"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	vec    struct{ X, Y float64 }
	padded struct {
		a int8
		b int64
	}
	// snug has padding on 64-bit architectures only.
	snug struct {
		a int32
		b int64
	}
	cached struct {
		N     int
		Cache []int  `shoal:"-"`
		Hook  func() `shoal:"-"`
	}
	link struct {
		N    int
		Next *link
	}
	fork    struct{ L, R *fork }
	boxes   struct{ L, R any }
	outer   struct{ In *inner }
	inner   struct{ Out outer }
	stamped struct {
		time.Time
		N int
	}
	wrapped struct{ stamped }
	// sealed marshals only id.
	sealed struct {
		id   int32
		note string
		done chan int
	}
)

var errNegative = errors.New("negative id")

func (s *sealed) MarshalBinary() ([]byte, error) {
	if s.id < 0 {
		return nil, errNegative
	}
	return binary.LittleEndian.AppendUint32(nil, uint32(s.id)), nil
}

func (*sealed) UnmarshalBinary([]byte) error { return nil }

// compileFor returns the Codec for v's type, and the address of a copy of v.
func compileFor(v any) (*Codec, unsafe.Pointer) {
	p := reflect.New(reflect.TypeOf(v))
	p.Elem().Set(reflect.ValueOf(v))
	return Compile(reflect.TypeOf(v)), p.UnsafePointer()
}

func mustHash(t *testing.T, v any) uint64 {
	t.Helper()
	c, p := compileFor(v)
	sum, err := c.Hash(1, p)
	require.NoError(t, err)
	return sum
}

func TestTypeName(t *testing.T) {
	for want, typ := range map[string]reflect.Type{
		"github.com/shoal-ecs/shoal/internal/codec.vec": reflect.TypeFor[vec](),
		"[]codec.vec": reflect.TypeFor[[]vec](),
		"int":         reflect.TypeFor[int](),
		"error":       reflect.TypeFor[error](),
	} {
		assert.Equal(t, want, TypeName(typ))
	}
}

func TestConcurrentUse(t *testing.T) {
	v := []any{1, "a", vec{1, 2}, map[int]any{1: &link{}}}
	want := mustHash(t, v)
	c, p := compileFor(v)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			got, err := c.Hash(1, p)
			assert.NoError(t, err)
			assert.Equal(t, want, got)
			before := c.Fingerprint(p, 1)
			assert.Equal(t, before, c.Fingerprint(p, 1))
		})
	}
	wg.Wait()
}
