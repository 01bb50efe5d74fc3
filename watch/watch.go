// Package watch shows a running model in the browser, where it can be steered,
// inspected and rewound, and says which system did what to an entity.
//
// A program built on package runner gains the watch command with one more line:
//
//	runner.Main(model, watch.Viewer())
//
// A program with a schedule of its own calls [Serve].
//
// The server listens on loopback unless it is given another address. Listening beyond loopback
// needs a secret in the environment variable SHOAL_TOKEN, which the page then asks for.
package watch

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/extension"
	"github.com/shoal-ecs/shoal/internal/picture"
	"github.com/shoal-ecs/shoal/internal/viewer"
	"github.com/shoal-ecs/shoal/runner"
)

// Viewer adds the watch command to a program; pass it to [runner.Main] or [runner.Run] beside the models.
func Viewer() runner.Extension {
	return runner.Extension(extension.New(func(f *extension.Features) { f.Viewer = web{} }))
}

// Options say what [Serve] shows, and where. Any field may be left out. Serve does not change them,
// and they are safe to share.
type Options struct {
	// Name is the page's title. The default is "world".
	Name string
	// Listen is the address, as for the flag -listen. The default is a free port on loopback.
	Listen string
	// Metrics measures the world between ticks, for the page's charts. It must change nothing.
	Metrics func() map[string]float64
	// Draw paints the world between ticks, for the page's picture. It must change nothing.
	Draw func(c *runner.Canvas)
	// Ready is called with the page's URL. If Ready is nil, the URL is printed.
	Ready func(url string)
}

// Serve shows w in the browser until ctx ends, and then returns nil. The page runs the schedule,
// which must be w's, and rewinds w with [shoal.World.Restore]. So nothing else may use the world or
// the schedule meanwhile, and observers are called again for the ticks that are replayed.
// Afterwards w is between two ticks, usually at the tick that was last shown.
func Serve(ctx context.Context, w *shoal.World, s *shoal.Schedule, o Options) error {
	subject := &viewer.Subject{World: w, Schedule: s, Measure: o.Metrics, Save: func(to io.Writer, _ bool) error { return w.Save(to) }}
	if o.Draw != nil {
		subject.Draw = func(s *picture.Surface) { o.Draw((*runner.Canvas)(s)) }
	}
	source := viewer.Source{Name: cmp.Or(o.Name, "world"), Suffix: ".snapshot"}
	return web{}.Serve(ctx, o.Listen, source, subject, func(url string) (err error) {
		if o.Ready == nil {
			_, err = fmt.Printf("Watch %s at %s\n", source.Name, url)
		} else {
			o.Ready(url)
		}
		return err
	})
}
