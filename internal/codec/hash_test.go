package codec

import (
	"math"
	"runtime/debug"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHashPinned(t *testing.T) {
	for _, tt := range []struct {
		name  string
		value any
		want  uint64
	}{
		{"vec", vec{1, 2}, 0xff41a4c0ecb761ff},
		{"ints", []int{-1, 2, 3}, 0xdb95b8373aaaf5f8},
		{"snug", []snug{{1, 2}, {3, 4}, {5, 6}}, 0xfecd36849259640d},
		{"map", map[string]uint{"a": 1, "b": 2}, 0x4800287e4d81dd55},
		{"mixed", []any{true, 1i, "x", nil, &link{1, &link{N: 2}}}, 0x265d53ebad41c715},
		{"time", time.Unix(1e9, 5).UTC(), 0x64f06e31f43a6a98},
	} {
		got := mustHash(t, tt.value)
		assert.Equal(t, tt.want, got, "%s: got %#016x", tt.name, got)
	}
}

func TestHashIgnores(t *testing.T) {
	type blank struct{ A, _ int32 }
	up, down := map[int]*link{}, map[int]*link{}
	for i := range 100 {
		up[i], down[99-i] = &link{N: i}, &link{N: 99 - i}
	}
	// Padding and blank fields can be written only through their addresses.
	dirty, filled := []padded{{1, 2}}, []blank{{A: 1}}
	*(*byte)(unsafe.Add(unsafe.Pointer(&dirty[0]), 1)) = 0xff
	*(*int32)(unsafe.Add(unsafe.Pointer(&filled[0]), 4)) = -1
	shared, large, now := &link{N: 1}, make([]int, 1000), time.Now()

	for name, pair := range map[string][2]any{
		"padding":            {[]padded{{1, 2}}, dirty},
		"blank field":        {[]blank{{A: 1}}, filled},
		"transient field":    {cached{N: 1}, cached{1, []int{2}, func() {}}},
		"capacity":           {make([]int, 2), make([]int, 2, 9)},
		"map order":          {up, down},
		"sharing":            {[]*link{shared, shared}, []*link{{N: 1}, {N: 1}}},
		"sharing flat data":  {[][]int{large, large}, [][]int{make([]int, 1000), large}},
		"width of int":       {[]int{-1}, []int64{-1}},
		"width of uint":      {uint(7), uint64(7)},
		"monotonic clock":    {now, now.Round(0)},
		"embedded clock":     {stamped{now, 1}, stamped{now.Round(0), 1}},
		"unmarshalled parts": {sealed{id: 1}, sealed{1, "x", make(chan int)}},
		"nil embedded":       {struct{ *time.Time }{}, (*time.Time)(nil)},
	} {
		assert.Equal(t, mustHash(t, pair[0]), mustHash(t, pair[1]), name)
	}
}

func TestHashDistinguishes(t *testing.T) {
	type celsius float64
	epoch, words := time.Unix(0, 0).UTC(), []string{"a", "b"}
	for name, pair := range map[string][2]any{
		"bool":             {true, false},
		"int16":            {int16(1), int16(257)},
		"sign of zero":     {0.0, math.Copysign(0, -1)},
		"NaN and infinity": {math.NaN(), math.Inf(1)},
		"bits of a NaN":    {vecAndBits{N: 0xfff8 << 48}, vecAndBits{N: math.Float64bits(math.NaN())}},
		"complex":          {complex64(1i), complex64(1)},
		"unexported":       {padded{1, 2}, padded{1, 3}},
		"string cut":       {[2]string{"ab", "c"}, [2]string{"a", "bc"}},
		"slice cut":        {[][]byte{{1, 2}, {3}}, [][]byte{{1}, {2, 3}}},
		"slice prefix":     {[][]string{words, words[:1]}, [][]string{words, {"b"}}},
		"zero-size length": {make([]struct{}, 1), make([]struct{}, 2)},
		"nil slice":        {[]int(nil), []int{}},
		"nil map":          {map[int]int(nil), map[int]int{}},
		"nil pointer":      {(*int)(nil), new(int)},
		"map pairing":      {map[int]*link{1: {N: 1}, 2: {N: 2}}, map[int]*link{1: {N: 2}, 2: {N: 1}}},
		"NaN key":          {map[float64]int{math.NaN(): 1}, map[float64]int{math.NaN(): 2}},
		"pointer order":    {[]*link{{N: 1}, {N: 2}}, []*link{{N: 2}, {N: 1}}},
		"dynamic type":     {[]any{1.0}, []any{celsius(1)}},
		"typed nil":        {[]any{nil}, []any{(*int)(nil)}},
		"mutual recursion": {outer{&inner{}}, outer{&inner{outer{&inner{}}}}},
		"marshalled":       {sealed{id: 1}, sealed{id: 2}},
		"beside embedded":  {stamped{epoch, 1}, stamped{epoch, 2}},
		"embedded twice":   {wrapped{stamped{epoch, 1}}, wrapped{stamped{epoch, 2}}},
	} {
		assert.NotEqual(t, mustHash(t, pair[0]), mustHash(t, pair[1]), name)
	}
}

func TestHashUsesSeed(t *testing.T) {
	for _, v := range []any{struct{}{}, vec{}, "a", map[int]int{}, &link{}} {
		c, p := compileFor(v)
		sum, err := c.Hash(2, p)
		require.NoError(t, err)
		assert.NotEqual(t, mustHash(t, v), sum, "%T", v)
	}
}

func TestHashErrors(t *testing.T) {
	type (
		agent   struct{ Inner struct{ Done chan int } }
		hooks   struct{ On map[string][]func() }
		keyed   struct{ By map[uintptr]int }
		raw     struct{ P *unsafe.Pointer }
		records struct{ All [2]sealed }
	)
	ring, slice, table := &link{}, []any{nil}, map[int]any{}
	ring.Next, slice[0], table[0] = ring, slice, table
	const (
		cannot = `, which cannot be hashed`
		tag    = `; tag the field shoal:"-" to leave it out`
		wrap   = `; keep it in a struct field tagged shoal:"-" to leave it out`
	)
	for want, v := range map[string]any{
		"codec.agent: field Inner.Done is a chan int" + cannot + tag:      agent{},
		"codec.hooks: field On[][] is a func()" + cannot + tag:            hooks{},
		"codec.keyed: field By[key] is a uintptr" + cannot + tag:          keyed{},
		"codec.raw: field P is a unsafe.Pointer" + cannot + tag:           raw{},
		"chan int: value is a chan int" + cannot + wrap:                   make(chan int),
		"codec.boxes: field R[].Inner.Done is a chan int" + cannot + tag:  boxes{1, []any{1, agent{}}},
		"codec.link: field Next.Next closes a cycle" + cannot + tag:       *ring,
		"codec.boxes: field L[] closes a cycle" + cannot + tag:            boxes{L: slice[0]},
		"map[int]interface {}: value[][] closes a cycle" + cannot + wrap:  table,
		"codec.records: field All[] failed to marshal: negative id" + tag: records{[2]sealed{1: {id: -1}}},
	} {
		c, p := compileFor(v)
		_, err := c.Hash(0, p)
		assert.EqualError(t, err, want)
	}

	c, p := compileFor(sealed{id: -1})
	_, err := c.Hash(0, p)
	assert.ErrorIs(t, err, errNegative)
}

func TestLargeGraphs(t *testing.T) {
	// So small a stack would overflow if a walk recursed along the list.
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	last := &link{}
	list := last
	for i := range 100_000 {
		list = &link{i, list}
	}
	var (
		forks *fork
		box   any
	)
	for range 200 {
		forks, box = &fork{forks, forks}, boxes{box, box}
	}
	for _, v := range []any{list, forks, box} {
		mustHash(t, v)
		c, p := compileFor(v)
		before := c.Fingerprint(p, 1)
		assert.Equal(t, before, c.Fingerprint(p, 1))
	}

	last.Next = list
	c, p := compileFor(list)
	_, err := c.Hash(0, p)
	require.ErrorContains(t, err, "cycle")
	assert.Less(t, len(err.Error()), 2*maxPath)
}

func TestHashDoesNotAllocate(t *testing.T) {
	for _, v := range []any{vec{}, padded{}, "text", []vec{{1, 2}}} {
		c, p := compileFor(v)
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = c.Hash(0, p) }), "%T", v)
	}
}

func BenchmarkHash(b *testing.B) {
	for _, bb := range []struct {
		name  string
		value any
		bytes int64
	}{
		{"vec", vec{1, 2}, 16},
		{"padded", padded{1, 2}, 9},
		{"million vecs", make([]vec, 1<<20), 16 << 20},
	} {
		b.Run(bb.name, func(b *testing.B) {
			c, p := compileFor(bb.value)
			b.SetBytes(bb.bytes)
			b.ReportAllocs()
			for b.Loop() {
				_, _ = c.Hash(0, p)
			}
		})
	}
}
