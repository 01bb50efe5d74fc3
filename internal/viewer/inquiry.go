package viewer

import (
	"context"
	"slices"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/inspect"
	"github.com/shoal-ecs/shoal/internal/inventory"
)

// maxEvents is the most that a story holds. A longer one keeps its first event and its latest.
const maxEvents = 5000

// A Story is what happened to an entity up to a tick. It is immutable once published.
type Story struct {
	Handle  shoal.Entity    `json:"handle"`
	Until   uint64          `json:"until"`
	Events  []inspect.Event `json:"events"`
	Omitted int             `json:"omitted"`
}

// An inquiry replays a run to find a story. It belongs to the session's driver.
type inquiry struct {
	story Story
	stop  func()
}

// inquire starts from the last clone that is older than the entity.
func (r *run) inquire(e shoal.Entity) *inquiry {
	r.restore(r.timeline.last(func(w *shoal.World) bool { return inventory.Sight(w, e).Life == inventory.Unborn }))
	q := &inquiry{story: Story{Handle: e, Events: []inspect.Event{}}}
	q.stop = inspect.Follow(r.World, r.Schedule, e, func(event inspect.Event) {
		if q.story.Events = append(q.story.Events, event); len(q.story.Events) == 2*maxEvents {
			q.shorten()
		}
	})
	return q
}

func (q *inquiry) shorten() {
	if extra := len(q.story.Events) - maxEvents; extra > 0 {
		q.story.Events, q.story.Omitted = slices.Delete(q.story.Events, 1, 1+extra), q.story.Omitted+extra
	}
}

// step replays a tick, and reports whether there was one to replay.
func (q *inquiry) step(ctx context.Context, r *run) bool {
	if r.tick() >= r.frontier || inventory.Sight(r.World, q.story.Handle).Life == inventory.Dead {
		return false
	}
	r.advance(ctx)
	return true
}

func (q *inquiry) finish(r *run) *Story {
	q.stop()
	q.shorten()
	q.story.Until = r.tick()
	return &q.story
}
