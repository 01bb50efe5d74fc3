package watched_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/viewer"
)

// patience is how long a test waits for what should come at once.
const patience = 30 * time.Second

// A client makes the page's requests for one test.
type client struct {
	t   *testing.T
	url string
}

func connect(t *testing.T, args ...string) client {
	t.Helper()
	url, _ := serve(t, args...)
	return client{t, url}
}

// send posts if there is a body. The headers are names and values in turn.
func (c client) send(route string, body []byte, headers ...string) (status int, answer []byte) {
	c.t.Helper()
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+route, bytes.NewReader(body))
	require.NoError(c.t, err)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer func() { require.NoError(c.t, response.Body.Close()) }()
	answer, err = io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return response.StatusCode, answer
}

func (c client) must(route string, body []byte) []byte {
	c.t.Helper()
	status, answer := c.send("api/"+route, body)
	require.Equal(c.t, http.StatusOK, status, "%s", answer)
	return answer
}

func get[T any](c client, route string) (result T) {
	c.t.Helper()
	require.NoError(c.t, json.Unmarshal(c.must(route, nil), &result))
	return result
}

func encode[T any](t *testing.T, v T) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return data
}

func handle(t *testing.T, text string) (e shoal.Entity) {
	t.Helper()
	require.NoError(t, e.UnmarshalText([]byte(text)))
	return e
}

func (c client) await(reached func(viewer.State) bool) (state viewer.State) {
	c.t.Helper()
	for began := time.Now(); ; {
		if state = get[viewer.State](c, fmt.Sprint("state?seen=", state.Version)); reached(state) {
			return state
		}
		require.Less(c.t, time.Since(began), patience, "%+v", state)
	}
}

// order returns the state once a control has been carried out, and the run stands.
func (c client) order(control viewer.Control) viewer.State {
	c.t.Helper()
	c.must("control", encode(c.t, control))
	return c.await(func(s viewer.State) bool {
		return s.Busy == "" && !s.Playing && s.Sample != nil && s.Sample.Tick == s.Tick
	})
}

// playPast plays at full speed, and pauses at some tick from this one on.
func (c client) playPast(tick uint64) viewer.State {
	c.t.Helper()
	c.must("control", encode(c.t, viewer.Control{Action: "speed"}))
	c.must("control", encode(c.t, viewer.Control{Action: "play"}))
	c.await(func(s viewer.State) bool { return s.Tick >= tick })
	c.must("control", encode(c.t, viewer.Control{Action: "pause"}))
	c.must("resources", nil) // it is answered once the last tick has ended
	return c.order(viewer.Control{Action: "pause"})
}

func (c client) seek(tick uint64) viewer.State {
	c.t.Helper()
	state := c.order(viewer.Control{Action: "seek", Tick: tick})
	require.Equal(c.t, tick, state.Tick)
	return state
}

func (c client) download(tick uint64) (path string) {
	c.t.Helper()
	path = filepath.Join(c.t.TempDir(), "run.ckpt")
	require.NoError(c.t, os.WriteFile(path, c.must(fmt.Sprint("checkpoint?tick=", tick), nil), 0o600))
	return path
}

// digest returns that of the tick at which the run stands, by way of its checkpoint.
func (c client) digest(tick uint64) string {
	c.t.Helper()
	return digestOf(c.t, "run", "-load", c.download(tick), "-ticks", fmt.Sprint(tick))
}
