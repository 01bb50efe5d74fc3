package watched_test

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/inspect"
	"github.com/shoal-ecs/shoal/internal/viewer"
	"github.com/shoal-ecs/shoal/runner"
	"github.com/shoal-ecs/shoal/watch"
)

const camera = "width=200&height=100&density=1&x=0.5&y=0.5&zoom=1"

func TestWatchingChangesNoResult(t *testing.T) {
	t.Parallel()
	c := connect(t, "wolfsheep", "-set", "size=small", "-seed", "7", "-workers", "3")
	state := c.playPast(30)
	assert.Equal(t, "shoal run wolfsheep -seed 7 -set size=small", state.Command)
	plain := func(tick uint64) string {
		return digestOf(t, append(strings.Fields(state.Command)[1:], "-ticks", fmt.Sprint(tick))...)
	}
	for _, tick := range []uint64{state.Tick, 11, 0, 29, state.Tick} {
		c.seek(tick)
		for _, route := range []string{"frame?" + camera, "table?page=1", "profile", "entity?find=" + firstFish} {
			c.send("api/"+route, nil)
		}
		assert.Equal(t, tick, c.order(viewer.Control{Action: "why", Handle: handle(t, secondFish)}).Tick)
		assert.Equal(t, plain(tick), c.digest(tick), "tick %d", tick)
	}
	c.seek(5)
	later := c.playPast(state.Tick + 5)
	assert.Equal(t, plain(later.Tick), c.digest(later.Tick))
	assert.Empty(t, later.Notices)
}

func TestAStoryIsWhatFollowPrints(t *testing.T) {
	t.Parallel()
	c := connect(t, "pond", "-set", "stop=60")
	c.playPast(60)
	for _, e := range []string{firstFish, secondFish, fry, "E-00000006:00001"} {
		c.order(viewer.Control{Action: "why", Handle: handle(t, e)})
		var lines string
		for _, event := range get[viewer.Story](c, "story").Events {
			lines += event.String() + "\n"
		}
		_, printed, _ := command(t, "run", "pond", "-ticks", "60", "-follow", e)
		require.NotEmpty(t, lines)
		assert.Equal(t, lines, printed[:strings.Index(printed, "pond, seed")])
	}
}

func TestARunThatEnds(t *testing.T) {
	t.Parallel()
	c := connect(t, "pond", "-set", "stop=6")
	assert.True(t, c.playPast(6).Stopped)
	assert.EqualValues(t, 6, c.order(viewer.Control{Action: "step"}).Tick)
	_, _, note := command(t, "run", "-load", c.download(6))
	assert.Contains(t, note, "no more to do")
	c.seek(5)
	_, summary, _ := command(t, "run", "-load", c.download(5))
	assert.Contains(t, summary, "6 ticks, the last 1")
}

func TestAFailedTickLeavesNoTrace(t *testing.T) {
	t.Parallel()
	c := connect(t, "pond", "-set", "fail=7")
	state := c.order(viewer.Control{Action: "play"})
	assert.Contains(t, state.Failure, `system "calendar" failed in tick 7`)
	assert.Equal(t, digestOf(t, "run", "pond", "-ticks", "7"), c.digest(7))
	c.seek(2)
	assert.EqualValues(t, 7, c.order(viewer.Control{Action: "play"}).Tick)
}

func TestALoadedRunStartsAtItsCheckpoint(t *testing.T) {
	t.Parallel()
	first := connect(t, "pond", "-set", "label=it's", "-seed", "5")
	assert.Equal(t, `shoal run pond -seed 5 -set 'label=it'\''s'`, first.playPast(20).Command)
	first.seek(15)
	c := connect(t, "-load", first.download(15))
	state := c.order(viewer.Control{Action: "back"})
	assert.Equal(t, []uint64{15, 15}, []uint64{state.First, state.Tick})
	assert.Contains(t, state.Command, "shoal run pond -load ")
	c.must("restart", encode(t, viewer.Setup{Seed: "5", Size: "lake"}))
	assert.Equal(t, `shoal run pond -seed 5 -set size=lake -set 'label=it'\''s'`, c.order(viewer.Control{Action: "pause"}).Command)
}

