package record_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"io"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/tests/duckdb"
	"github.com/shoal-ecs/shoal/record"
)

type (
	Position struct{ X, Y float64 }
	Energy   int
	Wolf     struct{}
	Tick     uint8
	Point    struct{ Z int16 }
	Index    map[string]int
	Tree     struct{ Children []Tree }

	Pair[A, B any] struct {
		First  A
		Second B
	}
	Body struct {
		Position
		Home      struct{ At Position }
		Name      string
		name      string
		_         int32
		Asleep    bool
		Small     int8
		Large     uint64
		Ratio     float32
		Wave      complex128
		Mate, Foe shoal.Entity
		Genes     [2]uint16
		Brain     [17]int8
		Path      []Position
		Nested    [][]string
		Friends   []shoal.Entity
		Age, None *int
		Born      time.Time
		Wealth    *big.Int
		Plan      func()
		Shared    *Position
	}
)

// recorded returns a file's name as SQL, after fill has called Write.
func recorded(t *testing.T, q *shoal.Query, fill func(write func())) (from string, data []byte, omitted []string) {
	var out bytes.Buffer
	rows := record.NewParquet(&out, q)
	fill(func() { require.NoError(t, rows.Write()) })
	require.NoError(t, rows.Close())
	require.NoError(t, rows.Close())
	require.ErrorContains(t, rows.Write(), "closed")
	path := filepath.Join(t.TempDir(), "agents.parquet")
	require.NoError(t, os.WriteFile(path, out.Bytes(), 0o600))
	return " from '" + path + "' ", out.Bytes(), rows.Omitted()
}

func once(write func()) { write() }

func columnsOf(t *testing.T, from string) string {
	return strings.Join(duckdb.Query(t, "select column_name from (describe"+from+")"), " ")
}

func everyKind() *shoal.World {
	w := shoal.NewWorld()
	wolf := shoal.NewComponent[Wolf](w).Spawn(w, Wolf{})
	shoal.NewComponent[Index](w).Set(w, wolf, Index{"a": 1})
	shoal.NewComponent[Tree](w)
	shoal.NewComponent[Body](w).Spawn(w, Body{
		Position: Position{math.Float64frombits(0xfff8_0000_0000_0123), math.Inf(-1)}, Home: struct{ At Position }{Position{0.1, 2}},
		Name: "Zoë", name: "a\xffb", Asleep: true, Small: -128, Large: math.MaxUint64, Ratio: 0.5, Wave: 1 - 2i, Mate: wolf,
		Genes: [2]uint16{7, 65535}, Brain: [17]int8{16: -1}, Path: []Position{{1, 2}, {3, 4}},
		Nested: [][]string{{"a", "b"}, nil, {"c"}}, Friends: []shoal.Entity{{}, wolf}, Age: new(-3),
		Born: time.Unix(86400, 5000), Wealth: new(big.Int).Lsh(big.NewInt(1), 70),
	})
	shoal.NewComponent[Body](w).Spawn(w, Body{})
	return w
}

func TestParquetHoldsEveryKindOfField(t *testing.T) {
	from, _, omitted := recorded(t, everyKind().Query(), once)
	require.Len(t, omitted, 5)
	for i, want := range []string{
		"Body.Plan has no column, since it is of type func()", "Body.Shared has no column", "Index has no column",
		"Tree.Children[i] has no column, since its type contains itself", "Body.name has bytes that are not UTF-8",
	} {
		assert.Contains(t, omitted[i], want)
	}
	columns := []struct{ sql, want string }{
		{"tick", "0 0 0"}, {"entity", "4294967297 4294967298 4294967299"},
		{"Wolf", "true false false"}, {`"Index"`, "true false false"}, {"Tree", "false false false"},
		{"Body_X", "NULL nan 0.0"}, {"Body_Y", "NULL -inf 0.0"}, {"Body_Home_At_X", "NULL 0.1 0.0"},
		{"Body_Name", "NULL Zoë "}, {"Body_name_2", "NULL a\uFFFDb "}, {"Body_Asleep", "NULL true false"},
		{"Body_Small", "NULL -128 0"}, {"Body_Large", "NULL 18446744073709551615 0"}, {"Body_Ratio", "NULL 0.5 0.0"},
		{"Body_Wave_imag", "NULL -2.0 0.0"}, {"Body_Mate", "NULL 4294967297 NULL"}, {"Body_Foe", "NULL NULL NULL"},
		{"Body_Genes_1", "NULL 65535 0"}, {"Body_Brain[16:]", "NULL [0, -1] [0, 0]"}, {"Body_Path_Y", "NULL [2.0, 4.0] []"},
		{"Body_Nested", "NULL [[a, b], [], [c]] []"}, {"Body_Friends", "NULL [NULL, 4294967297] []"},
		{"Body_Age", "NULL -3 NULL"}, {"Body_None", "NULL NULL NULL"},
		{"epoch_us(Body_Born)", "NULL 86400000005 -62135596800000000"}, {"Body_Wealth", "NULL 1180591620717411303424 NULL"},
	}
	var sql string
	for _, c := range columns {
		sql += fmt.Sprintf("select string_agg(coalesce((%s)::text, 'NULL'), ' ' order by entity) %s;", c.sql, from)
	}
	for i, got := range duckdb.Query(t, sql) {
		assert.Equal(t, columns[i].want, got, columns[i].sql)
	}
}

