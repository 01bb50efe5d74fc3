package checkpoint_test

import (
	"bytes"
	"math/big"
	"math/bits"
	"os"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	. "github.com/shoal-ecs/shoal/internal/tests/fixture"
)

func stored(t *testing.T, name string) []byte {
	file, err := os.ReadFile("../../../testdata/" + name + ".shoal")
	require.NoError(t, err)
	return file
}

func summerEve(t testing.TB) time.Time {
	zone, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	return time.Date(2024, 3, 30, 12, 0, 0, 0, zone)
}

func twoToThe64() *big.Int { return new(big.Int).Lsh(big.NewInt(1), 64) }

func TestTimesSurviveCloneAndRestoreExactly(t *testing.T) {
	type diary struct {
		Wrapped struct{ time.Time }
		Entries map[time.Time]int
	}
	eve, again, now := summerEve(t), summerEve(t), time.Now()
	w := worldWith(diary{struct{ time.Time }{eve}, map[time.Time]int{eve: 1, again: 2, now: 3}})
	require.NoError(t, w.Restore(CloneOf(t, w)))
	got := ValueOf(t, shoal.NewComponent[diary](w), first)
	assert.Same(t, eve.Location(), got.Wrapped.Location())
	assert.Equal(t, []int{1, 2, 3}, []int{got.Entries[eve], got.Entries[again], got.Entries[now]})
	assert.ErrorContains(t, w.Save(new(bytes.Buffer)), "two keys of a map differ only in what is not stored")
}

type calendar struct {
	Ruled, Fixed, Plain time.Time
	Notes               map[time.Time]string
	Large               big.Int
}

func TestFormat2(t *testing.T) {
	eve := summerEve(t)
	w := worldWith(calendar{eve, eve.In(time.FixedZone("CET", 3600)), eve.UTC(), map[time.Time]string{eve: "eve"}, *twoToThe64()})
	file := SnapshotOf(t, w)
	require.Equal(t, stored(t, "format2"), file)
	got, loaded := mustLoad[calendar](t, file)
	nextDay := func(t time.Time) string { return t.Add(24 * time.Hour).Format("15:04 MST") }
	assert.Equal(t, []string{"13:00 CEST", "12:00 CET", "11:00 UTC"}, []string{nextDay(got.Ruled), nextDay(got.Fixed), nextDay(got.Plain)})
	assert.Equal(t, "eve", got.Notes[got.Ruled])
	assert.Equal(t, "18446744073709551616", got.Large.String())
	assert.Equal(t, DigestOf(t, w), DigestOf(t, loaded))

	type less struct{ Plain time.Time }
	kept, _ := mustLoad[less](t, file, matching(less{}))
	assert.Equal(t, eve.UTC(), kept.Plain)
}

func TestFormat2IsWrittenOnlyIfNeeded(t *testing.T) {
	format := func(w *shoal.World) byte { return SnapshotOf(t, w)[8] }
	inResource := shoal.NewWorld()
	*shoal.NewResource[time.Time](inResource).Ref() = summerEve(t)
	assert.Equal(t, []byte{1, 1, 1, 2, 2}, []byte{
		format(worldWith(time.Now())), format(worldWith(time.Now().UTC())), format(worldWith(*big.NewInt(1e10))),
		format(worldWith(*twoToThe64())), format(inResource),
	})
}

type numbers struct {
	F big.Float
	I big.Int
	R big.Rat
}

// The first release wrote these files, and gave this digest on amd64.
func TestBigNumbersLoadFromEitherWordSize(t *testing.T) {
	var want numbers
	want.F.SetPrec(90).Quo(big.NewFloat(1), big.NewFloat(3))
	want.I.SetInt64(-1e10)
	want.R.SetFrac(twoToThe64(), big.NewInt(1e10+1))
	for _, file := range [][]byte{stored(t, "format1-big-amd64"), stored(t, "format1-big-386"), SnapshotOf(t, worldWith(want))} {
		got, w := mustLoad[numbers](t, file)
		assert.Equal(t, []int{0, 0, 0}, []int{want.F.Cmp(&got.F), want.I.Cmp(&got.I), want.R.Cmp(&got.R)})
		assert.Equal(t, uint64(0xe614b8fbd4889df5), DigestOf(t, w))
	}
}

func TestABigNumberInDoubt(t *testing.T) {
	file := stored(t, "format1-doubt-amd64")
	if bits.UintSize == 32 {
		assert.ErrorContains(t, refusal[big.Int](t, file), "big.Int: a big.Int or big.Rat depends on the writer's word size")
	} else {
		got, _ := mustLoad[big.Int](t, file)
		assert.Equal(t, twoToThe64(), &got)
	}

	type words struct {
		neg bool
		abs []uint
	}
	type float struct {
		prec uint32
		mode uint8
		acc  int8
		form uint8
		neg  bool
		mant []uint
		exp  int32
	}
	type late struct {
		I big.Int
		F big.Float
	}
	assert.ErrorContains(t, refusal[late](t, SnapshotOf(t, worldWith(struct {
		I words
		F float
	}{words{false, []uint{0, 1}}, float{24, 0, 0, 1, false, []uint{1 << 31}, 1}}))), "late: a big.Int", "the proof of 32 bits comes too late")

	got, _ := mustLoad[int64](t, SnapshotOf(t, worldWith(words{false, []uint{1410065408, 2}})), func(w *shoal.World) {
		shoal.NameType[int64](w, "new")
		shoal.NameType[words](w, "T")
		shoal.Convert(w, func(old words) (int64, error) { return int64(old.abs[1])<<32 | int64(old.abs[0]), nil })
	})
	assert.Equal(t, int64(1e10), got, "the manual's way to read words of 32 bits")
}

// An exact product keeps low words of zero, and how many bits those are depends on the word size.
func TestABigFloatDigestsAlikeWithAnyWordSize(t *testing.T) {
	three := new(big.Float).SetInt(big.NewInt(3))
	product, nine := new(big.Float).SetPrec(200).Mul(three, three), new(big.Float).SetPrec(200).SetInt64(9)
	assert.Equal(t, DigestOf(t, worldWith(*nine)), DigestOf(t, worldWith(*product)))
}
