package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// Serve implements remote.Transport.
func (t transport) Serve(ctx context.Context, o remote.Options, s remote.Sweep) error {
	if err := errors.Join(os.RemoveAll(s.Scratch), os.MkdirAll(s.Scratch, 0o700)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(s.Scratch) }()
	var embedded []nats.Option
	if o.Listen != "" {
		server, err := listen(o, s.Scratch)
		if err != nil {
			return err
		}
		defer server.Shutdown()
		embedded = append(embedded, nats.InProcessServer(server))
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	l, err := t.connect(ctx, o, fail, embedded...)
	if err != nil {
		return err
	}
	defer l.conn.Close()

	c := channel(hash(s.ID))
	if _, err := l.request(ctx, c.subject(topicOffer), nil); err == nil {
		return errors.New("a sweep into a folder of the same name, on a host of the same name, is using this server; choose another -out")
	}
	q := &queue{link: l, offer: offer{Channel: c, Build: s.Build, Version: hash(s.Build, string(s.Spec))}}
	d := newDesk(ctx, fail, q, s)
	d.ledger.draw() // before the desk opens, or it would turn away results from before a restart
	if err = d.open(); err == nil {
		err = supply(ctx, q, d)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	fail(nil)
	d.close()
	if err == nil {
		_ = l.conn.Publish(c.subject(topicEnd), nil) // a worker that misses it runs out of patience
	}
	if err := q.remove(context.WithoutCancel(ctx)); err != nil && o.Listen == "" && q.stream != nil {
		o.Note("the stream %s and the bucket %s may be left on the server (%v); the same command removes them", c.stream(), c.bucket(), err)
	}
	return err
}

// supply keeps the queue filled until every run is settled.
func supply(ctx context.Context, q *queue, d *desk) error {
	beats := time.NewTicker(q.beat())
	defer beats.Stop()
	for trouble := errLost; ctx.Err() == nil; {
		if open, drained := d.ledger.state(); open == 0 && drained {
			return nil
		}
		if trouble != nil {
			if err := rebuild(ctx, q, d); err != nil {
				return err
			}
			trouble = nil
		}
		select {
		case <-ctx.Done():
		case <-d.progress:
			trouble = q.push(ctx, d.ledger.draw())
		case <-beats.C:
			trouble = q.check(ctx, d.ledger)
			d.noteAbsence()
		}
		if trouble != nil && ctx.Err() == nil {
			q.note("queueing the unfinished runs again, once the server answers (%v)", trouble)
		}
	}
	return ctx.Err()
}

func rebuild(ctx context.Context, q *queue, d *desk) error {
	err := q.persist(ctx, func() error {
		if err := q.build(ctx, d.ledger.sweep); err != nil {
			return err
		}
		return q.push(ctx, d.ledger.reissue())
	})
	if errors.Is(err, nats.ErrNoResponders) {
		return errors.New("the server's JetStream is off; start it with -js, and with room on its disk")
	} else if err != nil {
		return fmt.Errorf("queueing the runs on the server: %w", err)
	}
	return d.publish(q.offer)
}
