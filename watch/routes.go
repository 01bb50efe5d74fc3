package watch

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"time"

	"github.com/shoal-ecs/shoal/internal/inspect"
	"github.com/shoal-ecs/shoal/internal/viewer"
)

//go:embed page
var files embed.FS

// longestPoll is short, as a browser has only a few connections for all the tabs of one server.
const longestPoll = time.Second

// routes are private to the page, which comes from the same binary. A tab asks for
// each thing when it is ready for it, so the server keeps nothing for any tab.
func routes(s *viewer.Session) http.Handler {
	mux := http.NewServeMux()
	page, _ := fs.Sub(files, "page") // it fails only for a malformed name
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /api/model", answer(func(*http.Request) (viewer.Source, error) { return s.Source, nil }))
	mux.Handle("GET /api/state", answer(func(r *http.Request) (viewer.State, error) {
		seen, _ := strconv.ParseUint(r.FormValue("seen"), 10, 64) // none is 0, which no state has
		ctx, cancel := context.WithTimeout(r.Context(), longestPoll)
		defer cancel()
		return s.State(ctx, seen), nil
	}))
	mux.Handle("GET /api/series", answer(func(*http.Request) ([]*viewer.Sample, error) { return s.Series(), nil }))
	mux.Handle("GET /api/story", answer(func(*http.Request) (*viewer.Story, error) { return s.Story(), nil }))
	mux.Handle("GET /api/entity", answer(func(r *http.Request) (inspect.Entity, error) { return s.Entity(r.Context(), r.FormValue("find")) }))
	mux.Handle("GET /api/resources", answer(func(r *http.Request) ([]inspect.Value, error) { return s.Resources(r.Context()) }))
	mux.Handle("GET /api/profile", answer(func(r *http.Request) (viewer.Profile, error) { return s.Profile(r.Context()) }))
	mux.Handle("GET /api/table", answer(func(r *http.Request) (inspect.Table, error) {
		page, err := number(r, "page", 0, 1<<30)
		if err != nil {
			return inspect.Table{}, err
		}
		return s.Table(r.Context(), r.FormValue("component"), int(page))
	}))
	mux.Handle("POST /api/control", order(func(_ context.Context, c viewer.Control) (viewer.State, error) { return s.Control(c) }))
	mux.Handle("POST /api/restart", order(s.Restart))
	pictures := newPictures(s)
	mux.HandleFunc("GET /api/frame", pictures.serveFrame)
	mux.Handle("GET /api/pick", answer(pictures.pick))
	mux.Handle("GET /api/checkpoint", checkpoints(s))
	return mux
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if errors.As(err, new(*http.MaxBytesError)) {
		status = http.StatusRequestEntityTooLarge
	}
	http.Error(w, err.Error(), status)
}

// answer serves what get returns, as JSON.
func answer[T any](get func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, err := get(r)
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // the tab has gone
	}
}

// order is answer for a request that has a body.
func order[T any](obey func(context.Context, T) (viewer.State, error)) http.HandlerFunc {
	return answer(func(r *http.Request) (viewer.State, error) {
		var given T
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = json.Unmarshal(body, &given)
		}
		if err != nil {
			return viewer.State{}, fmt.Errorf("reading the request: %w", err)
		}
		return obey(r.Context(), given)
	})
}

func number(r *http.Request, name string, least, most float64) (float64, error) {
	v, err := strconv.ParseFloat(r.FormValue(name), 64)
	if err != nil || !(v >= least && v <= most) {
		return 0, fmt.Errorf("%s is %q; give a number from %v to %v", name, r.FormValue(name), least, most)
	}
	return v, nil
}

// turns lets a few requests at a time do what takes much memory. It is safe for concurrent use.
type turns chan struct{}

// take calls f, unless the request ends before its turn.
func (t turns) take(r *http.Request, f func()) {
	select {
	case t <- struct{}{}:
		defer func() { <-t }()
		f()
	case <-r.Context().Done():
	}
}

func checkpoints(s *viewer.Session) http.HandlerFunc {
	downloads := make(turns, 2)
	return func(w http.ResponseWriter, r *http.Request) {
		downloads.take(r, func() {
			var file []byte
			tick, err := number(r, "tick", 0, 1<<53)
			if err == nil {
				file, err = s.Save(r.Context(), uint64(tick))
			}
			if err != nil {
				refuse(w, err)
				return
			}
			w.Header().Set("Content-Type", "application/octet-stream")
			w.Header().Set("Content-Length", strconv.Itoa(len(file)))
			_, _ = w.Write(file) // the length tells the tab if it is cut short
		})
	}
}
