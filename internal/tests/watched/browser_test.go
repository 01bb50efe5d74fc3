package watched_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/watch"
)

func TestBrowserRun(t *testing.T) {
	b := openPond(t)
	b.expect("#about", markup)
	b.press("...")
	b.at(3)
	b.click("#step")
	b.at(4)
	b.press("]")
	b.until(element("#speed") + `.value === "50"`)
	b.press("p")
	b.expect("#status", "Playing")
	b.until("+" + element("#tick") + ".innerText > 8")
	b.click("#play")
	b.expect("#status", "Paused")

	b.contains("#fields", "fish at the start <img id=injected> (1 to 1000)", "fixed at the start")
	assert.True(t, evaluate[bool](b, element(`[name="label"]`)+".readOnly"))
	b.enter(`[name="fish"]`, "0"+kb.Enter)
	b.contains("#setup-error", "want a whole number from 1 to 1000")
	b.choose("#size", "lake")
	b.click(`[name="calm"]`)
	b.enter("#seed", "18446744073709551615"+kb.Enter)
	b.expect("#entities", "61")
	b.click("#step")
	b.expect("#command", "shoal run pond -seed 18446744073709551615 -set size=lake -set calm=true -ticks 1")
}

func TestBrowserSee(t *testing.T) {
	b := openPond(t, "-set", "drift=0")
	b.until(redAt(-0.2, 0) + " && !" + redAt(-0.1, 0))
	b.press("+")
	b.until(redAt(-0.4, 0) + " && !" + redAt(-0.2, 0))
	x, y := b.point("#stage", 0.5, 0.5)
	b.do(chromedp.DragAndDropXY(x, y, x, y+0.25*evaluate[float64](b, element("#stage")+".clientHeight")))
	b.until(redAt(0, 0.25) + " && !" + redAt(0, 0))
	b.click("#fit")
	b.until(redAt(-0.2, 0))

	b.press(".....")
	b.contains("#charts", markup, "fish")
	b.until(`[...document.querySelectorAll(".chart b")].map(e => e.innerText).join() === "5,4"`)
	b.until(element(".chart path") + `.getAttribute("d").split("L").length === 6`)

	// A narrow, dense screen gets a pixel for each of its own, and nothing to scroll sideways.
	b.do(chromedp.EmulateViewport(360, 700, chromedp.EmulateScale(2)))
	b.until("(c => c.width === 2*c.clientWidth && c.clientWidth < 360)(" + element("#picture") + ")")
	assert.LessOrEqual(t, evaluate[int](b, "document.documentElement.scrollWidth"), 360)
	b.click("#theme")
	light := evaluate[string](b, "getComputedStyle(document.body).backgroundColor")
	b.click("#theme")
	assert.NotEqual(t, light, evaluate[string](b, "getComputedStyle(document.body).backgroundColor"))
}

func TestBrowserInspect(t *testing.T) {
	b := openPond(t, "-set", "fish=30")
	b.at(0)
	b.click("#picture")
	b.expect("#handle", "E-00000003:00001")
	b.contains("#details", "watched_test.Energy", "25")
	b.click(`[aria-label="Chart watched_test.Energy "]`)
	b.click("[data-follow]")
	b.press("......")
	b.at(6)
	b.expect(".chart.field b", "19")
	b.until(redAt(0, 0)) // it has swum 6 of the 25 units on screen

	b.press("/")
	b.until(`document.activeElement.id === "wanted"`)
	b.enter("#wanted", "nobody"+kb.Enter)
	b.contains("#find-error", `no entity has the name "nobody"`)
	b.click("#tab-resources")
	b.contains("#resources", "watched_test.Season", "Day\t6")
	b.do(chromedp.MouseClickXY(b.point("#timeline", 0.001, 0.5)))
	b.contains("#resources", "Day\t0")

	b.click("#tab-entity")
	b.enter("#wanted", markup+kb.Enter)
	b.expect("#entity-name", markup)
	b.contains("#details", strconv.Quote(markup), "watched_test.Mother")
	b.click(`#details [data-select]`)
	b.contains("#details", `"fry"`, "target\t"+firstFish)

	b.click("#tab-table")
	b.choose("#component", "watched_test.Energy")
	b.expect("#total", "30 entities")
	b.click("#next")
	b.until(`document.querySelectorAll("#rows tbody tr").length === 5`)
	last := evaluate[string](b, element("#rows [data-select]")+".innerText")
	b.click("#rows [data-select]")
	b.expect("#handle", last)

	b.click("[data-deselect]")
	b.until(`document.activeElement.id === "tab-entity"`)
	b.enter("#wanted", last+kb.Enter)
	b.expect("#handle", last)
}

