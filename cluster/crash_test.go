package cluster

import (
	"encoding/csv"
	"flag"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var seed = flag.Uint64("seed", 1, "choose whom to kill, and when, with this seed")

// assertSameFiles compares a folder with that of a local sweep, started in the same place.
func assertSameFiles(t *testing.T, dir string, sweep []string) {
	t.Helper()
	local := filepath.Join(t.TempDir(), filepath.Base(dir))
	require.Zero(t, launch(t, filepath.Dir(dir), "plain", slices.Concat(sweep, []string{"-out", local})...).exitCode(t))
	read := func(dir string) map[string]string {
		files := map[string]string{}
		require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
			var data []byte
			if err == nil && !d.IsDir() {
				data, err = os.ReadFile(filepath.Join(dir, name))
			}
			files[name] = string(data)
			return err
		}))
		return files
	}
	want, got := read(local), read(dir)
	require.Contains(t, want, "runs.csv")
	require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)))
	for name := range want {
		assert.True(t, want[name] == got[name], "%s differs", name)
	}
}

// ravage kills and restarts each process in turn, in a random order, and lets
// the sweep in dir get a little further between any two. It returns when that is complete.
func ravage(t *testing.T, dir string, sweep **process, victims map[**process]func() *process, order []**process) {
	t.Logf("-seed %d", *seed)
	random := rand.New(rand.NewPCG(*seed, 0))
	random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	progress := func() int64 {
		if info, err := os.Stat(filepath.Join(dir, "journal")); err == nil {
			return info.Size()
		}
		return 0
	}
	for _, victim := range order {
		before := progress()
		require.Eventually(t, func() bool { return progress() > before || (*sweep).hasEnded() }, quick.patience, 10*time.Millisecond)
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		require.False(t, (*victim).hasEnded(), "a process ended before its turn")
		(*victim).kill()
		*victim = victims[victim]()
	}
	require.Zero(t, (*sweep).exitCode(t))
}

func TestKillsAroundTheUsersServerChangeNoFile(t *testing.T) {
	t.Parallel()
	head, store := t.TempDir(), t.TempDir()
	checkpoint, out := filepath.Join(head, "warm.shoal"), filepath.Join(head, "out")
	require.Zero(t, launch(t, head, "plain", "run", "wolfsheep", "-set", "size=small", "-ticks", "4", "-save", checkpoint).exitCode(t))
	command := []string{"sweep", "-from", checkpoint, "-vary", "regrowth=20:29:1", "-replicates", "16", "-ticks", "8", "-every", "2", "-agents"}

	hub := launch(t, head, "server", "-1", store)
	url := await(t, hub.urls)
	startSweep := func() *process {
		return launch(t, head, "shoal", slices.Concat(command, []string{"-out", out, "-nats", url})...)
	}
	startWorker := func() *process { return launch(t, t.TempDir(), "shoal", "work", "-nats", url, "-workers", "2") }
	a, b, sweep := startWorker(), startWorker(), startSweep()
	ravage(t, out, &sweep, map[**process]func() *process{
		&a: startWorker, &b: startWorker, &sweep: startSweep,
		&hub: func() *process { return launch(t, head, "server", url[strings.LastIndex(url, ":")+1:], store) },
	}, []**process{&a, &a, &b, &sweep, &sweep, &sweep, &hub, &hub, &hub})
	assertSameFiles(t, out, command)

	conn, err := nats.Connect(url, nats.Token("secret"))
	require.NoError(t, err)
	defer conn.Close()
	js, err := conn.JetStream()
	require.NoError(t, err)
	account, err := js.AccountInfo()
	require.NoError(t, err)
	assert.Zero(t, account.Streams)
}

func TestKillsAroundTheEmbeddedServerChangeNoFile(t *testing.T) {
	t.Parallel()
	head := t.TempDir()
	out, pattern := filepath.Join(head, "out"), filepath.Join(head, "glider.rle")
	require.NoError(t, os.WriteFile(pattern, []byte("x = 3, y = 3\nbo$2bo$3o!\n"), 0o600))
	command := []string{"sweep", "life", "-set", "pattern=" + filepath.Base(pattern), // which the workers' folders lack
		"-replicates", "140", "-ticks", "2"}

	address := "127.0.0.1:0"
	startSweep := func() *process {
		p := launch(t, head, "shoal", slices.Concat(command, []string{"-out", out, "-listen", address})...)
		address = strings.TrimPrefix(await(t, p.urls), "nats://")
		return p
	}
	sweep := startSweep()
	startWorker := func() *process { return launch(t, t.TempDir(), "shoal", "work", "-nats", address, "-workers", "2") }
	a, b := startWorker(), startWorker()
	ravage(t, out, &sweep, map[**process]func() *process{&a: startWorker, &b: startWorker, &sweep: startSweep},
		[]**process{&a, &a, &b, &sweep, &sweep, &sweep})
	assertSameFiles(t, out, command)
}

func TestAnInputThatChangesIsNotSent(t *testing.T) {
	t.Parallel()
	head := t.TempDir()
	pattern := filepath.Join(head, "cells.rle")
	require.NoError(t, os.WriteFile(pattern, []byte("x = 3, y = 1\n3o!\n"), 0o600))
	first, o := startServer(t, nil)
	sweep := launch(t, head, "shoal", "sweep", "life", "-set", "pattern="+pattern, "-out", "out", "-nats", o.URL)
	require.Eventually(t, func() bool {
		info, _ := first.Jsz(nil)
		return info.Consumers == 1
	}, quick.patience, quick.pause())
	require.NoError(t, os.WriteFile(pattern, []byte("x = 3, y = 1\nobo!\n"), 0o600))
	port := portOf(first)
	first.Shutdown()
	startServer(t, func(o *server.Options) { o.Port = port }) // which the sweep has to fill again
	assert.Equal(t, 1, sweep.exitCode(t))
	assert.Contains(t, sweep.said(), "cells.rle changed during the sweep")
}

func TestRunThatKillsWorkersFailsAlone(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out")
	sweep := launch(t, "", "shoal", "sweep", "wolfsheep", "-set", "size=small", "-vary", "regrowth=11:16:1", "-ticks", "3",
		"-out", out, "-listen", "127.0.0.1:0")
	url, deaths := await(t, sweep.urls), 0
	for ; deaths <= maxTries; deaths++ {
		if code := launch(t, "", "shoal", "work", "-nats", url, "-workers", "3").exitCode(t); code != 9 {
			assert.Zero(t, code)
			break
		}
	}
	assert.Equal(t, maxTries, deaths)
	require.Equal(t, 1, sweep.exitCode(t))

	table, err := os.ReadFile(filepath.Join(out, "runs.csv"))
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+6)
	regrowth, status := slices.Index(rows[0], "param_regrowth"), slices.Index(rows[0], "status")
	for _, row := range rows[1:] {
		if row[regrowth] == strconv.Itoa(fatalRegrowth) {
			assert.Contains(t, row[status], "4 workers died")
		} else {
			assert.Equal(t, "ok", row[status])
		}
	}
}
