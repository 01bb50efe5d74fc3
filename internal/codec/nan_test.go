package codec

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shoal-ecs/shoal/internal/hash"
)

type vecAndBits struct {
	At [2]float64
	N  uint64
}

func TestAllNaNsHashAlike(t *testing.T) {
	type mixed struct {
		N     int32
		Small float32
		Large [2]vecAndBits
	}
	type gappy struct {
		On bool
		X  float64
	}
	shapes := func(x float64, y float32) []any {
		long := make([]float64, 1000)
		long[999] = x
		rows := make([]vecAndBits, 19)
		rows[13].At[1] = x
		return []any{
			rows, [19]float32{6: y}, [19]float32{18: y},
			x, y, complex(1, x), complex(y, 1), [3]float32{2: y}, long, &x, gappy{true, x}, []any{"a", y},
			mixed{Small: y}, []mixed{{}, {N: -1, Large: [2]vecAndBits{1: {At: [2]float64{1: x}}}}},
			map[float64]float32{x: 1}, map[int32]float32{1: y},
		}
	}
	usual, ordinary := shapes(math.NaN(), math.Float32frombits(usualNaN32)), shapes(math.Inf(1), float32(math.Inf(1)))
	for wide, narrow := range map[uint64]uint32{0xfff8 << 48: 0xffc00000, 0x7ff8 << 48: 0x7fc00001, 0x7ff<<52 | 1: 0x7f800001} {
		for i, odd := range shapes(math.Float64frombits(wide), math.Float32frombits(narrow)) {
			assert.Equal(t, mustHash(t, usual[i]), mustHash(t, odd), "%T with %#x", odd, wide)
			assert.NotEqual(t, mustHash(t, ordinary[i]), mustHash(t, odd), "%T with %#x", odd, wide)
		}
	}
}

// The first release hashed every float by its bits.
func TestTheNaNOfPackageMathKeepsItsHash(t *testing.T) {
	for _, v := range []any{math.NaN(), float32(math.NaN())} {
		bits, err := binary.Append(nil, binary.LittleEndian, v)
		assert.NoError(t, err)
		c, p := compileFor(v)
		sum, err := c.Hash(7, p)
		assert.NoError(t, err)
		assert.Equal(t, hash.Bytes(7, bits), sum, "%T", v)
	}
}
