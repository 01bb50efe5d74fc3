package runner_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/runner"
)

type walker struct{ At float64 }

// walk has walkers that step by Rate and by hidden. The file in testdata is a
// run of it, so its names, its types and what it does must stay as they are.
func walk(tick func(t *shoal.Task) error) runner.Model[params] {
	return runner.Model[params]{
		Name: "walk", Ticks: 8, Defaults: params{Count: 2, Rate: 0.5},
		Sizes: map[string]params{"small": {Count: 2, Rate: 0.5}, "big": {Count: 5, Rate: 2, hidden: 100}},
		Define: func(w *shoal.World, s *shoal.Schedule, p params) {
			shoal.NameType[walker](w, "walker")
			s.Add("step", func(sys *shoal.System) {
				walkers := shoal.Write[walker](sys)
				sys.Each(func(t *shoal.Task) error {
					for i := range walkers.In(t) {
						walkers.In(t)[i].At += p.Rate + float64(p.hidden)
					}
					return nil
				})
			})
			if tick != nil {
				s.Add("watch", func(sys *shoal.System) { sys.Once(tick) })
			}
		},
		Populate: func(w *shoal.World, p params) error {
			for i := range p.Count {
				shoal.NewComponent[walker](w).Spawn(w, walker{float64(i)})
			}
			return nil
		},
		Metrics: func(w *shoal.World, _ params) map[string]float64 {
			walkers, sum := shoal.NewComponent[walker](w), 0.0
			for c := range w.Query(walkers).Chunks() {
				for _, one := range walkers.In(c) {
					sum += one.At
				}
			}
			return map[string]float64{"sum": sum}
		},
	}
}

func at(tick uint64, do func() error) func(*shoal.Task) error {
	return func(t *shoal.Task) error {
		if t.Tick() == tick {
			return do()
		}
		return nil
	}
}

// succeed runs a command line that must work.
func succeed(t *testing.T, line string, models ...runner.Runnable) report {
	t.Helper()
	got := call(t.Context(), "run -json "+line, models...)
	require.Zero(t, got.code, got.stderr)
	return got.report(t)
}

func refuse(t *testing.T, code int, want, line string, models ...runner.Runnable) {
	t.Helper()
	got := call(t.Context(), "run "+line, models...)
	assert.Equal(t, code, got.code, "%s: %s", line, got.stderr)
	assert.Contains(t, got.stderr, want, line)
	assert.Empty(t, got.stdout, line)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
}

func folder(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob("*")
	require.NoError(t, err)
	return names
}

const formatOne = "-seed 9 -ticks 3 -set size=big -set count=4 -set label=héllo -set loud=true -set debt=-2"

func TestFormatOneStillLoads(t *testing.T) {
	r := succeed(t, "-load testdata/format1.checkpoint -ticks 5 -set label=héllo -set loud=true -set debt=-2", walk(nil))
	assert.Equal(t, []int{9, 5, 4}, []int{int(r.Seed), r.Ticks, r.Entities})
	assert.Equal(t, map[string]float64{"sum": 6 + 4*5*102}, r.Metrics)
	assert.Equal(t, succeed(t, formatOne+" -ticks 5", walk(nil)).Digest, r.Digest)
}

// sealed builds a header as the manual describes it.
func sealed(version uint32, body string) string {
	le := binary.LittleEndian
	data := append(le.AppendUint32(le.AppendUint32([]byte("\x89SHRUN\r\n"), version), uint32(len(body))), body...)
	return string(le.AppendUint32(data, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))))
}

