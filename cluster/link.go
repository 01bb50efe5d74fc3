package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// A link is a connection that outlasts its server's restarts. It is safe for concurrent use.
type link struct {
	transport
	conn *nats.Conn
	js   jetstream.JetStream
	note func(format string, args ...any)
}

// connect waits for the server, and calls lost if the connection later closes for good.
func (t transport) connect(ctx context.Context, o remote.Options, lost func(error), more ...nats.Option) (*link, error) {
	options := append(more, nats.Name("shoal"), nats.Token(o.Token),
		nats.MaxReconnects(-1), nats.ReconnectWait(t.pause()), nats.ReconnectJitter(t.pause(), t.pause()),
		nats.ReconnectBufSize(-1), // what was meant for a dead server must not reach its successor
		nats.PingInterval(t.lease), nats.NoCallbacksAfterClientClose(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				lost(err)
			}
		}),
		nats.ClosedHandler(func(c *nats.Conn) { lost(explain(c.LastError())) }))
	if o.CA != "" {
		options = append(options, nats.RootCAs(o.CA))
	}
	for began, noted := time.Now(), false; ; noted = true {
		conn, err := nats.Connect(o.URL, options...)
		if err == nil {
			js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(t.lease), jetstream.WithPublishAsyncTimeout(t.lease),
				jetstream.WithPublishAsyncMaxPending(t.window+1))
			return &link{t, conn, js, o.Note}, err
		}
		if !unreachable(err) || time.Since(began) > t.patience {
			return nil, explain(err)
		}
		if !noted {
			o.Note("waiting for the server, for up to %v (%v)", t.patience, err)
		}
		if err := sleep(ctx, t.pause()); err != nil {
			return nil, err
		}
	}
}

// unreachable reports whether err may mean no more than that the server is down.
func unreachable(err error) bool {
	return errors.As(err, new(*net.OpError)) || errors.Is(err, io.EOF) || errors.Is(err, nats.ErrNoServers)
}

// explain adds the remedy to a failure to connect. It leaves out the URL, which may hold a password.
func explain(err error) error {
	var malformed *url.Error
	switch {
	case errors.As(err, &malformed):
		return fmt.Errorf("-nats wants HOST:PORT or nats://HOST:PORT (%w)", malformed.Err)
	case errors.Is(err, nats.ErrAuthorization):
		return errors.New("the server refused the connection; set SHOAL_TOKEN to its secret")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("the server is not trusted (%w); give its authority's certificate with -tls-ca, and use the name that its own bears", err)
	}
	return fmt.Errorf("connecting to the server: %w", err)
}

// persist calls try until it succeeds. It waits out a server that is away or slow,
// but returns the error of one that is there and has refused for a whole lease.
func (l *link) persist(ctx context.Context, try func() error) error {
	began := time.Now()
	for refusing := began; ; {
		reconnects := l.conn.Stats().Reconnects
		err := try()
		if err == nil {
			return nil
		}
		if !l.conn.IsConnected() || l.conn.Stats().Reconnects != reconnects ||
			errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout) {
			refusing = time.Now()
		}
		if time.Since(refusing) > l.lease || time.Since(began) > l.patience {
			return err
		}
		if err := sleep(ctx, l.pause()); err != nil {
			return err
		}
	}
}

// request returns the answer to one message, if it comes in time.
func (l *link) request(ctx context.Context, subject string, data []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, l.beat())
	defer cancel()
	reply, err := l.conn.RequestWithContext(ctx, subject, data)
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