func TestABadRequestSaysWhyAndLosesNothing(t *testing.T) {
	t.Parallel()
	c := connect(t, "pond")
	before := c.order(viewer.Control{Action: "step"})
	for _, bad := range []struct{ route, body, want string }{
		{"restart", `{"seed":"1","values":{"label":"other.txt"}}`, "cannot change label"},
		{"restart", `{"seed":"1","values":{"fish":"0"}}`, "from 1 to 1000"},
		{"restart", `{"seed":"1","values":{"eels":"1"}}`, "unknown parameter"},
		{"restart", `{"seed":"1","size":"sea"}`, "unknown size"},
		{"restart", `{"seed":"-1"}`, "invalid seed"},
		{"control", `{"action":"seek","tick":2}`, "give 0 to 1"},
		{"control", `{"action":"speed","speed":-1}`, "ticks a second"},
		{"control", `{"action":"why"}`, "give its handle"},
		{"control", `{"action":"dance"}`, "unknown action"},
		{"control", `{`, "reading the request"},
		{"control", strings.Repeat(" ", 70_000), "too large"},
		{"frame?" + strings.Replace(camera, "200", "5000", 1), "", "from 1 to 4096"},
		{"frame?" + strings.Replace(camera, "zoom=1", "zoom=NaN", 1), "", "zoom is"},
		{"checkpoint?tick=0", "", "has moved"},
		{"entity?find=nemo", "", `no entity has the name "nemo"`},
	} {
		var body []byte
		if bad.body != "" {
			body = []byte(bad.body)
		}
		status, answer := c.send("api/"+bad.route, body)
		assert.GreaterOrEqual(t, status, http.StatusBadRequest)
		assert.Contains(t, string(answer), bad.want)
	}
	after := c.order(viewer.Control{Action: "pause"})
	assert.Equal(t, before.Run, after.Run)
	assert.Equal(t, before.Tick, after.Tick)
}

func TestOtherSitesAreRefused(t *testing.T) {
	t.Parallel()
	c := connect(t, "pond")
	require.True(t, strings.HasPrefix(c.url, "http://127.0.0.1:"), c.url)
	play := encode(t, viewer.Control{Action: "play"})
	for _, headers := range [][]string{
		{"Host", "other.example"}, {"Host", "192.0.2.1"}, {"Host", "localhost.other.example"},
		{"Origin", "http://other.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}, {"Sec-Fetch-Site", "cross-site"},
	} {
		for route, body := range map[string][]byte{"api/state": nil, "api/control": play} {
			status, _ := c.send(route, body, headers...)
			assert.Equal(t, http.StatusForbidden, status, headers)
		}
	}
	assert.False(t, get[viewer.State](c, "state").Playing)
	status, _ := c.send("api/state", nil, "Host", "localhost:9000", "Origin", "http://localhost:9000") // as through ssh -L
	assert.Equal(t, http.StatusOK, status)
}

func TestTheToken(t *testing.T) {
	t.Setenv("SHOAL_TOKEN", "")
	// The model is unknown, so that nothing would listen if the address got through.
	for _, address := range []string{"0.0.0.0:8080", ":8080", "other.example:8080"} {
		code, _, stderr := command(t, "watch", "none", "-listen", address)
		assert.Equal(t, 2, code)
		assert.Contains(t, stderr, "set SHOAL_TOKEN")
	}
	t.Setenv("SHOAL_TOKEN", "a secret")
	c := connect(t, "pond")
	for token, want := range map[string]int{"": http.StatusUnauthorized, "a": http.StatusUnauthorized, "a%20secret": http.StatusOK} {
		status, _ := c.send("api/model", nil, "Authorization", "Bearer "+token)
		assert.Equal(t, want, status)
	}
}

func TestWatchNeedsTheExtensionAndAFreeAddress(t *testing.T) {
	t.Parallel()
	var stderr bytes.Buffer
	assert.Equal(t, 2, runner.Run(t.Context(), []string{"sim", "watch"}, &stderr, &stderr, pond))
	assert.Contains(t, stderr.String(), "watch.Viewer()")
	code, _, why := command(t, "watch", "pond", "-listen", strings.Trim(connect(t, "pond").url, "htp:/"))
	assert.Equal(t, 1, code)
	assert.Contains(t, why, "choose another address")
}

func TestATabThatReadsNothingHoldsNothingUp(t *testing.T) {
	t.Parallel()
	c := connect(t, "pond")
	c.await(func(s viewer.State) bool { return s.Frames > 0 })
	address := strings.Trim(c.url, "htp:/")
	for _, route := range []string{"frame?" + camera, "checkpoint?tick=0", "table?page=0"} {
		stalled, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, stalled.Close()) })
		_, err = fmt.Fprint(stalled, strings.Repeat("GET /api/"+route+" HTTP/1.1\r\nHost: "+address+"\r\n\r\n", 50))
		require.NoError(t, err)
	}
	assert.GreaterOrEqual(t, c.playPast(500).Tick, uint64(500))
	assert.Len(t, c.must("frame?"+camera, nil), 200*100*4)
}

