package runner

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/shoal-ecs/shoal/internal/atomicfile"
)

// A saver writes the checkpoints of -save. It belongs to one goroutine.
type saver struct {
	to    *destination
	every int    // the ticks between checkpoints, or 0 for just the last
	holds string // describes what is in the file, if there is one
}

// newSaver checks that the file can be replaced atomically. It returns nil if there is none.
func newSaver(to *destination, every int) (*saver, error) {
	if to == nil {
		return nil, nil
	}
	if to.IsStream() {
		return nil, to.failure(errors.New("it is a device or a pipe, or open as the output, and cannot be replaced; name a file of its own"))
	}
	if err := to.Prepare(); err != nil {
		return nil, to.failure(err)
	}
	s := &saver{to: to, every: every}
	if to.Existed() {
		s.holds = "what it held before this run"
	}
	return s, nil
}

// untilNext returns the ticks to the next periodic checkpoint. Those are at
// multiples of the interval, so that a resumed run keeps the rhythm.
func (s *saver) untilNext(tick uint64) int { return s.every - int(tick%uint64(s.every)) }

func (s *saver) save(sim *simulation) error {
	replaced, err := false, sim.checkLoadable()
	if err == nil {
		replaced, err = s.to.Replace(sim.writeCheckpoint)
	} else {
		err = fmt.Errorf("%w; %s", err, s.setAside(sim))
	}
	if !replaced {
		err = fmt.Errorf("tick %d was not saved: %w", sim.world.Tick(), atomicfile.Cause(err))
		if s.holds != "" {
			err = fmt.Errorf("%w; the file still holds %s", err, s.holds)
		}
		return s.to.failure(err)
	}
	s.holds = fmt.Sprintf("tick %d", sim.world.Tick())
	return s.to.failure(err)
}

func (s *simulation) writeCheckpoint(w io.Writer) error {
	head, err := header{
		seed: s.seed, tick: s.world.Tick(), stopped: s.stopped, model: s.name, size: s.size, params: s.params,
	}.encode()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	_, _ = out.Write(head) // later calls repeat any error
	if err := s.world.Save(out); err != nil {
		return err
	}
	return out.Flush()
}
