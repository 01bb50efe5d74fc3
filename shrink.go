package shoal

import (
	"fmt"
	"maps"
	"slices"
	"weak"

	"github.com/shoal-ecs/shoal/internal/group"
)

// Shrink gives back the memory that columns and buffers hold but do not use,
// those of the world's schedules too. It changes no later result, and revives
// no handle; for that, 8 bytes stay for each slot ever used. A relation keeps 32
// for each slot up to the last that it links.
//
// Shrink works between ticks, also in an observer that is called then. In a tick,
// even in an exclusive system or an observer, it returns [ErrRunning], and on a
// locked world [ErrLocked].
func (w *World) Shrink() error {
	err := w.betweenTicks(func() error {
		w.store.Shrink()
		w.pending.trim()
		w.names = names{refit(w.names.of), refit(w.names.holder)}
		for _, h := range w.holdings.all {
			if state, ok := h.state.Interface().(interface{ trim() }); ok {
				state.trim()
			}
		}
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

// refit returns a map with no room to spare; Go's never give any back.
func refit[K comparable, V any](m map[K]V) map[K]V {
	fitted := make(map[K]V, len(m))
	maps.Copy(fitted, m)
	return fitted
}

func refitIndex[V any](x *group.Index[V]) {
	x.Starts, x.Items = slices.Clone(x.Starts), slices.Clone(x.Items)
}

func (s *occupantsState) trim() { refitIndex(&s.Index) }

func (s *messagesState[T]) trim() {
	for i := range s.Bags {
		mail := &s.Bags[i].Mail
		mail.Boxes = slices.Clone(mail.Boxes)
		for box := range mail.Boxes {
			refitIndex(&mail.Boxes[box])
		}
	}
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
		t.span, t.pads = span{}, nil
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
	j.notes, j.stretches = nil, nil
	for _, r := range j.recorders {
		r.notes, r.replicas = nil, nil
		r.turnover = turnover{} // it points into the buffer and the arena
	}
}
