package codec

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"math/rand"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"testing/quick"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	nest    []nest
	nestMap map[string]nestMap
	flags   struct {
		N  uint8
		On [3]bool
	}
	mixed struct {
		On bool
		I  int
		U  uint
		A  [2]struct {
			H int16
			C complex64
		}
	}
	sample struct {
		Mixed []mixed
		Flags []flags
		Text  [2]string
		Maps  map[int8]map[string][]float32
		Set   map[[2]bool]struct{}
		Empty []struct{}
	}
	hollow struct {
		Cache [256]byte `shoal:"-"`
	}
)

func nested(depth int) nest {
	n := nest{}
	for range depth {
		n = nest{n}
	}
	return n
}

func encode(t testing.TB, v any) []byte {
	t.Helper()
	var out bytes.Buffer
	c, p := compileFor(v)
	e := NewEncoder(&out)
	e.Values(c, p, 1)
	require.NoError(t, e.Close())
	return out.Bytes()
}

// decode reads a stream of one value of like's type.
func decode(like any, stream []byte) (any, error) {
	typ, d := reflect.TypeOf(like), NewDecoder(bytes.NewReader(stream))
	p := d.Array(Compile(typ), 1)
	if err := d.Close(); err != nil {
		return nil, err
	}
	return reflect.NewAt(typ, p).Elem().Interface(), nil
}

func framed(t testing.TB, payload []byte) []byte {
	var out bytes.Buffer
	f := frameWriter{w: &out}
	f.write(payload)
	require.NoError(t, f.close())
	return out.Bytes()
}

func unhex(t testing.TB, s string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	require.NoError(t, err)
	return b
}

func TestPinnedStream(t *testing.T) {
	var out bytes.Buffer
	e := NewEncoder(&out)
	e.Uint(300)
	e.String("hi")
	require.NoError(t, e.Close())
	require.Equal(t, unhex(t, "05000000 ac02 026869 6e76c835 00000000 8723051d"), out.Bytes())

	out.WriteString("rest")
	d := NewDecoder(&out)
	assert.Equal(t, uint64(300), d.Uint())
	assert.Equal(t, "hi", d.String())
	assert.NoError(t, d.Close())
	assert.NoError(t, d.Close())
	assert.Zero(t, d.Uint())
	assert.Equal(t, "rest", out.String())
}

func TestPinnedValues(t *testing.T) {
	nan := math.Float32frombits(0x7fc00001)
	for want, v := range map[string]any{
		"feffffffffffffff":              -2,
		"01 0200000000000000":           padded{1, 2},
		"0700000000000000":              cached{N: 7, Cache: []int{1}},
		"0000803f 00000040":             complex64(1 + 2i),
		"09 010001":                     flags{9, [3]bool{true, false, true}},
		"00 01 02 05":                   [3][]byte{nil, {}, {5}},
		"03 00 00":                      make([]hollow, 2),
		"00":                            struct{}{},
		"02 00":                         map[struct{}]struct{}{{}: {}},
		"02 0809":                       hoarder{[]byte{8, 9}},
		"03 0001 01 0100 00":            map[uint16]bool{1: false, 256: true},
		"03 0161 03016300016401 016200": nestMap{"a": {"c": nil, "d": {}}, "b": nil},
		"03 0100c07f 01 0100c07f 02":    map[float32]int8{nan: 2, nan: 1},
	} {
		stream := framed(t, unhex(t, want))
		assert.Equal(t, stream, encode(t, v), want)
		got, err := decode(v, stream)
		require.NoError(t, err, want)
		assert.Equal(t, stream, encode(t, got), want)
	}
}

func TestRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewSource(1))
	long, text := make([]padded, 200_000), make([]byte, 3<<20+1)
	for i := range long {
		long[i] = padded{int8(i), rng.Int63()}
	}
	rng.Read(text)
	values := []any{long, string(text), nested(maxDepth), sample{}, [600]padded{599: {1, 2}}, time.Unix(5, 6).UTC()}
	for range 100 {
		v, ok := quick.Value(reflect.TypeFor[sample](), rng)
		require.True(t, ok)
		values = append(values, v.Interface())
	}
	for i, v := range values {
		stream := encode(t, v)
		got, err := decode(v, stream)
		require.NoError(t, err)
		require.True(t, reflect.DeepEqual(v, got), "decoding value %d", i)
		require.True(t, bytes.Equal(stream, encode(t, got)), "encoding value %d again", i)

		c, p := compileFor(v)
		twin := reflect.New(c.root.typ)
		require.NoError(t, c.Copy(twin.UnsafePointer(), p, 1))
		require.True(t, reflect.DeepEqual(v, twin.Elem().Interface()), "copying value %d", i)
	}
}