func TestBadCheckpoints(t *testing.T) {
	good := contents(t, "testdata/format1.checkpoint")
	t.Chdir(t.TempDir())
	split := strings.Index(good, "\x89SHOAL")
	body, snapshot := good[16:split-4], good[split:]
	require.Equal(t, good, sealed(1, body)+snapshot)
	for _, c := range []struct{ file, want string }{
		{"", "the file is empty"},
		{"tick,sum\n", "is not a checkpoint"},
		{snapshot, "bare snapshot"},
		{good + "\n", "bytes after the checkpoint's end"},
		{sealed(2, body) + snapshot, "format 2, and this program reads format 1"},
		{good[:12] + "\xff\xff\xff\xff" + good[16:], "corrupt"},
		{sealed(1, body[:5]), "corrupt"},
		{sealed(1, body[:17]), "corrupt"},
		{sealed(1, body+"\x00"), "corrupt"},
		{sealed(1, body+"\x00\x00\x00\x00"), "corrupt"},
		{sealed(1, body+"\xff\xff\xff\xff"), "corrupt"},
		{sealed(1, body[:16]+"\x02"+body[17:]), "corrupt"},
		{sealed(1, body[:8]+"\x01"+body[9:]) + snapshot, "from different checkpoints"},
	} {
		write(t, "a", c.file)
		refuse(t, 1, c.want, "-load a", walk(nil))
	}
	for i := 1; i < len(good); i++ {
		write(t, "a", good[:i])
		refuse(t, 1, "truncated", "-load a", walk(nil))
		flipped := []byte(good)
		flipped[i] ^= 1 << (i % 8)
		write(t, "a", string(flipped))
		refuse(t, 1, "sim: -load a: ", "-load a", walk(nil))
	}
	refuse(t, 1, "-load none: ", "-load none", walk(nil))
	refuse(t, 1, "-load .: ", "-load .", walk(nil))
}

func TestFlagsMustAgreeWithTheCheckpoint(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, formatOne+" -save a", walk(nil))
	want := succeed(t, formatOne+" -ticks 8", walk(nil)).Digest
	for _, line := range []string{"", "walk -seed 9", "-set size=big", "-set count=1 -set count=04 -set rate=2.0"} {
		assert.Equal(t, want, succeed(t, "-load a "+line, toy(nil), walk(nil)).Digest, line)
	}
	for line, want := range map[string]string{
		"toy":             "it is a run of walk, not toy",
		"-seed 1":         "it has seed 9, not 1",
		"-set count=5":    "it has count=4, not 5",
		"-set size=small": "not those of size=small",
		"-set cuont=4":    `unknown parameter "cuont"`,
		"-ticks 2":        "give -ticks 3 or more",
		"-save-every 2":   "add -save FILE",
		"-save-every 0":   "1 or more",
		"-csv ./a":        "-load and -csv both name",
		"-trace a":        "-load and -trace both name",
		"-save b -csv b":  "-csv and -save both name",
	} {
		refuse(t, 2, want, "-load a "+line, toy(nil), walk(nil))
	}
	refuse(t, 1, `a run of the model "walk", and this program has toy`, "-load a", toy(nil))

	succeed(t, "-ticks 9 -save a", walk(nil))
	refuse(t, 2, "give -ticks 9 or more", "-load a", walk(nil))
	assert.Equal(t, 9, succeed(t, "-load a -ticks 9 -set size=small", walk(nil)).Ticks, "the defaults are that size")
}

func TestParametersThatHaveChanged(t *testing.T) {
	type one struct {
		A int `param:"a"`
	}
	type bounded struct {
		A int `param:"a" max:"3"`
	}
	type two struct {
		B int `param:"b"`
		A int `param:"a"`
	}
	t.Chdir(t.TempDir())
	succeed(t, "-set a=4 -save old", bare(one{}))
	gained := bare(two{B: 7})
	gained.Metrics = func(_ *shoal.World, p two) map[string]float64 { return map[string]float64{"ab": float64(10*p.A + p.B)} }
	refuse(t, 2, "gained the parameter b since it was saved; give its value, as in -set b=7", "-load old", gained)
	succeed(t, "-load old -set b=5 -save new", gained)
	assert.Equal(t, map[string]float64{"ab": 45}, succeed(t, "-load new", gained).Metrics)
	refuse(t, 1, `lost the parameter b, which was "5"`, "-load new", bare(one{}))
	refuse(t, 1, "3 or less; use the program that saved it", "-load old", bare(bounded{}))

	m := walk(nil)
	succeed(t, "-set size=big -ticks 1 -save a", m)
	succeed(t, "-load a -ticks 2 -save a", m)
	assert.Equal(t, succeed(t, "-set size=big", m).Digest, succeed(t, "-load a", m).Digest, "the size outlasts a second save")
	delete(m.Sizes, "big")
	refuse(t, 1, `lost the size "big"`, "-load a", m)
}

