package shoal

import (
	"fmt"
	"slices"
	"weak"
)

// Shrink gives back the memory that columns and buffers hold but do not use,
// those of the world's schedules too. It changes no later result, and revives
// no handle; for that, 8 bytes stay for each slot ever used.
//
// It returns an error on a locked world, and during a tick.
func (w *World) Shrink() error {
	err := w.betweenTicks(func() error {
		w.store.Shrink()
		w.pending.trim()
		for _, p := range w.schedules {
			if s := p.Value(); s != nil {
				s.trim()
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("shoal: Shrink: %w", err)
	}
	return nil
}

// addSchedule lets Shrink find s, for as long as anyone else can.
func (w *World) addSchedule(s *Schedule) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.schedules = slices.DeleteFunc(w.schedules, func(p weak.Pointer[Schedule]) bool { return p.Value() == nil })
	w.schedules = append(w.schedules, weak.Make(s))
}

func (s *Schedule) trim() {
	s.journal.trim()
	for _, t := range s.tasks {
		t.span = span{}
	}
	for _, p := range s.phases {
		for _, sys := range p.systems {
			// The chunks point at the old columns.
			sys.epoch, sys.chunks, sys.bases, sys.lane.spawned = 0, nil, nil, nil
			for _, trim := range sys.trims {
				trim()
			}
		}
	}
}

func (j *journal) trim() {
	j.queue.Trim()
	j.notes = nil
	for _, r := range j.recorders {
		r.notes, r.replicas = nil, nil
	}
}
