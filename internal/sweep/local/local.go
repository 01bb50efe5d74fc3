// Package local does a sweep's runs in this process.
package local

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// Serve joins s to w without a network. Unlike a transport, it calls s's functions concurrently.
func Serve(ctx context.Context, s remote.Sweep, w remote.Worker) error {
	do, err := w.Open(s.Spec, s.Inputs)
	if err != nil {
		return err
	}
	slots, ctx := errgroup.WithContext(ctx)
	for range w.Slots {
		slots.Go(func() error {
			for run, ok := s.Next(); ok; run, ok = s.Next() {
				if err := carry(ctx, run, do, s.Done); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return slots.Wait()
}

var errGoexit = errors.New("the model called runtime.Goexit outside a system")

// carry streams a result, since a run's agents need not fit in memory.
func carry(ctx context.Context, run remote.Run, do remote.Do, done func(remote.Run, io.Reader) error) error {
	in, out := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err := errGoexit
		defer func() { out.CloseWithError(err) }()
		err = do(ctx, run, out)
	}()
	err := done(run, in)
	in.CloseWithError(err)
	<-ended
	return err
}
