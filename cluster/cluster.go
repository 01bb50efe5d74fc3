// Package cluster shares a sweep's runs among machines, over NATS JetStream.
// A program opts in with one more argument:
//
//	runner.Main(model, cluster.NATS())
//
// Its sweep command then takes -listen ADDR, which embeds a server, or -nats URL, which uses an
// existing one, and its work command does the runs on any machine. The files are those of a local
// sweep, byte for byte, even if processes die during the sweep. See docs/cluster.md.
package cluster

import (
	"time"

	"github.com/shoal-ecs/shoal/internal/extension"
	"github.com/shoal-ecs/shoal/runner"
)

// NATS returns the extension that adds the work command, and the flags -listen and -nats of sweep.
func NATS() runner.Extension {
	return transport{lease: 8 * time.Second, patience: 10 * time.Minute, window: 8192}.extension()
}

// A transport is a remote.Transport. It is an immutable value, whose limits tests shrink.
type transport struct {
	lease    time.Duration // how long a run stays with a worker that has fallen silent
	patience time.Duration // how long to wait for a server, and a worker for a sweep
	window   int           // the most runs that are queued or under way
}

// beat is the time between signs of life, of which several may be lost within a lease.
func (t transport) beat() time.Duration { return t.lease / 4 }

// pause is the time before something that failed is tried again.
func (t transport) pause() time.Duration { return t.lease / 16 }

func (t transport) extension() runner.Extension {
	return runner.Extension(extension.New(func(f *extension.Features) { f.Cluster = t }))
}
