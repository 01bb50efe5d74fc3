package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/internal/remote"
)

func assertEchoed(t *testing.T, f *fake, runs int) {
	t.Helper()
	require.Len(t, f.results, runs)
	for i := 1; i <= runs; i++ {
		for _, result := range f.results[strconv.Itoa(i)] {
			assert.Equal(t, fmt.Sprintf("%s, run %d", f.Spec, i), result)
		}
	}
	assert.Empty(t, f.failed)
}

func assertBare(t *testing.T, s *server.Server) {
	t.Helper()
	info, err := s.Jsz(nil)
	require.NoError(t, err)
	assert.Zero(t, info.Streams)
}

func TestSweepsOnOneServerStayApartAndLeaveNothing(t *testing.T) {
	t.Parallel()
	s, o := startServer(t, nil)
	a, b := newFake(t, "a.* >", 50), newFake(t, "b\r\nPUB", 40)
	waitA, _ := serve(t, o, a)
	waitB, _ := serve(t, o, b)
	require.Eventually(t, func() bool {
		info, _ := s.Jsz(nil)
		return info.Messages == uint64(2*(quick.window+2)) // and each spec's data and description
	}, quick.patience, quick.pause())
	waitTwin, _ := serve(t, o, newFake(t, a.ID, 1))
	require.ErrorContains(t, waitTwin(), "choose another -out")

	waitWorker, _ := work(t, o, echo(3, nil))
	require.NoError(t, errors.Join(waitA(), waitB(), waitWorker()))
	assertEchoed(t, a, 50)
	assertEchoed(t, b, 40)
	assertBare(t, s)
	assert.NoDirExists(t, a.Scratch)
}

func TestInputsAndResultsOfAnySize(t *testing.T) {
	t.Parallel()
	const payload = 64 << 10
	_, o := startServer(t, func(o *server.Options) { o.MaxPayload = payload })
	data := make([]byte, partSize+payload)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	sizes := []int{0, payload / 2, payload/2 + 1, partSize, len(data)}
	f, dir := newFake(t, "sizes", len(sizes)), t.TempDir()
	f.Inputs = map[string]string{"../map": filepath.Join(dir, "the map.rle"), "empty": filepath.Join(dir, "empty")}
	require.NoError(t, errors.Join(os.WriteFile(f.Inputs["../map"], data, 0o600), os.WriteFile(f.Inputs["empty"], nil, 0o600)))
	var copied string
	waitWorker, _ := work(t, o, remote.Worker{Build: f.Build, Slots: 2, Open: func(_ []byte, inputs map[string]string) (remote.Do, error) {
		assert.FileExists(t, inputs["empty"])
		copied = inputs["../map"]
		got, err := os.ReadFile(copied)
		return func(_ context.Context, run remote.Run, out io.Writer) error {
			i, _ := strconv.Atoi(run.Key)
			result := got[:sizes[i-1]]
			_, first := out.Write(result[:len(result)/100])
			_, second := out.Write(result[len(result)/100:])
			return errors.Join(first, second)
		}, err
	}})
	wait, _ := serve(t, o, f)
	require.NoError(t, errors.Join(wait(), waitWorker()))
	for i, size := range sizes {
		assert.True(t, f.results[strconv.Itoa(i+1)][0] == string(data[:size]), "a result of %d bytes", size)
	}
	assert.Equal(t, "the map.rle", filepath.Base(copied))
	assert.NoFileExists(t, copied)
	assert.FileExists(t, f.Inputs["../map"])
}