func TestBrowserRewind(t *testing.T) {
	b := openPond(t, "-set", "stop=40")
	b.choose("#speed", "0")
	b.click("#play")
	b.expect("#status", "Ended by the model")
	from, y := b.point("#timeline", 0.99, 0.5)
	to, _ := b.point("#timeline", 0.5, 0.5)
	b.do(chromedp.DragAndDropXY(from, y, to, y))
	b.at(20)
	b.until(redAt(0, 0.2))
	b.press(",,")
	b.at(18)

	folder := t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	require.NoError(t, err)
	b.click("#download")
	file := filepath.Join(folder, "pond-18.ckpt")
	require.Eventually(t, func() bool { info, err := os.Stat(file); return err == nil && info.Size() > 0 }, patience, patience/1000)
	line := strings.Fields(evaluate[string](b, element("#command")+".innerText"))
	assert.Equal(t, digestOf(t, line[1:]...), digestOf(t, "run", "-load", file, "-ticks", "18"))
	b.click("#play")
	b.at(40)
}

func TestBrowserAskWhyAndProfileAfterAFailure(t *testing.T) {
	b := openPond(t, "-set", "fail=8")
	b.press("p")
	b.contains("#failure", `system "calendar" failed in tick 8: `+markup)
	b.at(8)
	b.enter("#wanted", firstFish+kb.Enter)
	b.expect("#life", "dead")
	b.click("[data-why]")
	b.contains("#story li", "Tick 4 despawned by “starve "+markup+"”")
	b.contains("#story", "Tick 3 changed by “swim”", "shoal.Vec.Y 53 → 54")
	b.click("#story [data-seek]")
	b.at(4)
	b.expect("#life", "alive")

	b.click("#tab-profile")
	b.contains("#profile", "starve "+markup, `"swim" (parallel over entities)`)
	assert.InDelta(t, 100, evaluate[float64](b, `[...document.querySelectorAll(".share")].reduce((sum, e) => sum + parseFloat(e.innerText), 0)`), 0.3)
}

func TestBrowserTabsAgreeAndFindTheirPlace(t *testing.T) {
	startBrowser(t)
	url, stop := serve(t, "pond")
	one, other := open(t, url), open(t, url)
	one.at(0)
	one.press("..")
	other.at(2)
	other.press(",")
	one.at(1)

	one.enter("#wanted", secondFish+kb.Enter)
	one.expect("#handle", secondFish)
	one.do(chromedp.Reload())
	one.at(1)
	one.expect("#handle", secondFish)

	stop()
	other.contains("#lost", "does not answer")
	serve(t, "wolfsheep", "-set", "size=small", "-listen", strings.Trim(url, "htp:/"))
	other.expect("#name", "wolfsheep")
	other.until("!" + element("#lost"))
	other.press(".")
	one.at(1)
	one.contains("#charts", "wolves")
}

func TestBrowserAsksForTheTokenOfABareSchedule(t *testing.T) {
	startBrowser(t)
	t.Setenv("SHOAL_TOKEN", "100% secret")
	w := shoal.NewWorld()
	shoal.NewComponent[Energy](w).Spawn(w, 3)
	b := open(t, attach(t, w, counting(w, func() int { return 1 }), watch.Options{Name: markup}))
	b.until(element("#login") + ".open")
	b.enter("#token", "guess"+kb.Enter)
	b.contains("#login-error", "wrong")
	b.enter("#token", "100% secret"+kb.Enter)
	b.expect("#name", markup)
	b.click("#step")
	b.at(1)
	b.contains("#charts", "entities")
	b.click("#tab-table")
	b.contains("#rows", firstFish+"\t3")
	assert.True(t, evaluate[bool](b, element("#stage")+".hidden && "+element("#setup")+".hidden"))
}
