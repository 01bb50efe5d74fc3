package runner

import (
	"errors"
	"fmt"
	"io"
	"reflect"
)

// A loadError is a fault of a checkpoint's snapshot, and not of the model's set-up. It is immutable.
type loadError struct{ error }

func (e loadError) Unwrap() error { return e.error }

// resume is start with the snapshot that follows h in place of Populate, whose
// inputs may be gone. The run goes on with o's seed.
func (m *model) resume(h header, snapshot io.Reader, values reflect.Value, o options) (_ *simulation, err error) {
	defer m.catchLimit(&err)
	if err := checkRoom(m.name+" at this size", float64(m.need(values).defined), "-set a smaller size"); err != nil {
		return nil, err
	}
	sim, err := m.prepare(values, o)
	if err != nil {
		return nil, err
	}
	if err := sim.load(h, snapshot); err != nil {
		return nil, loadError{err}
	}
	if o.seed != h.seed { // otherwise the world keeps its own, which the model may have changed
		if err := sim.world.Reseed(o.seed); err != nil {
			return nil, err
		}
	}
	if err := sim.completeWorld(o.check || o.save != ""); err != nil {
		return nil, fmt.Errorf("completing the loaded world of %s: %w", m.name, err)
	}
	return sim, nil
}

func (s *simulation) load(h header, snapshot io.Reader) error {
	if err := s.world.Load(snapshot); err != nil {
		return err
	}
	if _, err := io.ReadFull(snapshot, make([]byte, 1)); err == nil {
		return errors.New("there are bytes after the checkpoint's end; use a file as -save wrote it")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	if s.world.Tick() != h.tick {
		return errors.New("the header and the snapshot are from different checkpoints; use a file as -save wrote it")
	}
	s.size, s.first, s.stopped = h.size, h.tick, h.stopped
	return nil
}

// completeWorld calls Complete. The next -load will call it on a world that is
// complete already, so twice has it show now that this changes nothing.
func (s *simulation) completeWorld(twice bool) error {
	if s.complete == nil {
		return nil
	}
	if err := s.complete(); err != nil || !twice {
		return err
	}
	before, err := s.world.Digest()
	if err != nil {
		return err
	}
	if err := s.complete(); err != nil {
		return err
	}
	after, err := s.world.Digest()
	if err == nil && after != before {
		err = errors.New("a second call of Complete changed it again, so a resumed run would differ from an unbroken one; add only what is missing")
	}
	return err
}
