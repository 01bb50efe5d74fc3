package watched_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// browser is started by the first test that needs it, and shared by all.
var browser struct {
	once  sync.Once
	ctx   context.Context
	err   error
	close func()
}

func TestMain(m *testing.M) {
	code := m.Run()
	if browser.close != nil {
		browser.close()
	}
	os.Exit(code)
}

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	path := os.Getenv("SHOAL_CHROMIUM") // which, once set, must work
	if path == "" {
		var err error
		if path, err = exec.LookPath("chromium"); err != nil {
			t.Skip("the browser tests are skipped: install chromium, or name a browser in SHOAL_CHROMIUM")
		}
	}
	browser.once.Do(func() {
		// The sandbox cannot run as root, and this browser sees only our own page.
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.DisableGPU,
			chromedp.WSURLReadTimeout(2*patience))
		allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
		browser.ctx, _ = chromedp.NewContext(allocator)
		browser.close, browser.err = release, chromedp.Do(browser.ctx)
	})
	require.NoError(t, browser.err)
	return browser.ctx
}

// A tab is one window of the browser, for one test. That fails if the page throws or gains the markup of a model.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func open(t *testing.T, url string) tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(startBrowser(t), chromedp.WithNewWindow(true))
	t.Cleanup(cancel)
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(url))
	evaluate[bool](b, `window.faults = [], ["error", "unhandledrejection"].forEach(kind => addEventListener(kind, e => faults.push(String(e.message ?? e.reason)))), true`)
	t.Cleanup(func() {
		assert.Empty(t, evaluate[[]string](b, `window.faults ?? []`))
		assert.False(t, evaluate[bool](b, `!!document.getElementById("injected")`))
	})
	return b
}

func openPond(t *testing.T, args ...string) tab {
	t.Helper()
	startBrowser(t)
	url, _ := serve(t, append([]string{"pond"}, args...)...)
	b := open(t, url)
	b.expect("#status", "Paused")
	b.until(element(".chart")) // which takes room from the picture, and would move it under a click
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b tab, script string) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	require.NoError(b.t, err, script)
	return result
}

// until waits for a script to be true.
func (b tab) until(script string) {
	b.t.Helper()
	for began := time.Now(); !evaluate[bool](b, "!!("+script+")"); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > patience {
			require.FailNow(b.t, script, evaluate[string](b, "document.body.innerText + window.faults"))
		}
	}
}

func element(selector string) string {
	return "document.querySelector(" + strconv.Quote(selector) + ")"
}

// expect waits for an element to have exactly this text, and contains for it to have at least these.
func (b tab) expect(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%s?.innerText === %q", element(selector), text))
}

func (b tab) contains(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("%s?.innerText.includes(%q)", element(selector), text))
	}
}

// point returns the place that is these shares across and down an element.
func (b tab) point(selector string, across, down float64) (x, y float64) {
	b.t.Helper()
	b.until(element(selector) + "?.checkVisibility()")
	box := evaluate[struct{ X, Y, Width, Height float64 }](b, fmt.Sprintf(
		`(e => (e.scrollIntoView({block: "nearest"}), (r => ({X: r.x, Y: r.y, Width: r.width, Height: r.height}))(e.getBoundingClientRect())))(%s)`, element(selector)))
	return box.X + across*box.Width, box.Y + down*box.Height
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.point(selector, 0.5, 0.5)))
}

func (b tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// enter replaces the text of a field, and leaves the focus there.
func (b tab) enter(selector, text string) {
	b.t.Helper()
	evaluate[bool](b, "(e => (e.focus(), e.select(), true))("+element(selector)+")")
	b.press(text)
}

func (b tab) choose(selector, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf("[...%s.options].some(o => o.value === %q)", element(selector), value))
	evaluate[bool](b, fmt.Sprintf(`(e => (e.value = %q, e.dispatchEvent(new Event("change"))))(%s)`, value, element(selector)))
}

// at waits for the page and its picture to stand at a tick.
func (b tab) at(tick int) {
	b.t.Helper()
	b.expect("#tick", strconv.Itoa(tick))
	b.until(fmt.Sprintf(`%s.hidden || %s.dataset.tick === "%d"`, element("#stage"), element("#picture"), tick))
}

// redAt is a script that says whether the picture shows a fish so far from its middle, in shares of its shorter side.
func redAt(right, down float64) string {
	return fmt.Sprintf(`(c => (side => c.getContext("2d").getImageData(c.width/2 + side*%v, c.height/2 + side*%v, 1, 1).data.join() === "255,0,0,255")(Math.min(c.width, c.height)))(%s)`,
		right, down, element("#picture"))
}
