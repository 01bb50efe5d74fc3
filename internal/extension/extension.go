// Package extension carries what an optional package adds to a command line
// into package runner, which therefore need not import it.
package extension

import (
	"github.com/shoal-ecs/shoal/internal/remote"
	"github.com/shoal-ecs/shoal/internal/viewer"
)

// Features are what extensions add. Each is nil until one does.
type Features struct {
	Cluster remote.Transport
	Viewer  viewer.Server
}

// A Value underlies runner.Extension, and has no exported field so that the
// features stay out of the public API. It is immutable.
type Value struct{ add func(*Features) }

// New returns a Value that sets features by calling add.
func New(add func(*Features)) Value { return Value{add} }

// AddTo sets the features of v in f.
func (v Value) AddTo(f *Features) {
	if v.add != nil {
		v.add(f)
	}
}