func TestParquetNames(t *testing.T) {
	w := shoal.NewWorld()
	shoal.NewComponent[Tick](w)
	shoal.NewComponent[image.Point](w)
	shoal.NewComponent[Point](w)
	shoal.NewComponent[Pair[Energy, time.Duration]](w)
	shoal.NewComponent[Energy](w)
	from, _, _ := recorded(t, w.Query(), once)
	assert.Equal(t, "tick entity Energy Pair_Energy_Duration_First Pair_Energy_Duration_Second "+
		"record_test_Point_Z image_Point_X image_Point_Y record_test_Tick", columnsOf(t, from))
	assert.Equal(t, []string{"0"}, duckdb.Query(t, "select count(*)"+from))
}

func TestParquetHasWhatTheQueryAsksFor(t *testing.T) {
	w := everyKind()
	energy := shoal.NewComponent[Energy](w)
	from, _, omitted := recorded(t, w.Query(shoal.NewComponent[Wolf](w), shoal.Optional(energy)), once)
	assert.Empty(t, omitted)
	assert.Equal(t, "tick entity Energy Wolf", columnsOf(t, from))
	assert.Equal(t, []string{"0|4294967297|NULL|true"}, duckdb.Query(t, from))
}

const herd = 50_001

// growing records two row groups, and meets three types only when the first is written.
func growing(t *testing.T) (from string, data []byte) {
	w := shoal.NewWorld()
	position := shoal.NewComponent[Position](w)
	var last shoal.Entity
	for i := range herd {
		last = position.Spawn(w, Position{float64(i), math.Sqrt(float64(i))})
	}
	s := shoal.NewSchedule(w)
	from, data, _ = recorded(t, w.Query(), func(write func()) {
		for tick := range 12 {
			if tick == 11 {
				shoal.NewComponent[Energy](w).Set(w, last, 9)
				shoal.NewComponent[Wolf](w).Set(w, last, Wolf{})
				shoal.NewComponent[Pair[[]int, bool]](w).Set(w, last, Pair[[]int, bool]{First: []int{1, 2}})
			}
			write()
			require.NoError(t, s.Run(t.Context(), 1))
		}
	})
	return from, data
}

// The sums hold on every processor and number of cores. A new version of the compressor may change them.
const kindsSum, grownSum = "50fdad106f70d6f0", "96e424f712831047"

func sum(data []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(data)) }

func TestParquetTakesInLateTypes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	from, data := growing(t)
	assert.Equal(t, grownSum, sum(data))
	assert.Equal(t, []string{
		"2", fmt.Sprintf("%d|%d|1|%d|0", 12*herd, 12*herd-1, herd), "11|9|[1, 2]|50000.0", fmt.Sprint(herd),
	}, duckdb.Query(t, "select num_row_groups from parquet_file_metadata("+strings.TrimPrefix(from, " from")+");"+
		"select count(*), count_if(not Wolf), count(Energy), count(distinct entity), count_if(Position_Y != sqrt(Position_X))"+from+";"+
		"select tick, Energy, Pair_int_bool_First, Position_X"+from+"where Wolf;"+
		"select count(*)"+from+"where tick = 9"))
}

func TestParquetBytesArePinned(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	_, kinds, _ := recorded(t, everyKind().Query(), once)
	_, grown := growing(t)
	assert.Equal(t, []string{kindsSum, grownSum}, []string{sum(kinds), sum(grown)})
}

func TestParquetReturnsErrors(t *testing.T) {
	_, closed := io.Pipe()
	require.NoError(t, closed.Close())
	w := everyKind()
	rows := record.NewParquet(closed, w.Query())
	s := shoal.NewSchedule(w)
	s.Add("record", func(sys *shoal.System) { sys.Once(func(*shoal.Task) error { return rows.Write() }) })
	require.NoError(t, rows.Write())
	assert.ErrorIs(t, s.Run(t.Context(), 1), shoal.ErrRunning)
	assert.ErrorIs(t, rows.Close(), io.ErrClosedPipe)
	assert.ErrorIs(t, rows.Close(), io.ErrClosedPipe)
}

func BenchmarkParquet(b *testing.B) {
	const n = 1_000_000
	w := shoal.NewWorld()
	position, energy := shoal.NewComponent[Position](w), shoal.NewComponent[Energy](w)
	for i := range n {
		energy.Set(w, position.Spawn(w, Position{math.Sqrt(float64(i)), math.Sqrt(float64(n + i))}), Energy(i*i%97))
	}
	rows := record.NewParquet(io.Discard, w.Query())
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, rows.Write())
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/n, "ns/row")
}

func TestParquetKeepsToTermsOnLinks(t *testing.T) {
	w := shoal.NewWorld()
	energy, follows, leader := shoal.NewComponent[Energy](w), shoal.NewRelation[Wolf](w, shoal.Unlink), w.Spawn()
	for i := range Energy(8) {
		if e := energy.Spawn(w, i); i%3 > 0 {
			follows.Set(w, e, leader)
		}
	}
	from, _, _ := recorded(t, w.Query(energy, follows), once)
	assert.Equal(t, []string{"1", "2", "4", "5", "7"}, duckdb.Query(t, "select Energy"+from))
}
