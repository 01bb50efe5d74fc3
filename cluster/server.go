package cluster

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// Check implements remote.Transport.
func (transport) Check(o remote.Options) error {
	if o.Listen == "" {
		return nil
	}
	_, err := serverOptions(o)
	return err
}

// serverOptions opens no socket.
func serverOptions(o remote.Options) (*server.Options, error) {
	address := o.Listen
	if !strings.Contains(address, ":") {
		address = "localhost:" + address
	}
	host, portText, splitErr := net.SplitHostPort(address)
	port, err := strconv.ParseUint(portText, 10, 16)
	if splitErr != nil || err != nil {
		return nil, fmt.Errorf("-listen %q is not an address; write a port for this machine alone, or HOST:PORT, such as 0.0.0.0:4222", o.Listen)
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if !isLoopback(host) && o.Token == "" {
		return nil, fmt.Errorf("-listen %s would let anyone on the network join the sweep; "+
			"set SHOAL_TOKEN to one secret here and for each worker, or listen on 127.0.0.1", o.Listen)
	}
	options := &server.Options{
		Host: host, Port: cmp.Or(int(port), server.RANDOM_PORT), // to the server, 0 means 4222
		Authorization: o.Token, JetStream: true, NoSigs: true,
	}
	if o.Cert != "" {
		pair, err := tls.LoadX509KeyPair(o.Cert, o.Key)
		if err != nil {
			return nil, fmt.Errorf("reading -tls-cert and -tls-key: %w", err)
		}
		options.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	return options, nil
}

// isLoopback is false for any name, which could resolve to another address later.
func isLoopback(host string) bool { return net.ParseIP(host).IsLoopback() }

// listen starts a server that keeps its files in dir.
func listen(o remote.Options, dir string) (*server.Server, error) {
	options, err := serverOptions(o)
	if err != nil {
		return nil, err
	}
	options.StoreDir = dir
	s, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("starting the server: %w", err)
	}
	failure := make(fatalLog, 1)
	s.SetLogger(failure, false, false)
	s.Start()
	select {
	case err := <-failure:
		s.Shutdown()
		return nil, fmt.Errorf("-listen %s: %w", o.Listen, err)
	default:
	}
	o.Note("listening on %s", s.ClientURL())
	if !isLoopback(options.Host) && options.TLSConfig == nil {
		o.Note("the token and the results travel unencrypted; -tls-cert and -tls-key turn on TLS")
	}
	return s, nil
}

// A fatalLog keeps a server's first fatal error, which Start reports in no other
// way. It is safe for concurrent use.
type fatalLog chan error

func (l fatalLog) Fatalf(format string, args ...any) {
	select {
	case l <- fmt.Errorf(format, args...):
	default:
	}
}

func (fatalLog) Noticef(string, ...any) {}
func (fatalLog) Warnf(string, ...any)   {}
func (fatalLog) Errorf(string, ...any)  {}
func (fatalLog) Debugf(string, ...any)  {}
func (fatalLog) Tracef(string, ...any)  {}
