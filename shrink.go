package shoal

import (
	"fmt"
	"maps"

	"github.com/shoal-ecs/shoal/internal/store"
)

// Shrink releases the memory that columns and buffers hold but do not use, including the buffers of
// the world's schedules. It changes no later result. So that a dead handle stays dead, the world
// keeps 8 bytes for each slot ever used. A relation keeps 32 bytes for each slot up to the last
// that it links.
//
// Shrink works between ticks, including in an observer that is called between ticks. During a tick
// it returns [ErrRunning], even in an exclusive system or an observer. On a locked world it returns
// [ErrLocked].
func (w *World) Shrink() error {
	err := w.betweenTicks(func() error {
		w.store.Shrink()
		for _, sh := range w.store.Shards() {
			sh.Dead, sh.Lost = nil, nil
		}
		w.deferred.journal.trim()
		w.names = names{refit(w.names.of), refit(w.names.holder)}
		for _, p := range w.parts.all {
			p.definition.Trim(&p.state)
			p.arena.Release()
		}
		for _, s := range w.schedules.all.Live() {
			s.trim()
		}
		for _, q := range w.queries.Live() {
			q.trim()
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

func (s *Schedule) trim() {
	s.journal.trim()
	for _, t := range s.tasks {
		t.span, t.pads = span{}, nil
	}
	for _, p := range s.phases {
		for _, sys := range p.systems {
			// The pieces point at the old columns.
			sys.epoch, sys.shares, sys.selection.Selection, sys.ranks.spawned = 0, nil, store.Selection{}, nil
			if sys.turns = nil; sys.levels != nil {
				sys.levels.levelOrder = levelOrder{}
			}
			for _, list := range sys.queries {
				list.trim()
			}
			for _, trim := range sys.onShrink {
				trim()
			}
		}
	}
}

func (j *journal) trim() {
	j.queue.Trim()
	j.followUps, j.stretches = nil, nil
	for _, r := range j.recorders {
		r.followUps, r.copies = nil, nil
		r.turnover = turnover{} // it points into the buffer and the arena
	}
}