func TestMalformed(t *testing.T) {
	const huge = "ffffffff07"
	type row struct {
		like          any
		payload, want string
	}
	rows := []row{
		{flags{}, "09 000002", "bool"},
		{[9]bool{}, "00000000000002 0000", "bool"},
		{mixed{}, "02" + strings.Repeat("00", 36), "bool"},
		{"", "8000", "uvarint"},
		{"", "ffffffffffffffffff02", "uvarint"},
		{"", "ffffffffffffffffff01", "out of range"},
		{struct{}{}, "01", "empty value"},
		{int8(0), "0102", "should end"},
		{map[int8]int8{}, "03 0101 0102", "duplicate key"},
		{time.Time{}, "01ff", "failed to unmarshal"},
		{nest{}, strings.Repeat("02", maxDepth+1) + "00", "deep"},
		{nest{}, strings.Repeat(huge, maxDepth), "more data"},
		{nestMap{}, strings.Repeat(huge+"00", maxDepth), "more data"},
		{"", huge, "more data"},
		{[]struct{}{}, huge, "more data"},
		{[]hollow{}, huge, "more data"},
	}
	if strconv.IntSize == 32 {
		rows = append(rows, row{0, "0000008000000000", "out of range"}, row{uint(0), "0000000001000000", "out of range"})
	}
	for _, c := range rows {
		stream := framed(t, unhex(t, c.payload))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := decode(c.like, stream)
		runtime.ReadMemStats(&after)
		assert.ErrorIs(t, err, errMalformed)
		assert.ErrorContains(t, err, c.want)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2*MaxAdvance), "%T", c.like)
	}
}

func TestDamagedFrames(t *testing.T) {
	stream := encode(t, "some text")
	for i := range stream {
		_, err := decode("", stream[:i])
		assert.ErrorIs(t, err, errTruncated)
		flipped := slices.Clone(stream)
		flipped[i] ^= 0x10
		_, err = decode("", flipped)
		assert.Error(t, err)
	}

	// The payloads are alike, so only the chain tells the frames apart.
	var zeros [3 * frameSize]byte
	f := slices.Collect(slices.Chunk(encode(t, zeros), frameSize+8))
	for _, damaged := range [][]byte{slices.Concat(f[0], f[2], f[1], f[3]), slices.Concat(f[0], f[1], f[3])} {
		_, err := decode(zeros, damaged)
		assert.ErrorIs(t, err, errChecksum)
	}
	_, err := decode("", binary.LittleEndian.AppendUint32(nil, maxFrame+1))
	assert.ErrorIs(t, err, errMalformed)
}

func TestErrorsStick(t *testing.T) {
	broken := errors.New("broken")
	d := NewDecoder(iotest.ErrReader(broken))
	assert.Zero(t, d.Uint())
	d.Fail(io.EOF)
	assert.ErrorIs(t, d.Close(), broken)

	d = NewDecoder(bytes.NewReader(framed(t, []byte{1, 1, 1, 1})))
	assert.Equal(t, uint64(1), d.Uint())
	d.Fail(broken)
	assert.Zero(t, d.Uint())
	assert.Empty(t, d.String())
	assert.Zero(t, d.Array(Compile(reflect.TypeFor[byte]()), 1))
	assert.ErrorIs(t, d.Err(), broken)

	r, w := io.Pipe()
	require.NoError(t, r.CloseWithError(broken))
	assert.ErrorIs(t, NewEncoder(w).Close(), broken)
}

// FuzzDecoder also frames its input, or the checksum would stop nearly all of it.
func FuzzDecoder(f *testing.F) {
	seeds := []any{
		sample{
			Mixed: make([]mixed, 1), Flags: make([]flags, 2), Empty: make([]struct{}, 1),
			Maps: map[int8]map[string][]float32{1: {"a": {1}}},
		},
		nested(3), nestMap{"a": {"b": nil}}, make([]hollow, 2), []hoarder{{[]byte{1}}}, map[float32]lossy{1: {}},
	}
	for i, v := range seeds {
		stream := encode(f, v)
		f.Add(uint8(i), stream)
		f.Add(uint8(i), stream[4:len(stream)-12])
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		like := seeds[int(which)%len(seeds)]
		for _, stream := range [][]byte{data, framed(t, data)} {
			v, err := decode(like, stream)
			if err != nil {
				require.True(t, errors.Is(err, errMalformed) || errors.Is(err, errTruncated) || errors.Is(err, errChecksum), err)
				continue
			}
			canonical := encode(t, v)
			again, err := decode(like, canonical)
			require.NoError(t, err)
			require.Equal(t, canonical, encode(t, again))
		}
	})
}

func BenchmarkColumn(b *testing.B) {
	for _, v := range []any{vec{}, false, padded{}} {
		typ := reflect.TypeOf(v)
		c, n := Compile(typ), (256<<10)/int(typ.Size())
		p := reflect.MakeSlice(reflect.SliceOf(typ), n, n).UnsafePointer()
		var out bytes.Buffer
		const columns = 16
		write := func() {
			out.Reset()
			e := NewEncoder(&out)
			for range columns {
				e.Values(c, p, n)
			}
			require.NoError(b, e.Close())
		}
		read := func() {
			d := NewDecoder(bytes.NewReader(out.Bytes()))
			for range columns {
				require.NotEqual(b, unsafe.Pointer(nil), d.Array(c, n))
			}
			require.NoError(b, d.Close())
		}
		// The least that decoding could cost: allocate, copy and sum.
		floor := func() {
			for column := range slices.Chunk(out.Bytes(), 256<<10) {
				fresh := make([]byte, 256<<10)
				crc32.Checksum(fresh[:copy(fresh, column)], castagnoli)
			}
		}
		write()
		for i, op := range []func(){write, read, floor} {
			b.Run(typ.Name()+[]string{"/encode", "/decode", "/floor"}[i], func(b *testing.B) {
				b.SetBytes(columns * 256 << 10)
				for b.Loop() {
					op()
				}
			})
		}
	}
}
