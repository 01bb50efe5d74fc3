package runner

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const redrawEvery = 100 * time.Millisecond

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// showProgress draws a bar on w until stop is called, which erases it. It polls
// done from its own goroutine, so that drawing never holds up a tick.
func showProgress(w io.Writer, name string, ticks int, done func() uint64) (stop func()) {
	if ticks == 0 {
		return func() {}
	}
	// The bar takes shoal.Forever, -1, as an unknown length, and shows a spinner.
	bar := progressbar.NewOptions(ticks,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(name),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0), // or it starts a goroutine of its own
	)
	quit := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(redrawEvery)
		defer ticker.Stop()
		// A bar that cannot be drawn is no reason to lose a run, so errors are dropped.
		for {
			select {
			case <-ticker.C:
				_ = bar.Set64(int64(done()))
			case <-quit:
				_ = bar.Clear()
				return
			}
		}
	})
	return func() {
		close(quit)
		drawing.Wait()
	}
}