func TestWorkerTakesOnlyTheRunsThatFit(t *testing.T) {
	t.Parallel()
	f := newFake(t, "fit", 4)
	wait, o := embed(t, quick, remote.Options{}, f)
	began, finish := make(chan bool, 4), make(chan bool)
	hold := func(ctx context.Context, _ remote.Run) error {
		began <- true
		select {
		case <-finish:
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	cramped := echo(4, hold)
	cramped.Fit = func([]byte) int { return 1 }
	work(t, o, cramped)
	await(t, began)
	var others atomic.Int32
	work(t, o, echo(3, func(ctx context.Context, run remote.Run) error {
		others.Add(1)
		return hold(ctx, run)
	}))
	for range 3 {
		await(t, began)
	}
	close(finish)
	require.NoError(t, wait())
	assert.EqualValues(t, 3, others.Load())
}

func TestLongRunStaysWithItsWorker(t *testing.T) {
	t.Parallel()
	f := newFake(t, "long", 1)
	wait, o := embed(t, quick, remote.Options{}, f)
	var starts atomic.Int32
	waitWorker, _ := work(t, o, echo(2, func(ctx context.Context, _ remote.Run) error {
		starts.Add(1)
		return sleep(ctx, 3*quick.lease)
	}))
	require.NoError(t, errors.Join(wait(), waitWorker()))
	assertEchoed(t, f, 1)
	assert.EqualValues(t, 1, starts.Load())
}

func TestWorkersThatLeaveCondemnNoRun(t *testing.T) {
	t.Parallel()
	f := newFake(t, "leave", 1)
	wait, o := embed(t, quick, remote.Options{}, f)
	for range maxTries {
		full := errors.New("the disk is full")
		waitBroken, _ := work(t, o, echo(1, func(context.Context, remote.Run) error { return full }))
		require.ErrorIs(t, waitBroken(), full)

		began := make(chan bool, 1)
		waitWorker, stop := work(t, o, echo(1, func(ctx context.Context, _ remote.Run) error {
			began <- true
			<-ctx.Done()
			return ctx.Err()
		}))
		await(t, began)
		stop()
		require.ErrorIs(t, waitWorker(), context.Canceled)
	}
	work(t, o, echo(1, nil))
	require.NoError(t, wait())
	assertEchoed(t, f, 1)
}

func TestRunUnderWayOutlivesAServerAndMustAgreeWithItsTwin(t *testing.T) {
	t.Parallel()
	first, o := startServer(t, nil)
	f, disagreement := newFake(t, "twins", 2), errors.New("the results differ")
	seen := false
	f.Done = func(remote.Run, io.Reader) error {
		if seen {
			return disagreement
		}
		seen = true
		return nil
	}
	wait, _ := serve(t, o, f)
	began, finish := make(chan bool, 2), make(chan bool)
	work(t, o, echo(4, func(ctx context.Context, run remote.Run) error {
		if run.Key == "2" { // keeps the sweep open
			<-ctx.Done()
			return ctx.Err()
		}
		began <- true
		select {
		case <-finish:
		case <-ctx.Done():
		}
		return nil
	}))
	await(t, began)
	port := portOf(first)
	first.Shutdown()
	second, _ := startServer(t, func(o *server.Options) { o.Port = port }) // with nothing of the first's
	await(t, began)
	close(finish)
	require.ErrorIs(t, wait(), disagreement)
	assertBare(t, second)
}

func TestWorkerOfAnotherBuildIsRefused(t *testing.T) {
	t.Parallel()
	f := newFake(t, "builds", 1)
	wait, o := embed(t, quick, remote.Options{}, f)
	other := echo(1, func(context.Context, remote.Run) error { return errors.New("it ran") })
	other.Build = "two"
	waitOther, _ := work(t, o, other)
	require.ErrorContains(t, waitOther(), `the sweep has the build "one", but this worker has "two"; give the sweep and every worker a copy of one executable`)
	work(t, o, echo(1, nil))
	require.NoError(t, wait())
}

func TestWorkerGivesUpWithoutASweep(t *testing.T) {
	t.Parallel()
	_, o := startServer(t, nil)
	hasty := quick
	hasty.patience = quick.beat()
	assert.ErrorContains(t, hasty.Work(t.Context(), o, echo(1, nil)), "no sweep has answered")
}

func TestServerThatCannotHoldASweepIsNamed(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*server.Options){
		"start it with -js":      func(o *server.Options) { o.JetStream = false },
		"insufficient resources": func(o *server.Options) { o.JetStreamMaxMemory, o.JetStreamMaxStore = 1, 1 },
	} {
		_, o := startServer(t, change)
		wait, _ := serve(t, o, newFake(t, "refused", 1))
		assert.ErrorContains(t, wait(), want)
	}
}
