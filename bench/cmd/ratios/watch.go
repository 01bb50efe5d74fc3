package main

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shoal-ecs/shoal/examples/flocking"
	"github.com/shoal-ecs/shoal/runner"
	"github.com/shoal-ecs/shoal/watch"
)

const watchedTicks = 30 // in a round

func watchRows(rounds int) []row {
	const heading = "The viewer, on huge flocking with one tab of 1600 by 1000 pixels"
	return []row{
		{heading: heading, name: "watch/cost", measure: func(int) (figure, error) {
			return watching("huge", func(t tab) (figure, error) { return t.cost(rounds) })
		}},
		{heading: heading, name: "watch/controls", measure: func(rounds int) (figure, error) {
			return watching("huge", func(t tab) (figure, error) { return t.controls(rounds) })
		}},
	}
}

// A tab makes the requests of the viewer's page. It is immutable.
type tab struct {
	ctx       context.Context
	url, size string
}

// pageState is the part of the server's state that is measured. It is a plain value.
type pageState struct {
	Version, Tick, Frames uint64
	Busy                  string
}

// watching calls measure while flocking is served, and a tab shows it.
func watching(size string, measure func(tab) (figure, error)) (f figure, err error) {
	model, p := flocking.Model, flocking.Model.Sizes[size]
	w, s, err := model.New(p, 1, 0)
	if err != nil {
		return f, err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	largest := 0
	group.Go(func() error {
		return watch.Serve(ctx, w, s, watch.Options{
			Metrics: func() map[string]float64 { return model.Metrics(w, p) },
			Draw:    func(c *runner.Canvas) { model.Draw(w, p, c) },
			Ready: func(url string) {
				t := tab{ctx, url, size}
				group.Go(func() error { return t.show(&largest) })
				group.Go(func() (err error) {
					defer stop()
					f, err = measure(t)
					return err
				})
			},
		})
	})
	err = group.Wait()
	f.detail += fmt.Sprintf("; the largest frame had %.2f MB", float64(largest)/1e6)
	return f, err
}

// fetch posts if there is a body. It returns the answer unpacked, and the bytes that were sent.
func (t tab) fetch(route, body string) (_ []byte, sent int, err error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.ctx, method, t.url+"api/"+route, strings.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, 0, err
	}
	answer, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %s", route, answer)
	}
	if err != nil || response.Header.Get("Content-Encoding") == "" {
		return answer, len(answer), err
	}
	pixels, err := gzip.NewReader(strings.NewReader(string(answer)))
	if err == nil {
		_, err = io.Copy(io.Discard, pixels)
	}
	return nil, len(answer), err
}

func (t tab) state(route, body string) (s pageState, _ error) {
	answer, _, err := t.fetch(route, body)
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(answer, &s)
}

// show fetches what a page with a selected bird would, until the measurement ends.
func (t tab) show(largest *int) error {
	const bird = "E-0000002a:00001"
	var shown pageState
	for t.ctx.Err() == nil {
		s, err := t.state(fmt.Sprint("state?seen=", shown.Version), "")
		var routes []string
		if s.Tick != shown.Tick {
			routes = append(routes, "series", "entity?find="+bird)
		}
		if s.Frames != shown.Frames {
			routes = append(routes, "frame?width=1600&height=1000&density=1&x=0.5&y=0.5&zoom=1&mark="+bird)
		}
		for _, route := range routes {
			_, sent, fetchErr := t.fetch(route, "")
			*largest, err = max(*largest, sent), errors.Join(err, fetchErr)
		}
		if shown = s; err != nil && t.ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// reach gives an order, and returns the time until the state shows a tick.
func (t tab) reach(action string, ticks uint64) (time.Duration, error) {
	start := time.Now()
	s, err := t.state("control", fmt.Sprintf(`{"action":%q}`, action))
	for goal := s.Tick + ticks; err == nil && s.Tick < goal; {
		s, err = t.state(fmt.Sprint("state?seen=", s.Version), "")
	}
	return time.Since(start), err
}

// cost returns the time of watched ticks over that of the same ticks of a twin, which runs while the viewer is paused.
func (t tab) cost(rounds int) (figure, error) {
	twin, plain, err := flocking.Model.New(flocking.Model.Sizes[t.size], 1, 0)
	if _, speedErr := t.state("control", `{"action":"speed","speed":0}`); err != nil || speedErr != nil {
		return figure{}, errors.Join(err, speedErr)
	}
	return inRounds(rounds, func() (watched, alone time.Duration, _ error) {
		watched, playErr := t.reach("play", watchedTicks)
		_, pauseErr := t.reach("pause", 0)
		time.Sleep(time.Second) // for the last tick and its picture
		s, stateErr := t.state("state", "")
		start := time.Now()
		runErr := plain.Run(t.ctx, watchedTicks)
		alone = time.Since(start)
		return watched, alone, errors.Join(playErr, pauseErr, stateErr, runErr, plain.Run(t.ctx, int(max(s.Tick, twin.Tick())-twin.Tick())))
	})
}

// controls returns the milliseconds that a step takes beyond a tick, when it is asked for as soon as the one before shows.
func (t tab) controls(rounds int) (figure, error) {
	_, plain, err := flocking.Model.New(flocking.Model.Sizes[t.size], 1, 0)
	var extra, ticks, pauses []float64
	milliseconds := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	for i := 0; i < rounds && err == nil; i++ {
		time.Sleep(time.Second / 2) // for the picture
		warmErr, start := plain.Run(t.ctx, 1), time.Now()
		runErr, tick := plain.Run(t.ctx, 1), time.Since(start)
		_, firstErr := t.reach("step", 1)
		time.Sleep(time.Duration(i) * 5 * time.Millisecond) // so that steps meet each stage of the drawing
		step, stepErr := t.reach("step", 1)
		extra, ticks = append(extra, milliseconds(step-tick)), append(ticks, milliseconds(tick))
		err = errors.Join(warmErr, runErr, firstErr, stepErr)
	}
	for i := 0; i < rounds && err == nil; i++ {
		_, playErr := t.reach("play", 1)
		pause, pauseErr := t.reach("pause", 0)
		pauses, err = append(pauses, milliseconds(pause)), errors.Join(playErr, pauseErr)
	}
	if err != nil {
		return figure{}, err
	}
	f := summarise(extra)
	f.detail = fmt.Sprintf("ms beyond a tick of %.0f ms for a step, and at most %.0f; a pause is answered in at most %.0f ms",
		quantile(ticks, 2), slices.Max(extra), slices.Max(pauses))
	return f, nil
}
