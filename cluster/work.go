package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// These end a worker's shift, but not the worker.
var (
	errEnded = errors.New("the sweep is finished")
	errMoved = errors.New("the sweep has changed or gone")
)

// Work implements remote.Transport. It serves one sweep at a time.
func (t transport) Work(ctx context.Context, o remote.Options, w remote.Worker) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	l, err := t.connect(ctx, o, fail)
	if err != nil {
		return err
	}
	defer l.conn.Close()
	chosen, err := l.await(ctx, w.Build)
	for err == nil {
		switch err = l.serveShift(ctx, w, chosen); {
		case errors.Is(err, errMoved):
			chosen, err = l.await(ctx, w.Build)
		case errors.Is(err, errEnded):
			o.Note("%v", err)
			others := slices.DeleteFunc(l.offers(w.Build), func(o offer) bool { return o.Channel == chosen.Channel })
			var ok bool
			if chosen, ok = choose(others, w.Build); !ok {
				return nil
			}
			err = nil
		}
	}
	return err
}

// await returns a sweep to work for, or an error if those that are there have other builds.
func (l *link) await(ctx context.Context, build string) (offer, error) {
	for began, noted := time.Now(), false; time.Since(began) < l.patience; noted = true {
		offers := l.offers(build)
		if chosen, ok := choose(offers, build); ok {
			return chosen, nil
		} else if len(offers) > 0 {
			return offer{}, fmt.Errorf("the sweep has the build %q, but this worker has %q; "+
				"give the sweep and every worker a copy of one executable", offers[0].Build, build)
		}
		if !noted {
			l.note("waiting for a sweep, for up to %v", l.patience)
		}
		if err := sleep(ctx, l.pause()); err != nil {
			return offer{}, err
		}
	}
	return offer{}, l.noSweep()
}

func (l *link) noSweep() error {
	return fmt.Errorf("no sweep has answered for %v; start the sweep, and then this worker again", l.patience)
}

// offers returns those of the sweeps that answer in time.
func (l *link) offers(build string) (offers []offer) {
	inbox, err := l.conn.SubscribeSync(l.conn.NewInbox())
	if err != nil {
		return nil
	}
	defer func() { _ = inbox.Unsubscribe() }()
	if l.conn.PublishRequest(rollCall, inbox.Subject, []byte(build)) != nil {
		return nil
	}
	for wait := l.beat(); ; {
		m, err := inbox.NextMsg(wait)
		if err != nil {
			return offers
		}
		var o offer
		if json.Unmarshal(m.Data, &o) == nil {
			offers = append(offers, o)
		}
		if o.Build == build {
			wait = l.pause() / 8 // there is work, so others get only a moment
		}
	}
}

// choose draws among the sweeps of a build, so that they share the workers.
func choose(offers []offer, build string) (offer, bool) {
	for _, i := range rand.Perm(len(offers)) {
		if offers[i].Build == build {
			return offers[i], true
		}
	}
	return offer{}, false
}
