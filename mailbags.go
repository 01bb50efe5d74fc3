package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/group"
	"github.com/shoal-ecs/shoal/scheduler"
)

// mailbags has what each system last sent, as an M, the oldest first. It is
// part of a holding's state, and guarded as that is.
type mailbags[M any] []mailbag[M]

type mailbag[M any] struct {
	Sender string
	Tick   uint64
	Mail   M
}

// stale reports whether the bag's sender belongs to a schedule that no longer runs.
func (b *mailbag[M]) stale(w *World) bool { return b.Tick+1 < w.Tick() }

// renew makes the sender's bag the newest, and returns its mail.
func (bags *mailbags[M]) renew(sender string, tick uint64) *M {
	var bag mailbag[M]
	if i := slices.IndexFunc(*bags, func(b mailbag[M]) bool { return b.Sender == sender }); i >= 0 {
		bag = (*bags)[i]
		*bags = slices.Delete(*bags, i, i+1)
	}
	bag.Sender, bag.Tick = sender, tick
	*bags = append(*bags, bag)
	return &(*bags)[len(*bags)-1].Mail
}

// sender declares that sys sends to the bags of h. When it ends, even if it did
// not run, seal empties its bag and returns the tasks in which fill refills it.
func sender[T, M any](sys *System, h *holding, bags *mailbags[M],
	seal func(*group.Post[T], *M) (tasks, size int), fill func(*group.Post[T], *scheduler.Worker, int, *M),
) MessagesWriter[T] {
	return MessagesWriter[T]{sys, writerOf(sys, h, func(post *group.Post[T]) {
		var mail *M
		sys.starts = append(sys.starts, func() { post.Begin(sys.schedule.workers) })
		sys.after = append(sys.after, step(h, func() (tasks, size int) {
			if !sys.ran {
				post.Begin(sys.schedule.workers)
			}
			mail = bags.renew(sys.name, sys.world.Tick())
			return seal(post, mail)
		}, func(w *scheduler.Worker, task int) { fill(post, w, task, mail) }))
	})}
}
