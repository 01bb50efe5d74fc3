package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// maxFetches bounds the large results that a sweep downloads at once.
const maxFetches = 4

// A desk answers a sweep's workers. Its handlers run on a goroutine for each subject.
type desk struct {
	*link
	ctx      context.Context
	fail     func(error) // ends ctx, and so the sweep
	channel  channel
	version  string
	ledger   *ledger
	progress chan struct{} // signals that the ledger has room, or is empty
	fetches  chan struct{} // a semaphore

	offer    atomic.Pointer[offer] // nil until the queue is built
	heard    atomic.Int64          // when a worker last spoke, in Unix nanoseconds; 0 if its absence was noted
	fetching sync.Map              // the IDs of the attempts whose results are being downloaded
	refused  sync.Map              // the builds that were noted
	busy     sync.RWMutex          // held for reading by whatever may use the ledger
}

func newDesk(ctx context.Context, fail func(error), q *queue, s remote.Sweep) *desk {
	return &desk{
		link: q.link, ctx: ctx, fail: fail, channel: q.offer.Channel, version: q.offer.Version,
		ledger: newLedger(s, q.window), progress: make(chan struct{}, 1), fetches: make(chan struct{}, maxFetches),
	}
}

// open subscribes until the connection closes.
func (d *desk) open() error {
	d.heard.Store(time.Now().UnixNano())
	for subject, handle := range map[string]nats.MsgHandler{
		d.channel.subject(topicOffer):  d.describe,
		d.channel.subject(topicStart):  d.attempts(d.start),
		d.channel.subject(topicLeave):  d.attempts(d.leave),
		d.channel.subject(topicResult): d.attempts(d.result),
	} {
		if _, err := d.conn.Subscribe(subject, handle); err != nil {
			return err
		}
	}
	return nil
}

// close follows the end of ctx, and returns when the sweep's functions will be called no more.
func (d *desk) close() {
	d.busy.Lock()
	defer d.busy.Unlock()
	d.offer.Store(nil)
}

// publish joins the roll call only with the first offer, since a worker waits for any sweep that hears it.
func (d *desk) publish(o offer) (err error) {
	if d.offer.Swap(&o) == nil {
		_, err = d.conn.Subscribe(rollCall, d.describe)
	}
	return err
}

// describe answers a message that holds a worker's build, or nothing.
func (d *desk) describe(m *nats.Msg) {
	o := d.offer.Load()
	if o == nil {
		return
	}
	if build := string(m.Data); build == o.Build {
		d.heard.Store(time.Now().UnixNano())
	} else if _, noted := d.refused.LoadOrStore(build, true); !noted && build != "" {
		d.note("refused a worker with the build %.80q; this sweep has %q", build, o.Build)
	}
	_ = m.Respond(encode(o))
}

func (d *desk) noteAbsence() {
	heard := d.heard.Load()
	if heard != 0 && time.Since(time.Unix(0, heard)) > d.lease && d.heard.CompareAndSwap(heard, 0) {
		d.note("waiting for workers; start them with: work -nats URL")
	}
}

// attempts ignores a worker of another version, which soon learns of the change from the offer.
func (d *desk) attempts(handle func(*nats.Msg, attempt)) nats.MsgHandler {
	return func(m *nats.Msg) {
		var a attempt
		if json.Unmarshal(m.Data, &a) == nil && a.Version == d.version {
			d.whileOpen(func() { handle(m, a) })
		}
	}
}

func (d *desk) whileOpen(f func()) {
	d.busy.RLock()
	defer d.busy.RUnlock()
	if d.ctx.Err() == nil {
		f()
	}
}

// answer ends the sweep instead if the ledger failed.
func (d *desk) answer(m *nats.Msg, v verdict, err error) {
	if err != nil {
		d.fail(err)
		return
	}
	respond(m, v)
	// Runs are queued in batches, which costs less than one for each result.
	if open, drained := d.ledger.state(); open == 0 || !drained && open <= d.window-d.window/16 {
		select {
		case d.progress <- struct{}{}:
		default:
		}
	}
}

func (d *desk) start(m *nats.Msg, a attempt) {
	v, err := d.ledger.start(a)
	d.answer(m, v, err)
}

func (d *desk) leave(m *nats.Msg, a attempt) {
	d.ledger.leave(a)
	respond(m, settled)
}

func (d *desk) result(m *nats.Msg, a attempt) {
	if a.Stored == (blob{}) {
		d.answer(m, settled, d.ledger.finish(a, bytes.NewReader(a.Inline)))
	} else if _, already := d.fetching.LoadOrStore(a.ID, true); already {
		respond(m, fetching)
	} else {
		go d.whileOpen(func() { d.fetch(m, a) })
	}
}

// fetch has a stored result whole before the ledger sees it, so that a slow network holds up no other worker.
func (d *desk) fetch(m *nats.Msg, a attempt) {
	d.fetches <- struct{}{}
	defer func() { <-d.fetches }()
	defer d.fetching.Delete(a.ID)
	defer d.discard(d.ctx, d.channel, a.Stored)
	if !d.ledger.wants(a) {
		respond(m, settled)
		return
	}
	result := &spool{dir: d.ledger.sweep.Scratch, limit: partSize}
	defer result.close()
	switch err := d.download(d.ctx, d.channel, a.Stored, result); {
	case errors.As(err, new(*fs.PathError)):
		d.fail(err)
	case err != nil:
		if d.ctx.Err() == nil {
			d.note("asking for a result of %d bytes again (%v)", a.Stored.Size, err)
		}
		respond(m, resend)
	default:
		d.answer(m, settled, d.ledger.finish(a, result.reader()))
	}
}
