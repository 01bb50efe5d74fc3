package cluster

import (
	"context"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// quick has a window small enough to be refilled.
var quick = transport{lease: time.Second, patience: time.Minute, window: 16}

func quiet(string, ...any) {}

// startServer stands for the user's own server.
func startServer(t testing.TB, change func(*server.Options)) (*server.Server, remote.Options) {
	options := &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, NoSigs: true, StoreDir: t.TempDir()}
	if change != nil {
		change(options)
	}
	s, err := server.NewServer(options)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(s.Shutdown)
	require.NotNil(t, s.Addr())
	return s, remote.Options{URL: s.ClientURL(), Note: quiet}
}

func portOf(s *server.Server) int { return s.Addr().(*net.TCPAddr).Port }

// A fake is a sweep of numbered runs that keeps every result. Read it once Serve has returned.
type fake struct {
	remote.Sweep
	results map[string][]string
	failed  map[string]string
}

func newFake(t testing.TB, id string, runs int) *fake {
	f := &fake{results: map[string][]string{}, failed: map[string]string{}}
	next := 0
	f.Sweep = remote.Sweep{
		ID: id, Build: "one", Spec: []byte(id), Scratch: filepath.Join(t.TempDir(), "scratch"),
		Vouch: func(string) error { return nil },
		Next: func() (remote.Run, bool) {
			next++
			return remote.Run{Key: strconv.Itoa(next), Spec: fmt.Append(nil, "run ", next)}, next <= runs
		},
		Done: func(run remote.Run, result io.Reader) error {
			data, err := io.ReadAll(result)
			f.results[run.Key] = append(f.results[run.Key], string(data))
			return err
		},
		Failed: func(run remote.Run, reason string) error {
			f.failed[run.Key] = reason
			return nil
		},
	}
	return f
}

// echo is a worker whose result is the sweep's spec and the run's. It calls before first, if that is not nil.
func echo(slots int, before func(context.Context, remote.Run) error) remote.Worker {
	return remote.Worker{Build: "one", Slots: slots, Open: func(spec []byte, _ map[string]string) (remote.Do, error) {
		return func(ctx context.Context, run remote.Run, out io.Writer) error {
			if before != nil {
				if err := before(ctx, run); err != nil {
					return err
				}
			}
			_, err := fmt.Fprintf(out, "%s, %s", spec, run.Spec)
			return err
		}, nil
	}}
}

// spawn starts f, and returns a function that waits for it. The test's end stops it.
func spawn(t testing.TB, f func(context.Context) error) (wait func() error, stop func()) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	result := make(chan error, 1)
	go func() { result <- f(ctx) }()
	wait = sync.OnceValue(func() error { return <-result })
	t.Cleanup(func() { stop(); _ = wait() })
	return wait, stop
}

func serve(t testing.TB, o remote.Options, f *fake) (wait func() error, stop func()) {
	return spawn(t, func(ctx context.Context) error { return quick.Serve(ctx, o, f.Sweep) })
}

func work(t testing.TB, o remote.Options, w remote.Worker) (wait func() error, stop func()) {
	return spawn(t, func(ctx context.Context) error { return quick.Work(ctx, o, w) })
}

// embed serves f on a server of its own, and returns the options for its workers.
func embed(t testing.TB, via transport, o remote.Options, f *fake) (wait func() error, _ remote.Options) {
	urls := make(chan string, 1)
	o.Listen, o.Note = "127.0.0.1:0", func(format string, args ...any) {
		if format == "listening on %s" {
			urls <- fmt.Sprint(args...)
		}
	}
	wait, _ = spawn(t, func(ctx context.Context) error {
		defer close(urls)
		return via.Serve(ctx, o, f.Sweep)
	})
	url, ok := <-urls
	if !ok {
		t.Fatal(wait())
	}
	return wait, remote.Options{URL: url, Token: o.Token, Note: quiet}
}

func await[T any](t testing.TB, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(time.Minute):
		t.Fatal("waited in vain")
	}
	return value
}