func TestAStoppedRunStaysStopped(t *testing.T) {
	t.Chdir(t.TempDir())
	m := walk(at(1, func() error { return shoal.ErrStop }))
	want := succeed(t, "-save a -save-every 2", m)
	for range 2 {
		got := call(t.Context(), "run -json -load a -save a", m)
		assert.Contains(t, got.stderr, "a system stopped this run after 2 ticks")
		assert.Equal(t, []any{0, 2, want.Digest}, []any{got.code, got.report(t).Ticks, got.report(t).Digest})
	}
}

func TestAFailureKeepsTheLastPeriodicCheckpoint(t *testing.T) {
	t.Chdir(t.TempDir())
	m := walk(at(7, func() error { return errors.New("no") }))
	m.Ticks = shoal.Forever
	for _, flags := range []string{"", " -csv a.csv"} {
		succeed(t, "-ticks 2 -save a", m)
		refuse(t, 1, "failed in tick 7", "-load a -save a -save-every 3"+flags, m)
		assert.Contains(t, call(t.Context(), "run -load a -ticks 7", m).stdout, "7 ticks, the last 1 in ")
	}
}

func TestAnInterruptionSaves(t *testing.T) {
	t.Chdir(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := walk(at(2, func() error { cancel(); return nil }))
	got := call(ctx, "run -save a", m)
	assert.Equal(t, 130, got.code)
	assert.Equal(t, "sim: interrupted after 3 ticks; continue with -load a\n", got.stderr)
	assert.Equal(t, "sim: interrupted after 0 ticks\n", call(ctx, "run -save a", m).stderr, "a false start spares the file")
	assert.Contains(t, call(t.Context(), "run -json -load a", m).stdout, `"ticks":8,"resumed":3,`)
}

func TestSavingFailsBeforeTheTicks(t *testing.T) {
	type leash struct{ Tug chan int }
	t.Chdir(t.TempDir())
	m := walk(at(0, func() error { return errors.New("too late") }))
	refuse(t, 1, "its folder does not exist", "-save no/a", m)
	refuse(t, 1, "it is a folder", "-save .", m)
	refuse(t, 1, "put long text in a file", "-save a -set label="+strings.Repeat("x", 1<<20), m)
	m.Populate = func(w *shoal.World, _ params) error {
		shoal.NewComponent[leash](w).Spawn(w, leash{})
		return nil
	}
	refuse(t, 1, "Tug", "-save a", m)
	assert.Empty(t, folder(t))
}

func TestSavingSweepsOnlyItsOwnDrafts(t *testing.T) {
	t.Chdir(t.TempDir())
	draft := func(name string) string {
		return fmt.Sprintf(".shoal-%08x-X.tmp", crc32.Checksum([]byte(name), crc32.MakeTable(crc32.Castagnoli)))
	}
	write(t, draft("a"), "left by a kill")
	write(t, draft("b"), "another run's")
	succeed(t, "-save a", walk(nil))
	assert.Equal(t, []string{draft("b"), "a"}, folder(t))
}

func FuzzLoad(f *testing.F) {
	good, err := os.ReadFile("testdata/format1.checkpoint")
	require.NoError(f, err)
	split := bytes.Index(good, []byte("\x89SHOAL"))
	f.Add(good[16 : split-4])

	f.Fuzz(func(t *testing.T, body []byte) {
		t.Chdir(t.TempDir())
		write(t, "a", sealed(1, string(body))+string(good[split:]))
		if got := call(t.Context(), "run -json -load a", walk(nil)); got.code == 0 {
			assert.Equal(t, 4, got.report(t).Entities)
		} else {
			assert.Contains(t, got.stderr, "sim: -load a: ")
		}
	})
}
