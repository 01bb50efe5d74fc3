package runner

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	// firstNotice is how long a set-up may be silent.
	firstNotice = 2 * time.Second
	// grace lets an interrupted set-up that is nearly done finish, and report its state.
	grace = 500 * time.Millisecond
)

// setUp calls work, which must write to no file or stream, and shows that a long
// one is going on. A model's set-up takes no context, so only the end of the
// process can stop it. Giving it a goroutine to abandon would leave that
// running, and cost a panic its stack.
func (p *program) setUp(ctx context.Context, name string, work func() error) error {
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		if !p.watchSetUp(ctx, name, done) {
			p.note("%v while setting up %s; no file was changed", errInterrupted, name)
			p.exit(exitInterrupted)
		}
	})
	defer watching.Wait()
	defer close(done)
	return work()
}

// watchSetUp reports whether done was closed, or returns false when the process should end.
// A terminal gets one line that counts the seconds, and a log a line whenever they double.
func (p *program) watchSetUp(ctx context.Context, name string, done <-chan struct{}) bool {
	start, notice, shown := time.Now(), time.After(firstNotice), ""
	defer func() {
		if shown != "" {
			_, _ = io.WriteString(p.stderr, "\r"+strings.Repeat(" ", len(shown))+"\r")
		}
	}()
	var interrupted <-chan struct{}
	if p.exit != nil {
		interrupted = ctx.Done()
	}
	for {
		select {
		case <-done:
			return true
		case <-interrupted:
			select {
			case <-done:
				return true
			case <-time.After(grace):
				return false
			}
		case <-notice:
			spent := time.Since(start)
			text := fmt.Sprintf("still setting up %s after %v", name, spent.Round(time.Second))
			if isTerminal(p.stderr) {
				shown, notice = text+" ", time.After(time.Second) // the space covers the end of "1m59s" after "2m0s"
				_, _ = io.WriteString(p.stderr, "\r"+shown)
			} else {
				p.note("%s", text)
				notice = time.After(spent)
			}
		}
	}
}
