// Package viewer runs a world at the bidding of the browser viewer: it plays, rewinds and
// replays it, and says what is in it. Package watch puts that on the web; nothing here does,
// so that package runner can describe a model without linking a server.
package viewer

import (
	"context"
	"io"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/picture"
)

// A Server shows sources in a browser. It is safe for concurrent use.
type Server interface {
	// Check refuses an address that Serve would refuse, without opening it.
	Check(address string) error
	// Serve listens, calls announce with the page's URL, and returns nil once ctx has ended.
	Serve(ctx context.Context, address string, source Source, first *Subject, announce func(url string) error) error
}

// A Source is a model, as the page shows it. It is immutable.
type Source struct {
	Name   string  `json:"name"`
	About  string  `json:"about"`
	Params []Param `json:"params"`
	// Presets has the parameters of each size, and under "" the defaults.
	Presets map[string]map[string]string `json:"presets"`
	// Suffix ends the name of a downloaded file.
	Suffix string `json:"suffix"`
	// Start makes another run. It is nil if there can be only the first.
	Start func(Setup) (*Subject, error) `json:"-"`
}

// A Param is a parameter of a model. It is a plain value.
type Param struct {
	Name string `json:"name"`
	Help string `json:"help"`
	// Kind is int, float64, bool or string, and Valid describes its values.
	Kind  string `json:"kind"`
	Valid string `json:"valid"`
	Min   string `json:"min,omitempty"`
	Max   string `json:"max,omitempty"`
	// Fixed says that the page cannot change it.
	Fixed bool `json:"fixed,omitempty"`
}

// A Setup is what a run starts from. All is text, since JavaScript would round a long number. It is immutable.
type Setup struct {
	Seed   string            `json:"seed"`
	Size   string            `json:"size"`
	Values map[string]string `json:"values"`
}

// A Subject is one run of a model. It belongs to the session that it is given to.
type Subject struct {
	World    *shoal.World
	Schedule *shoal.Schedule
	// Stopped says that a system had ended the run before.
	Stopped bool
	// Measure and Draw may be nil.
	Measure func() map[string]float64
	Draw    func(*picture.Surface)
	// Save writes the file that a user downloads.
	Save func(to io.Writer, stopped bool) error
	// Setup is nil, and Command empty, without a command line. Command lacks only -ticks.
	Setup   *Setup
	Command string
}
