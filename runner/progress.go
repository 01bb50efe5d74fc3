package runner

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	redrawEvery = 100 * time.Millisecond
	barWidth    = 20
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// lineWidth is the most characters that fit on w without wrapping, after which a line could not be redrawn.
func lineWidth(w io.Writer) int {
	if f, ok := w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
			return columns - 1
		}
	}
	return 79
}

// showProgress draws a bar on w until stop is called, which erases it. It polls done from its
// own goroutine, so that drawing never holds up a tick. The total may be [shoal.Forever].
func showProgress(w io.Writer, name string, total int, done func() uint64) (stop func()) {
	if total == 0 {
		return func() {}
	}
	quit, began, first, widest := make(chan struct{}), time.Now(), done(), 0
	draw := func(line string) {
		width := lineWidth(w)
		widest = min(max(widest, len([]rune(line))), width)
		// A bar that cannot be drawn is no reason to lose a run, so the error is dropped.
		_, _ = fmt.Fprintf(w, "\r%-*.*s\r", widest, width, line)
	}
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(redrawEvery)
		defer ticker.Stop()
		for {
			draw(progressLine(name, first, done(), total, time.Since(began)))
			select {
			case <-ticker.C:
			case <-quit:
				draw("")
				return
			}
		}
	})
	return func() {
		close(quit)
		drawing.Wait()
	}
}

// progressLine shows the time taken and the time left, at the pace since first was done.
func progressLine(name string, first, done uint64, total int, taken time.Duration) string {
	times := taken.Round(time.Second).String()
	if total < 0 {
		return fmt.Sprintf("%c %s (%d/-) [%s]", `|/-\`[taken/redrawEvery%4], name, done, times)
	}
	share := min(float64(done)/float64(total), 1)
	if done > first {
		const longest = float64(1 << 62)
		left := min(float64(taken)/float64(done-first)*max(float64(total)-float64(done), 0), longest)
		times += ":" + time.Duration(left).Round(time.Second).String()
	}
	return fmt.Sprintf("%s %3d%% |%-*s| (%d/%d) [%s]",
		name, int(100*share), barWidth, strings.Repeat("█", int(barWidth*share)), done, total, times)
}