func counting(w *shoal.World, next func() int) *shoal.Schedule {
	s, season := shoal.NewSchedule(w), shoal.NewResource[Season](w)
	s.Add("count", func(sys *shoal.System) {
		now := season.Write(sys)
		sys.Once(func(*shoal.Task) error { now.Day = next(); return nil })
	})
	return s
}

func TestAReplayThatDiffersIsReported(t *testing.T) {
	t.Parallel()
	w, captured := shoal.NewWorld(), 0
	c := client{t, attach(t, w, counting(w, func() int { captured++; return captured }), watch.Options{})}
	c.order(viewer.Control{Action: "step"})
	assert.Empty(t, c.seek(0).Notices)
	notices := c.seek(1).Notices
	require.Len(t, notices, 1)
	assert.Contains(t, notices[0], "A replay differs")
}

func TestAWorldThatCannotBeClonedOrDrawnStillRuns(t *testing.T) {
	t.Parallel()
	w := shoal.NewWorld()
	shoal.NewComponent[func()](w).Spawn(w, func() {})
	c := client{t, attach(t, w, counting(w, func() int { return 3 }), watch.Options{
		Draw: func(*runner.Canvas) { panic("no paint") }, Metrics: func() map[string]float64 { panic("no ruler") },
	})}
	c.order(viewer.Control{Action: "step"})
	notices := strings.Join(c.await(func(s viewer.State) bool { return len(s.Notices) == 3 }).Notices, "\n")
	for _, want := range []string{"cannot be rewound", "no paint", "no ruler"} {
		assert.Contains(t, notices, want)
	}
	assert.Equal(t, "3", get[[]inspect.Value](c, "resources")[0].Fields[0].Text)
	status, answer := c.send("api/control", encode(t, viewer.Control{Action: "back"}))
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, string(answer), "keeps no past")
}

func TestACheckThatFailsAfterATickEndsTheRunBeforeIt(t *testing.T) {
	t.Parallel()
	w := shoal.NewWorld()
	s, energy := shoal.NewSchedule(w, shoal.Check()), shoal.NewComponent[Energy](w)
	shoal.NewRelation[Mother](w, shoal.Unlink).Set(w, energy.Spawn(w, 1), energy.Spawn(w, 2))
	s.Add("mistake", func(sys *shoal.System) {
		shoal.Read[Mother](sys)
		sys.Each(func(*shoal.Task) error { return nil })
	})
	state := client{t, attach(t, w, s, watch.Options{})}.order(viewer.Control{Action: "step"})
	assert.Contains(t, state.Failure, "names a relation")
	assert.Zero(t, state.Tick)
}
