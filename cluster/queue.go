package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// errLost says that the server no longer has all that the sweep put there.
var errLost = errors.New("the server has lost runs")

// A queue is what a sweep keeps on the server: a stream of runs and a bucket of
// files. The sweep's folder is the truth, so a queue is never mended but built
// anew, and it does not matter when the server syncs. It belongs to one goroutine.
type queue struct {
	*link
	offer    offer
	stream   jetstream.Stream
	consumer jetstream.Consumer
}

// build replaces whatever the server has for the sweep with its files and no runs.
func (q *queue) build(ctx context.Context, s remote.Sweep) (err error) {
	c := q.offer.Channel
	if err := q.remove(ctx); err != nil {
		return err
	}
	if _, err := q.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: c.bucket()}); err != nil {
		return err
	}
	if q.offer.Spec, err = q.upload(ctx, c, bytes.NewReader(s.Spec), int64(len(s.Spec))); err != nil {
		return err
	}
	q.offer.Inputs = nil
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		b, err := q.uploadFile(ctx, s.Inputs[name])
		if err == nil {
			err = s.Vouch(name)
		}
		if err != nil {
			return fmt.Errorf("sending %s: %w", s.Inputs[name], err)
		}
		q.offer.Inputs = append(q.offer.Inputs, input{name, filepath.Base(s.Inputs[name]), b})
	}
	q.stream, err = q.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: c.stream(), Subjects: []string{c.subject(topicRuns)},
		Retention: jetstream.WorkQueuePolicy, Storage: jetstream.MemoryStorage,
	})
	if err != nil {
		return err
	}
	q.offer.Consumer = rand.Text()
	q.consumer, err = q.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: q.offer.Consumer, AckPolicy: jetstream.AckExplicitPolicy, AckWait: q.lease,
		MaxDeliver:    -1,                      // the ledger gives up on a run; past a limit here it would stay in the stream unseen
		MaxAckPending: -1, MaxWaiting: 1 << 16, // the defaults would serve only 512 cores
	})
	return err
}

func (q *queue) uploadFile(ctx context.Context, path string) (blob, error) {
	file, err := os.Open(path)
	if err != nil {
		return blob{}, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return blob{}, err
	}
	return q.upload(ctx, q.offer.Channel, file, info.Size())
}

// push returns once the server has all of the runs.
func (q *queue) push(ctx context.Context, runs []remote.Run) (err error) {
	receipts := make([]jetstream.PubAckFuture, len(runs))
	for i, run := range runs {
		if receipts[i], err = q.js.PublishAsync(q.offer.Channel.subject(topicRuns), encode(run)); err != nil {
			return err
		}
	}
	for _, receipt := range receipts {
		select {
		case <-receipt.Ok():
		case err := <-receipt.Err():
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// check relies on a run leaving the ledger before its worker takes it off the stream.
func (q *queue) check(ctx context.Context, l *ledger) error {
	if _, err := q.consumer.Info(ctx); err != nil {
		return err
	}
	info, err := q.stream.Info(ctx)
	if err != nil {
		return err
	}
	if open, _ := l.state(); info.State.Msgs < uint64(open) {
		return errLost
	}
	_, err = q.js.ObjectStore(ctx, q.offer.Channel.bucket())
	return err
}

func (q *queue) remove(ctx context.Context) error {
	err := q.js.DeleteStream(ctx, q.offer.Channel.stream())
	if err == nil || errors.Is(err, jetstream.ErrStreamNotFound) {
		err = q.js.DeleteObjectStore(ctx, q.offer.Channel.bucket())
	}
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrBucketNotFound) {
		return nil
	}
	return err
}
