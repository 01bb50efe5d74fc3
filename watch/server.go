package watch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/shoal-ecs/shoal/internal/viewer"
)

// web is the [viewer.Server]. It has no state.
type web struct{}

func (web) Check(address string) error {
	_, err := newGuard(address)
	return err
}

func (web) Serve(ctx context.Context, address string, source viewer.Source, first *viewer.Subject, announce func(url string) error) error {
	g, err := newGuard(address)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(context.WithoutCancel(ctx), "tcp", net.JoinHostPort(g.host, g.port))
	if err != nil {
		return fmt.Errorf("%w; choose another address with -listen, or leave that out", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	session, wait := viewer.Start(ctx, source, first, viewer.DefaultBudget())
	defer wait()
	defer cancel()
	server := &http.Server{
		Handler: g.protect(routes(session)), BaseContext: func(net.Listener) context.Context { return ctx },
		MaxHeaderBytes: maxRequest, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // its error is that of a listener which is done with
	if err := announce(g.url(listener.Addr())); err != nil {
		return errors.Join(err, listener.Close())
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
