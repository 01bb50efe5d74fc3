package runner

import (
	"errors"
	"io"
	"runtime/pprof"
	"runtime/trace"
)

// startProfiles starts the profilers of -cpuprofile and -trace, if asked for.
// The stop function puts their files in place.
func startProfiles(f files) (stop func() error, err error) {
	stopCPU, err := startProfile(f.cpuProfile, pprof.StartCPUProfile, pprof.StopCPUProfile)
	if err != nil {
		return nil, err
	}
	stopTrace, err := startProfile(f.trace, trace.Start, trace.Stop)
	if err != nil {
		return nil, errors.Join(err, stopCPU(false))
	}
	return func() error { return errors.Join(stopTrace(true), stopCPU(true)) }, nil
}

func startProfile(to *destination, start func(io.Writer) error, stop func()) (finish func(keep bool) error, _ error) {
	if to == nil {
		return func(bool) error { return nil }, nil
	}
	next, err := to.Open()
	if err != nil {
		return nil, to.failure(err)
	}
	if err := start(next); err != nil {
		next.Discard()
		return nil, to.failure(err)
	}
	return func(keep bool) error {
		if stop(); keep {
			return to.failure(next.Commit())
		}
		next.Discard()
		return nil
	}, nil
}
