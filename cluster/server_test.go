package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/internal/remote"
)

// This test only reads addresses: nothing that it calls opens a socket.
func TestListeningBeyondLoopbackNeedsAToken(t *testing.T) {
	for _, address := range []string{":4222", "0.0.0.0:4222", "[::]:4222", "192.0.2.1:4222", "head.example:4222", "localhost.example:1"} {
		assert.ErrorContains(t, quick.Check(remote.Options{Listen: address}), "set SHOAL_TOKEN", address)
		assert.NoError(t, quick.Check(remote.Options{Listen: address, Token: "secret"}), address)
	}
	for address, want := range map[string]server.Options{
		"4222": {Host: "127.0.0.1", Port: 4222}, "LocalHost:0": {Host: "127.0.0.1", Port: server.RANDOM_PORT}, "[::1]:7": {Host: "::1", Port: 7},
	} {
		got, err := serverOptions(remote.Options{Listen: address})
		require.NoError(t, err)
		want.JetStream, want.NoSigs = true, true
		assert.Equal(t, &want, got)
	}
	for _, address := range []string{"localhost", "127.0.0.1:", "127.0.0.1:65536", "nats://127.0.0.1:4222"} {
		assert.ErrorContains(t, quick.Check(remote.Options{Listen: address}), "is not an address", address)
	}
}

func TestPortInUseIsNamed(t *testing.T) {
	t.Parallel()
	taken, _ := startServer(t, nil)
	wait, _ := serve(t, remote.Options{Listen: taken.Addr().String(), Note: quiet}, newFake(t, "late", 1))
	assert.ErrorContains(t, wait(), "Error listening on port")
}

func TestMalformedURLKeepsItsPassword(t *testing.T) {
	err := quick.Work(t.Context(), remote.Options{URL: "nats://me:hidden@127.0.0.1:port"}, echo(1, nil))
	require.ErrorContains(t, err, "-nats wants HOST:PORT")
	assert.NotContains(t, err.Error(), "hidden")
}

func TestTokenAndTLS(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	f := newFake(t, "private", 3)
	wait, o := embed(t, quick, remote.Options{Token: "secret", Cert: cert, Key: key}, f)
	assert.Regexp(t, "^tls://", o.URL)
	assert.ErrorContains(t, quick.Work(t.Context(), o, echo(1, nil)), "-tls-ca")
	o.CA = cert
	for _, o.Token = range []string{"", "wrong"} {
		assert.ErrorContains(t, quick.Work(t.Context(), o, echo(1, nil)), "set SHOAL_TOKEN")
	}
	o.Token = "secret"
	waitWorker, _ := work(t, o, echo(1, nil))
	require.NoError(t, errors.Join(wait(), waitWorker()))
	assertEchoed(t, f, 3)
}

func selfSigned(t *testing.T) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	write := func(kind string, data []byte) string {
		path := filepath.Join(t.TempDir(), "pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
		return path
	}
	return write("CERTIFICATE", cert), write("PRIVATE KEY", key)
}
