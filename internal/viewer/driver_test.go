package viewer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal"
)

// A held is a session whose ticks each wait for the test, so that an order can arrive in the middle of one.
type held struct {
	*Session
	t      *testing.T
	gate   chan error // the outcome of the tick that is under way
	entity shoal.Entity
}

// hold calls test with a session at full speed that stands at tick 3. Its file is the world's tick and its count of ticks begun.
func hold(t *testing.T, test func(held)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := shoal.NewWorld()
		h := held{t: t, gate: make(chan error), entity: shoal.NewComponent[int](w).Spawn(w, 0)}
		s := shoal.NewSchedule(w, shoal.Workers(1))
		s.Add("wait", func(sys *shoal.System) {
			count := shoal.Write[int](sys)
			sys.Each(func(task *shoal.Task) error { count.In(task)[0]++; return <-h.gate })
		})
		save := func(to io.Writer, _ bool) error {
			count, _ := shoal.NewComponent[int](w).Get(h.entity)
			_, err := fmt.Fprint(to, w.Tick(), count)
			return err
		}
		ctx, cancel := context.WithCancel(t.Context())
		var wait func()
		h.Session, wait = Start(ctx, Source{}, &Subject{World: w, Schedule: s, Save: save}, 1<<30)
		defer func() { cancel(); close(h.gate); wait() }()
		h.order("speed", "step", "step", "step")
		require.EqualValues(t, 3, h.settle().Tick)
		test(h)
	})
}

// order gives each once the driver has done what it can about the one before.
func (h held) order(actions ...string) {
	h.t.Helper()
	for _, action := range actions {
		_, err := h.Control(Control{Action: action, Handle: h.entity, Tick: h.State(h.t.Context(), 0).Tick})
		require.NoError(h.t, err)
		synctest.Wait()
	}
}

func (h held) finishTick(err error) {
	h.gate <- err
	synctest.Wait()
}

// settle lets ticks pass until the driver wants no more.
func (h held) settle() State {
	for {
		synctest.Wait()
		select {
		case h.gate <- nil:
		default:
			return h.State(h.t.Context(), 0)
		}
	}
}

// save starts a download, and returns a function that waits for the file.
func (h held) save(tick uint64) func() string {
	done := make(chan string, 1)
	go func() {
		file, err := h.Save(h.t.Context(), tick)
		assert.NoError(h.t, err)
		done <- string(file)
	}()
	synctest.Wait()
	return func() string { h.settle(); return <-done }
}

func TestADownloadDuringPlayIsOfTheTickOnScreen(t *testing.T) {
	hold(t, func(h held) {
		h.order("play", "seek")
		assert.Equal(h.t, "3 3", h.save(3)())
	})
}

func TestAPauseLeavesNoReplayHalfDone(t *testing.T) {
	hold(t, func(h held) {
		h.order("why", "step")
		h.finishTick(nil)
		h.order("pause")
		assert.EqualValues(h.t, 3, h.settle().Tick)
		assert.Equal(h.t, "3 3", h.save(3)())
	})
}

func TestAPauseAfterAFailedStepShowsTheLastWholeTick(t *testing.T) {
	hold(t, func(h held) {
		h.order("step")
		h.finishTick(errors.New("no"))
		h.order("step", "pause")
		state := h.settle()
		assert.Equal(h.t, []uint64{3, 3}, []uint64{state.Tick, state.Frontier})
		assert.NotEmpty(h.t, state.Failure)
		assert.Equal(h.t, "3 3", h.save(3)())
	})
}

func TestPlayEndsAnInquiryAndGoesOnFromTheTickOnScreen(t *testing.T) {
	hold(t, func(h held) {
		h.order("why", "play")
		for range 4 {
			h.finishTick(nil)
			assert.GreaterOrEqual(h.t, h.State(h.t.Context(), 0).Tick, uint64(3))
		}
		h.order("pause")
		assert.EqualValues(h.t, 5, h.settle().Tick)
		assert.Nil(h.t, h.Story())
	})
}
