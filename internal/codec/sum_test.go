package codec

import (
	"math"
	"math/big"
	"reflect"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/hash"
)

type (
	gappy struct {
		On    bool
		X     float64
		Cache int16 `shoal:"-"`
		Pair  [2]float32
		N     int
	}
	stocked struct {
		Name   string
		Items  []gappy
		Counts []uint16
		Gold   int32
		Handle *int `shoal:"-"`
	}
	layered struct {
		Rows [][]float64
		Both [2]stocked
		When time.Time
		Big  big.Int
	}
	branching struct {
		Kids []branching
		Tags map[int]string
	}
)

// oddAt is a number, or at every seventh index a NaN with these low bits.
func oddAt(i int, payload uint64) float64 {
	if i%7 == 6 {
		return math.Float64frombits(0xfff8<<48 | payload<<30)
	}
	return float64(i)
}

func gappyAt(i int, noise uint64) gappy {
	return gappy{i%2 == 0, oddAt(i, noise), int16(noise), [2]float32{1, float32(oddAt(i+1, noise))}, -i}
}

func stockedAt(i int, noise uint64) stocked {
	s := stocked{Name: string(make([]byte, i%5*i%9*i)), Gold: int32(i), Handle: new(int(noise))}
	if i%4 > 0 {
		s.Items, s.Counts = []gappy{}, make([]uint16, i%3*i*4, i*8+int(noise))
	}
	for k := range i % 4 / 2 * (i % 11) {
		s.Items = append(s.Items, gappyAt(i+k, noise))
	}
	return s
}

// Each value function gives values that differ by index, and by noise only in what does not count.
func TestColumnsAgreeWithSingleValues(t *testing.T) {
	checkColumn(t, func(i int, _ uint64) int32 { return int32(i) })
	checkColumn(t, func(i int, _ uint64) [3]uint16 { return [3]uint16{1, uint16(i)} })
	checkColumn(t, func(i int, noise uint64) [5]float32 { return [5]float32{3: float32(i), 4: float32(oddAt(i, noise))} })
	checkColumn(t, func(i int, noise uint64) [5]float64 { return [5]float64{float64(i), oddAt(i, noise)} })
	checkColumn(t, func(i int, noise uint64) [600]float64 { return [600]float64{float64(i), 599: oddAt(i, noise)} })
	checkColumn(t, func(i int, _ uint64) [79]byte { return [79]byte{byte(i), 40: 1, 70: 2, 75: 3, 78: byte(i >> 8)} })
	checkColumn(t, gappyAt)
	checkColumn(t, stockedAt)
	checkColumn(t, func(i int, noise uint64) layered {
		rows := [][]float64{nil, {}, {oddAt(i, noise)}}
		return layered{rows[i%3:], [2]stocked{stockedAt(i, noise)}, time.Unix(int64(i), 0).UTC(), *big.NewInt(int64(i) << 40)}
	})
	checkColumn(t, func(i int, _ uint64) branching {
		return branching{Kids: []branching{{Kids: make([]branching, i%3), Tags: map[int]string{i: "a", -1: "b"}}}}
	})
}

func checkColumn[T any](t *testing.T, value func(i int, noise uint64) T) {
	t.Run(reflect.TypeFor[T]().String(), func(t *testing.T) {
		const n = 300
		c, s := Compile(reflect.TypeFor[T]()), new(Summer)
		column := func(first int, noise uint64) (all []T) {
			for i := range n {
				all = append(all, value(first+i, noise))
			}
			return all
		}
		sum := func(all []T) uint64 {
			s.Begin(1)
			require.NoError(t, s.Values(c, unsafe.Pointer(&all[0]), n))
			return s.Sum()
		}
		values, owners, want := column(0, 1), make([]entity.ID, n), uint64(0)
		for i := range owners {
			owners[i] = entity.New(uint32(i), 3)
			own, err := c.Hash(hash.Mix(9^owners[i].Bits()), unsafe.Pointer(&values[i]))
			require.NoError(t, err)
			want += own
		}
		got, err := s.HashEach(c, 9, owners, unsafe.Pointer(&values[0]))
		require.NoError(t, err)
		assert.Equal(t, want, got)

		whole := sum(values)
		assert.Equal(t, whole, sum(column(0, 2)))
		for _, i := range []int{0, 130, n - 1} {
			other := column(0, 1)
			other[i] = value(i+1, 1)
			assert.NotEqual(t, whole, sum(other), "row %d", i)
		}

		var arena Arena
		for first := 5; first > 0 && c.Sure(); first-- {
			from, copied := column(first, 1), make([]T, n)
			require.NoError(t, c.Copy(unsafe.Pointer(&copied[0]), unsafe.Pointer(&from[0]), n))
			arena.Rewind()
			c.Overwrite(unsafe.Pointer(&values[0]), unsafe.Pointer(&from[0]), n, &arena)
			assert.Equal(t, sum(copied), sum(values))
		}
	})
}

func TestOverwriteZeroesTransientFieldsAndReplaceKeepsTheOuterOnes(t *testing.T) {
	c, from := Compile(reflect.TypeFor[stocked]()), stocked{Items: []gappy{{Cache: 1, N: 2}}, Handle: new(1)}
	to := stocked{Name: "old", Counts: []uint16{1}, Handle: new(2)}
	c.Replace(unsafe.Pointer(&to), unsafe.Pointer(&from), new(Arena))
	assert.Equal(t, stocked{Items: []gappy{{N: 2}}, Handle: new(2)}, to)
	c.Overwrite(unsafe.Pointer(&to), unsafe.Pointer(&from), 1, new(Arena))
	assert.Equal(t, stocked{Items: []gappy{{N: 2}}}, to)
}
