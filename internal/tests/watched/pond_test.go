// Package watched_test tests the viewer and run -follow as a user meets them: through the command line, the server and a browser.
package watched_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"image/color"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/examples/wolfsheep"
	"github.com/shoal-ecs/shoal/runner"
	"github.com/shoal-ecs/shoal/watch"
)

// markup stands wherever a model has text of its own. If a page takes it for more, it gains an element.
const markup = `<img id="injected" src="x">`

type pondParams struct {
	Fish  int     `param:"fish" min:"1" max:"1000" help:"fish at the start <img id=injected>"`
	Drift float64 `param:"drift" min:"0" max:"5"`
	Fail  int     `param:"fail" help:"the tick that fails, or 0"`
	Stop  int     `param:"stop"`
	Calm  bool    `param:"calm"`
	Label string  `param:"label"`
}

type (
	Energy int
	Note   struct{ Text string }
	Mother struct{}
	Season struct{ Day int }
)

type fish struct {
	At     shoal.Vec
	Energy Energy
}

// In a pond, fish number i starts at (10+20i, 50) with 5+10i energy, and loses 1 a tick. The first
// has a name and a fry, which dies with it in tick 4. A fish is stocked in tick 2 and every 50th after.
var pond = runner.Model[pondParams]{
	Name: "pond", About: markup, Ticks: 10,
	Defaults: pondParams{Fish: 4, Drift: 1, Label: markup},
	Sizes:    map[string]pondParams{"lake": {Fish: 60, Drift: 2}},
	Define:   definePond,
	Populate: func(w *shoal.World, p pondParams) error {
		for i := range p.Fish {
			e := shoal.NewBundle[fish](w).Spawn(w, fish{shoal.Vec{X: float64(10 + 20*i), Y: 50}, Energy(5 + 10*i)})
			if i == 0 {
				w.SetName(e, markup)
				shoal.NewComponent[Note](w).Set(w, e, Note{p.Label})
			}
		}
		first, _ := w.Named(markup)
		shoal.NewRelation[Mother](w, shoal.Cascade).Set(w, shoal.NewComponent[Note](w).Spawn(w, Note{"fry"}), first)
		return nil
	},
	Metrics: func(w *shoal.World, _ pondParams) map[string]float64 {
		return map[string]float64{"fish": float64(shoal.NewComponent[Energy](w).Count()), markup: float64(w.Tick())}
	},
	Draw: func(w *shoal.World, _ pondParams, c *runner.Canvas) {
		c.View(0, 0, 100, 100)
		at := shoal.NewComponent[shoal.Vec](w)
		for chunk := range w.Query(at).Chunks() {
			for i, v := range at.In(chunk) {
				c.Owner(chunk.Entities()[i])
				c.Rect(v.X-2, v.Y-2, 4, 4, color.RGBA{255, 0, 0, 255})
			}
		}
	},
}

// These are the first two fish, and the fry of a pond of four.
const firstFish, secondFish, fry = "E-00000001:00001", "E-00000002:00001", "E-00000005:00001"

func definePond(w *shoal.World, s *shoal.Schedule, p pondParams) {
	shoal.NewRelation[Mother](w, shoal.Cascade)
	shoal.NewComponent[Note](w)
	season, stock := shoal.NewResource[Season](w), shoal.NewBundle[fish](w)
	s.Add("swim", func(sys *shoal.System) {
		at := shoal.Write[shoal.Vec](sys)
		sys.Each(func(t *shoal.Task) error {
			for i := range at.In(t) {
				at.In(t)[i].Y += p.Drift
			}
			return nil
		})
	})
	s.Add("starve "+markup, func(sys *shoal.System) {
		energy := shoal.Write[Energy](sys)
		sys.Each(func(t *shoal.Task) error {
			for i, e := range t.Entities() {
				if energy.In(t)[i]--; energy.In(t)[i] == 0 {
					t.Despawn(e)
				}
			}
			return nil
		})
	})
	s.Add("calendar", func(sys *shoal.System) {
		now := season.Write(sys)
		sys.Once(func(t *shoal.Task) error {
			if now.Day%50 == 2 {
				stock.Spawn(t, fish{shoal.Vec{X: 90, Y: 5}, 1000})
			}
			switch now.Day++; now.Day {
			case p.Stop:
				return shoal.ErrStop
			case p.Fail + 1:
				if p.Fail > 0 {
					return errors.New(markup)
				}
			}
			return nil
		})
	})
}

var program = []runner.Runnable{pond, wolfsheep.Model, watch.Viewer()}

func command(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	code = runner.Run(t.Context(), append([]string{"sim"}, args...), &out, &errs, program...)
	return code, out.String(), errs.String()
}

// digestOf returns the digest that a run command ends with.
func digestOf(t *testing.T, args ...string) string {
	t.Helper()
	code, stdout, stderr := command(t, append(args, "-json")...)
	require.Zero(t, code, stderr)
	var result struct{ Digest string }
	require.NoError(t, json.Unmarshal([]byte(stdout), &result))
	return result.Digest
}

// serve starts the watch command, and returns the page's URL and a function that ends it.
func serve(t *testing.T, args ...string) (url string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		var stderr bytes.Buffer
		assert.Zero(t, runner.Run(ctx, append([]string{"shoal", "watch"}, args...), stdout, &stderr, program...), &stderr)
		assert.NoError(t, stdout.Close())
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	words := strings.Fields(line)
	return words[len(words)-1], stop
}

// attach serves a program's own schedule.
func attach(t *testing.T, w *shoal.World, s *shoal.Schedule, o watch.Options) (url string) {
	t.Helper()
	ready := make(chan string, 1)
	o.Ready = func(url string) { ready <- url }
	var running sync.WaitGroup
	running.Go(func() {
		defer close(ready)
		assert.NoError(t, watch.Serve(t.Context(), w, s, o))
	})
	t.Cleanup(running.Wait)
	return <-ready
}
