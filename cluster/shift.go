package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// A shift is a worker's time with one sweep, through restarts of the sweep and the
// server. A goroutine for each slot shares it with one that watches the sweep.
type shift struct {
	*link
	channel channel
	version string
	do      remote.Do // set before the slots start
	slots   int       // likewise

	offer    atomic.Pointer[offer]              // the latest
	consumer atomic.Pointer[jetstream.Consumer] // that of an offer, or nil
	floor    sync.RWMutex                       // held by each busy slot, and for writing by a run that must be alone
}

// serveShift returns why the shift ended.
func (l *link) serveShift(ctx context.Context, w remote.Worker, o offer) error {
	s := &shift{link: l, channel: o.Channel, version: o.Version}
	s.offer.Store(&o)
	dir, err := os.MkdirTemp("", "shoal-work-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var group sync.WaitGroup
	defer group.Wait()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	ended, err := l.conn.Subscribe(o.Channel.subject(topicEnd), func(*nats.Msg) { end(errEnded) })
	if err != nil {
		return err
	}
	defer func() { _ = ended.Unsubscribe() }()

	group.Go(func() { end(s.watch(ctx, w.Build)) })
	if err := s.open(ctx, w, dir); err != nil {
		end(err)
	} else {
		l.note("joined a sweep, and takes its runs %d at a time", s.slots)
		for range s.slots {
			group.Go(func() {
				defer end(errors.New("the model called runtime.Goexit outside a system")) // the first cause stands
				end(s.fillSlot(ctx))
			})
		}
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

// watch follows the sweep's offer, and returns when it is time to leave.
func (s *shift) watch(ctx context.Context, build string) error {
	for heard := time.Now(); ; {
		wait := s.pause()
		if o, err := s.refresh(ctx, build); err == nil && o.Version != s.version {
			return errMoved
		} else if err == nil {
			heard, wait = time.Now(), s.beat()
		} else if silence := time.Since(heard); silence > s.patience {
			return s.noSweep()
		} else if silence > 4*s.lease {
			if other, ok := choose(s.offers(build), build); ok && other.Channel != s.channel {
				return errMoved
			}
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// refresh asks for the sweep's offer, and adopts it if it is of the shift's version.
func (s *shift) refresh(ctx context.Context, build string) (o offer, err error) {
	data, err := s.request(ctx, s.channel.subject(topicOffer), []byte(build))
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	if err != nil || o.Version != s.version {
		return o, err
	}
	s.offer.Store(&o)
	if held := s.consumer.Load(); held == nil || (*held).CachedInfo().Name != o.Consumer {
		if consumer, err := s.js.Consumer(ctx, s.channel.stream(), o.Consumer); err == nil {
			s.consumer.Store(&consumer)
		}
	}
	return o, nil
}

// open downloads what the runs share into dir.
func (s *shift) open(ctx context.Context, w remote.Worker, dir string) error {
	var spec bytes.Buffer
	paths := map[string]string{}
	err := s.transfer(ctx, func() error {
		o := s.offer.Load()
		for i, in := range o.Inputs {
			if !filepath.IsLocal(in.Base) {
				in.Base = "input"
			}
			paths[in.Name] = filepath.Join(dir, strconv.Itoa(i), in.Base)
			if err := s.downloadFile(ctx, in.Blob, paths[in.Name]); err != nil {
				return err
			}
		}
		spec.Reset()
		return s.download(ctx, s.channel, o.Spec, &spec)
	})
	if err != nil {
		return fmt.Errorf("fetching the sweep's input: %w", err)
	}
	if s.slots = w.Slots; w.Fit != nil {
		s.slots = min(s.slots, w.Fit(spec.Bytes()))
	}
	s.do, err = w.Open(spec.Bytes(), paths)
	return err
}

func (s *shift) downloadFile(ctx context.Context, b blob, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(s.download(ctx, s.channel, b, file), file.Close())
}

// transfer is persist for the object store, which is missing until a restarted sweep has built it.
func (s *shift) transfer(ctx context.Context, try func() error) error {
	for {
		err := s.persist(ctx, try)
		if !errors.Is(err, jetstream.ErrBucketNotFound) && !errors.Is(err, jetstream.ErrObjectNotFound) {
			return err
		}
	}
}
