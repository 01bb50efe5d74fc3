package viewer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/inspect"
)

// call has the driver call f between two ticks, once the world is at the tick that is shown.
func call[T any](ctx context.Context, s *Session, f func(*driver) (T, error)) (result T, err error) {
	served := make(chan bool, 1)
	work := func(d *driver) {
		// An order that came before the call goes first, though the driver may not have read it yet.
		settled := !s.isBusy()
		if settled {
			err = guard(func() (err error) { result, err = f(d); return err })
		}
		served <- settled
	}
	for {
		select {
		case s.calls <- work:
			if <-served {
				return result, err
			}
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}

func (s *Session) isBusy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.Busy != ""
}

// Entity describes the entity with this handle or, failing that, this name.
func (s *Session) Entity(ctx context.Context, wanted string) (inspect.Entity, error) {
	return call(ctx, s, func(d *driver) (inspect.Entity, error) {
		e, err := inspect.ParseHandle(wanted)
		if err != nil || !strings.Contains(wanted, ":") { // a bare number may be a name too
			for _, name := range []string{wanted, strings.TrimSpace(wanted)} {
				if named, ok := d.World.Named(name); ok {
					return inspect.Describe(d.World, named), nil
				}
			}
		}
		if err != nil {
			return inspect.Entity{}, fmt.Errorf("no entity has the name %q at this tick; give a name, or a handle such as E-0000002a:00001", wanted)
		}
		return inspect.Describe(d.World, e), nil
	})
}

// Table is [inspect.List].
func (s *Session) Table(ctx context.Context, component string, page int) (inspect.Table, error) {
	return call(ctx, s, func(d *driver) (inspect.Table, error) { return inspect.List(d.World, d.everything, component, page) })
}

// Resources is [inspect.Resources].
func (s *Session) Resources(ctx context.Context) ([]inspect.Value, error) {
	return call(ctx, s, func(d *driver) ([]inspect.Value, error) { return inspect.Resources(d.World), nil })
}

// A Profile is a schedule's plan, and the time in each of its steps. It is immutable.
type Profile struct {
	Plan    string
	Timings []shoal.Timing
}

// Profile returns that of the ticks so far.
func (s *Session) Profile(ctx context.Context) (Profile, error) {
	return call(ctx, s, func(d *driver) (Profile, error) { return Profile{d.Schedule.Plan(), d.Schedule.Timings()}, nil })
}

// Save returns the file for a tick, at which the run must stand. It is
// made in memory, so that a slow download does not hold the run up.
func (s *Session) Save(ctx context.Context, tick uint64) ([]byte, error) {
	return call(ctx, s, func(d *driver) ([]byte, error) {
		switch {
		case d.tick() != tick:
			return nil, fmt.Errorf("the run has moved from tick %d to tick %d; pause it, and try again", tick, d.tick())
		case d.broken:
			return nil, errors.New("the world holds part of the failed tick, and cannot be rewound; restart it, and save earlier")
		}
		var file bytes.Buffer
		err := d.Save(&file, d.Stopped && d.atEnd())
		return file.Bytes(), err
	})
}

// Restart replaces the run with a new one, which is paused. On an error the old one stays.
func (s *Session) Restart(ctx context.Context, setup Setup) (State, error) {
	if s.Source.Start == nil {
		return State{}, errors.New("this program has one world, and cannot make another; start the program again")
	}
	if _, err := s.Control(Control{Action: "pause"}); err != nil {
		return State{}, err
	}
	return call(ctx, s, func(d *driver) (state State, _ error) {
		s.update(func(state *State) { state.Busy = Starting })
		err := guard(func() error {
			subject, err := s.Source.Start(setup)
			if err == nil {
				d.begin(subject)
			}
			return err
		})
		return s.update(func(state *State) { state.Busy = ""; s.showActivity(state) }), err
	})
}
