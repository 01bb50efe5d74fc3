package watch

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	maxRequest  = 64 << 10 // bytes, of the header and of the body
	maxInFlight = 256
	// A peer that sends or takes nothing for so long gives up its place.
	readPatience, writePatience = 10 * time.Second, 10 * time.Minute
)

// A guard decides who may use the server. It is immutable.
type guard struct {
	host, port string
	machine    string // this one's name, if the server is open to others
	token      string
}

// newGuard opens no socket.
func newGuard(address string) (*guard, error) {
	whole := address
	if !strings.Contains(address, ":") {
		whole = "localhost:" + cmp.Or(address, "0")
	}
	host, port, splitErr := net.SplitHostPort(whole)
	if _, err := strconv.ParseUint(port, 10, 16); splitErr != nil || err != nil {
		return nil, fmt.Errorf("-listen %q is not an address; write a port for this machine alone, or HOST:PORT, such as 0.0.0.0:8080", address)
	}
	g := &guard{host: host, port: port, token: os.Getenv("SHOAL_TOKEN")}
	if strings.EqualFold(host, "localhost") {
		g.host = "127.0.0.1"
	}
	if net.ParseIP(g.host).IsLoopback() { // no other name counts, as it could resolve elsewhere
		return g, nil
	}
	if g.token == "" {
		return nil, fmt.Errorf("-listen %s would let anyone on the network steer the model; "+
			"set SHOAL_TOKEN to a secret, or listen on 127.0.0.1 and forward the port with ssh -L", address)
	}
	g.machine, _ = os.Hostname() // without it, the address has to do
	return g, nil
}

func (g *guard) url(listening net.Addr) string {
	host := g.host
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = cmp.Or(g.machine, "localhost")
	}
	_, port, _ := net.SplitHostPort(listening.String())
	return "http://" + net.JoinHostPort(host, port) + "/"
}

// isOurs reports whether a request names this server. Another site can point
// its own name at us, and its pages would then count as of the same origin.
func (g *guard) isOurs(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	if ip := net.ParseIP(host); ip != nil {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		return ip.IsLoopback() || local != nil && ip.Equal(local.IP)
	}
	return host != "" && (strings.EqualFold(host, "localhost") || strings.EqualFold(host, g.host) || strings.EqualFold(host, g.machine))
}

func (g *guard) hasToken(r *http.Request) bool {
	// The page escapes the token, since a header cannot hold all text.
	given, _ := url.PathUnescape(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(g.token))
	return g.token == "" || subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// refusal returns why a request is not served, or 0.
func (g *guard) refusal(r *http.Request) (status int, why string) {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	switch {
	case !g.isOurs(r):
		return http.StatusForbidden, "this server does not answer to that name; use the address that it printed, or give the name to -listen"
	case origin != "" && origin != "http://"+r.Host:
		return http.StatusForbidden, "the request comes from another site; open the address that the server printed"
	case !strings.HasPrefix(r.URL.Path, "/api/"): // the page's own files hold nothing of the model's
		return 0, ""
	case site != "" && site != "same-origin" && site != "none":
		return http.StatusForbidden, "the request comes from another site; open the address that the server printed"
	case !g.hasToken(r):
		return http.StatusUnauthorized, "the token is missing or wrong; give the value that SHOAL_TOKEN has for the server"
	}
	return 0, ""
}

func (g *guard) protect(next http.Handler) http.Handler {
	places := make(chan struct{}, maxInFlight)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		deadlines := http.NewResponseController(w) // they fail only on a connection that has gone
		_ = deadlines.SetWriteDeadline(time.Now().Add(writePatience))
		if r.ContentLength != 0 {
			_ = deadlines.SetReadDeadline(time.Now().Add(readPatience))
		}
		if status, why := g.refusal(r); status != 0 {
			http.Error(w, why, status)
			return
		}
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
			r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "too many requests are under way; close some tabs", http.StatusServiceUnavailable)
		}
	})
}
