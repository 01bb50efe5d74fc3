package runner

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// catchSignals returns a context that the first signal ends, and a function that
// turns exitInterrupted into the code that shells report for that signal.
func catchSignals() (_ context.Context, exitCode func(int) int) {
	// SIGTERM and SIGHUP stay caught, because timeout and closing terminals send them twice.
	terminated, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	ended := terminated
	if hangUp != nil && !signal.Ignored(hangUp) { // catching it would undo nohup
		ended, _ = signal.NotifyContext(terminated, hangUp)
	}
	ctx, stop := signal.NotifyContext(ended, os.Interrupt)
	context.AfterFunc(ctx, stop)
	return ctx, func(code int) int {
		switch {
		case code == exitInterrupted && terminated.Err() != nil:
			return exitTerminated
		case code == exitInterrupted && ended.Err() != nil:
			return exitHungUp
		}
		return code
	}
}
