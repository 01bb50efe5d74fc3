// Package remote is where a sweep meets whatever does its runs: this process's
// cores, or a cluster's. It knows neither models nor networks.
package remote

import (
	"context"
	"io"
)

// A Run is one piece of a sweep's work. It is an immutable value.
type Run struct {
	Key  string // names the run within its sweep, and is the same after a restart
	Spec []byte // what a worker needs to do it, which a transport does not read
}

// A Sweep hands out runs and takes their results. Its fields are only read, and
// a transport calls its functions one at a time.
type Sweep struct {
	// ID is the same for each start of one sweep, and differs between sweeps.
	ID string
	// Build identifies the code. Only a Worker with the same one may do the runs.
	Build string
	// Spec is what all runs share.
	Spec []byte
	// Inputs maps names to the local paths of files that runs read.
	Inputs map[string]string
	// Vouch fails if an input has changed since the sweep began. A transport calls it after each copy that it makes.
	Vouch func(name string) error
	// Scratch is a folder that a transport may create, fill and remove. A killed one leaves it behind.
	Scratch string
	// Next returns a run that is still to do, or false when it has returned them all.
	Next func() (Run, bool)
	// Done takes all that a Do wrote for a run from Next, and has stored it when it returns.
	// If reading fails it keeps nothing. It may be called again for a run, with a result
	// that must agree. An error ends the sweep.
	Done func(Run, io.Reader) error
	// Failed takes the place of Done for a run that keeps killing workers.
	Failed func(run Run, reason string) error
}

// Do carries out a run and writes its result, which may be that the model failed.
// An error means that there is no result: the context ended, or out or the machine
// failed. Calls may be concurrent.
type Do func(ctx context.Context, run Run, out io.Writer) error

// A Worker does runs. Its fields are only read.
type Worker struct {
	Build string
	// Slots is the most runs to do at once.
	Slots int
	// Fit, unless it is nil, returns how many runs of the sweep with this Spec have room at once, at least 1.
	// A transport takes no more, since they would wait here while other workers idle.
	Fit func(spec []byte) int
	// Open prepares for a sweep, given its Spec and the local paths of its Inputs.
	Open func(spec []byte, inputs map[string]string) (Do, error)
}

// Options say how to reach a cluster. They are only read.
type Options struct {
	// Listen is the address for a server in this process, and URL that of another server. One is empty.
	Listen, URL string
	// Token is the shared secret, or empty.
	Token string
	// Cert and Key name the files that turn on TLS for Listen. CA names that of an authority to trust for URL.
	Cert, Key, CA string
	// Note tells the user something. Calls may be concurrent.
	Note func(format string, args ...any)
}

// A Transport joins sweeps to workers in other processes. It is safe for concurrent use.
type Transport interface {
	// Check finds a mistake in the options, and touches no network.
	Check(Options) error
	// Serve returns nil once every run from Next has gone to Done or Failed.
	Serve(context.Context, Options, Sweep) error
	// Work does runs until there are no more to wait for.
	Work(context.Context, Options, Worker) error
}
