package viewer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/shoal-ecs/shoal"
)

const (
	defaultSpeed = 20
	// MaxSpeed is the highest limit on the ticks in a second.
	MaxSpeed = 10_000
)

// Activity says what keeps a session from showing the tick that was asked for.
type Activity string

// A session that is none of these has no Activity.
const (
	Seeking  Activity = "seeking"
	Asking   Activity = "asking"
	Starting Activity = "starting"
)

// State is what every tab shows. It is a plain value, and what it points at is immutable.
type State struct {
	// Version grows with each change in a Session, and Run differs for each start of the model.
	Session string `json:"session"`
	Version uint64 `json:"version"`
	Run     string `json:"run"`

	Playing bool     `json:"playing"`
	Speed   float64  `json:"speed"` // ticks in a second, or 0 for no limit
	Busy    Activity `json:"busy"`
	// Goal is the tick that is sought, or else Tick. Replaying is where a replay has got to.
	Goal      uint64 `json:"goal"`
	Replaying uint64 `json:"replaying"`

	Tick     uint64 `json:"tick"`
	First    uint64 `json:"first"`
	Frontier uint64 `json:"frontier"`
	Entities int    `json:"entities"`
	// Stopped says that a system ended the run at the frontier, and Failure is the error of the tick after it.
	Stopped bool     `json:"stopped"`
	Failure string   `json:"failure"`
	Notices []string `json:"notices"`

	Clones int   `json:"clones"`
	Bytes  int64 `json:"bytes"`
	Budget int64 `json:"budget"`

	Draws  bool    `json:"draws"`
	Sample *Sample `json:"sample"`
	// Frames and Stories count those made so far.
	Frames  uint64 `json:"frames"`
	Stories uint64 `json:"stories"`
	Setup   *Setup `json:"setup"`
	Command string `json:"command"`
}

// orders are what the user wants of the driver. They are a plain value.
type orders struct {
	seeking bool         // go to State.Goal before anything else
	ask     shoal.Entity // whose story is wanted, if anyone's
	asks    int          // counts the changes of that
}

// A Session is a run that any number of tabs watch and steer. One goroutine, the driver, has the
// world. The others leave it orders and read what it has published, so none can hold it up.
// A Session is safe for concurrent use.
type Session struct {
	Source Source
	budget int64
	wake   chan struct{}
	calls  chan func(*driver)

	mu      sync.Mutex // guards the rest
	state   State
	orders  orders
	changed chan struct{} // is closed at the next change; nil if nobody waits
	frame   *Frame
	painted time.Duration // what the frame took to paint; 0 until a tab has asked for it
	samples []*Sample
	story   *Story
}

// Start returns a paused session, which spends at most budget bytes on clones.
// Its driver runs until ctx ends, and wait returns when the driver has let go of the world.
func Start(ctx context.Context, source Source, first *Subject, budget int64) (_ *Session, wait func()) {
	s := &Session{Source: source, budget: budget, wake: make(chan struct{}, 1), calls: make(chan func(*driver))}
	s.state.Session, s.state.Speed = rand.Text(), defaultSpeed
	d := &driver{session: s}
	d.begin(first)
	var driving sync.WaitGroup
	driving.Go(func() { d.drive(ctx) })
	return s, driving.Wait
}

// update changes the state, and tells those who wait for that.
func (s *Session) update(change func(*State)) State {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
	if s.state.Version++; s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
	return s.state
}

// State returns the state once its version is another than seen, or when ctx ends.
func (s *Session) State(ctx context.Context, seen uint64) State {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state.Version == seen {
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		s.mu.Lock()
	}
	return s.state
}

// A Control is an order from a tab. It is a plain value.
type Control struct {
	// Action is play, pause, step, back, seek, speed or why. The last three use the field of their kind.
	Action string       `json:"action"`
	Tick   uint64       `json:"tick"`
	Speed  float64      `json:"speed"`
	Handle shoal.Entity `json:"handle"`
}

var errNoPast = errors.New("this run keeps no past; the notice on the page says why")

// Control takes an order, and returns without waiting for the driver.
func (s *Session) Control(c Control) (_ State, err error) {
	state := s.update(func(state *State) { err = s.obey(state, c) })
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return state, err
}

// obey needs s.mu.
func (s *Session) obey(state *State, c Control) error {
	switch c.Action {
	case "speed":
		if c.Speed != 0 && !(c.Speed >= 0.1 && c.Speed <= MaxSpeed) {
			return fmt.Errorf("the speed is %v; give 0.1 to %d ticks a second, or 0 for no limit", c.Speed, MaxSpeed)
		}
		state.Speed = c.Speed
		return nil
	case "play":
		state.Playing = true
	case "pause":
		if state.Playing = false; state.Goal > state.Frontier { // steps that have piled up
			state.Goal, s.orders.seeking = state.Tick, false
		}
	case "step":
		s.seek(state, state.Goal+1)
	case "back", "seek", "why":
		return s.revisit(state, c)
	default:
		return fmt.Errorf("unknown action %q; choose from: play, pause, step, back, seek, speed, why", c.Action)
	}
	s.setAsk(state, shoal.Entity{})
	return nil
}

func (s *Session) revisit(state *State, c Control) error {
	goal := state.Goal
	switch {
	case c.Action == "back":
		goal = max(goal, state.First+1) - 1
	case c.Action == "seek" && (c.Tick < state.First || c.Tick > state.Frontier):
		return fmt.Errorf("the run has not been at tick %d; give %d to %d", c.Tick, state.First, state.Frontier)
	case c.Action == "seek":
		goal = c.Tick
	case c.Handle == shoal.Entity{}:
		return errors.New("no entity is chosen; give its handle")
	}
	if state.Clones == 0 && (goal < state.Tick || c.Action == "why") {
		return errNoPast
	}
	if s.seek(state, goal); c.Action != "why" {
		c.Handle = shoal.Entity{}
	}
	s.setAsk(state, c.Handle)
	return nil
}

func (s *Session) seek(state *State, goal uint64) {
	state.Playing, state.Goal, s.orders.seeking = false, goal, true
}

func (s *Session) setAsk(state *State, e shoal.Entity) {
	s.orders.ask, s.orders.asks = e, s.orders.asks+1
	s.showActivity(state)
}

// showActivity needs s.mu.
func (s *Session) showActivity(state *State) {
	switch {
	case state.Busy == Starting:
	case s.orders.ask != shoal.Entity{}:
		state.Busy = Asking
	case s.orders.seeking:
		state.Busy = Seeking
	default:
		state.Busy, state.Goal = "", state.Tick
	}
}

// Frame returns the latest picture, which is nil if there is none, and its number.
func (s *Session) Frame() (*Frame, uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.frame == nil || s.frame.Scene == nil {
		s.painted = 1 // a later Draw may succeed
		return nil, s.state.Frames
	}
	return s.frame, s.state.Frames
}

// Painted says that a tab has been given a frame, at this cost. While
// the run plays, a frame is drawn only once the one before has been used.
func (s *Session) Painted(f *Frame, took time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f == s.frame {
		s.painted = max(s.painted, took, 1)
	}
}

// Series returns the metrics so far.
func (s *Session) Series() []*Sample {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.samples
}

// Story returns the latest story, or nil.
func (s *Session) Story() *Story {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.story
}
