package network

import (
	"math"
	"slices"

	"github.com/shoal-ecs/shoal"
)

// Write declares that the system links and unlinks. Its changes apply at the next barrier, after
// the commands and observers, in the fixed order: by system, then chunk, then call. So the system
// makes no other system wait, and may also read the graph.
func (g Graph[V]) Write(sys *shoal.System) Writer[V] {
	u := g.part.Use(sys)
	return Writer[V]{u, shoal.BufferOf(u, func(b *batch[V]) {
		u.OnStart(func() {
			if b.desks == nil {
				b.desks = make([]desk[V], u.Workers())
			}
		})
		u.AtBarrier(b.steps(g)...)
		u.OnEnd(func(failed bool) {
			for i := 0; failed && i < buckets; i++ {
				b.empty(i)
			}
		})
	})}
}

// Writer changes a graph. It is an immutable value, for use only in the tasks of the system that
// obtained it.
type Writer[V any] struct {
	use   *shoal.Use
	batch *batch[V]
}

// Link makes an edge at the next barrier, or replaces its value. An end may be a pending spawn. It
// does nothing unless both ends are alive then.
func (w Writer[V]) Link(t *shoal.Task, from, to shoal.Entity, v V) {
	w.record(t, change[V]{value: v, self: from, other: to})
}

// Unlink removes an edge at the next barrier, if it is there then.
func (w Writer[V]) Unlink(t *shoal.Task, from, to shoal.Entity) {
	w.record(t, change[V]{self: from, other: to, unlink: true})
}

func (w Writer[V]) record(t *shoal.Task, c change[V]) {
	worker := w.use.Worker(t)
	d := &w.batch.desks[worker.Index()]
	c.order = worker.Order()
	d.add(c)
	c.self, c.other, c.incoming = c.other, c.self, true
	d.add(c)
}

// A change is to one half of an edge, in the list of self.
type change[V any] struct {
	value            V
	self, other      shoal.Entity
	order            uint64
	incoming, unlink bool
}

// Changes go into buckets by their block, so that each block has one writer. The number shows in no result.
const buckets = 64

// A batch is a system's changes in one tick. During the body each desk belongs to one
// worker, and at the barrier each bucket to one task.
type batch[V any] struct {
	desks   []desk[V]
	highest [buckets]uint32 // the highest index that gets a neighbour
}

type desk[V any] struct {
	buckets [buckets][]change[V] // each by rising order
	applied [buckets]int
}

func (d *desk[V]) add(c change[V]) {
	bucket := &d.buckets[c.self.Index()/blockSize%buckets]
	*bucket = append(*bucket, c)
}

// steps drop the links that have a dead end, and then apply the rest. Only one
// goroutine can add blocks, and a forged handle must not make it add any.
func (b *batch[V]) steps(g Graph[V]) []shoal.Step {
	s, changes := g.state, 0
	return []shoal.Step{{
		Start: func() (tasks, size int) {
			changes = b.len()
			return min(changes, 1) * buckets, changes
		},
		Run: func(_, bucket int) error {
			b.sift(bucket, g.world)
			return nil
		},
	}, {
		Start: func() (tasks, size int) {
			if changes > 0 {
				highest := slices.Max(b.highest[:])
				s.Out.reach(highest)
				s.incoming().reach(highest)
			}
			return min(changes, 1) * buckets, changes
		},
		Run: func(_, bucket int) error {
			b.apply(bucket, s)
			return nil
		},
	}, {
		Start: func() (tasks, size int) {
			s.dropEmptyBlocks()
			return 0, 0
		},
	}}
}

func (b *batch[V]) len() (n int) {
	for i := range b.desks {
		for _, changes := range &b.desks[i].buckets {
			n += len(changes)
		}
	}
	return n
}

func (b *batch[V]) sift(bucket int, w *shoal.World) {
	var highest uint32
	for i := range b.desks {
		changes := &b.desks[i].buckets[bucket]
		*changes = slices.DeleteFunc(*changes, func(c change[V]) bool {
			if c.unlink {
				return false
			}
			alive := w.Alive(c.self) && w.Alive(c.other)
			if alive {
				highest = max(highest, c.self.Index())
			}
			return !alive
		})
	}
	b.highest[bucket] = highest
}

// apply merges the workers' changes to a bucket into the fixed order.
func (b *batch[V]) apply(bucket int, s *state[V]) {
	for run := b.nextRun(bucket); len(run) > 0; run = b.nextRun(bucket) {
		for i := range run {
			c, side := &run[i], &s.Out
			if c.incoming {
				side = s.incoming()
			}
			if c.unlink {
				side.remove(c.self, c.other)
			} else {
				side.put(c.self, c.other, c.value)
			}
		}
	}
	b.empty(bucket)
}

// nextRun takes a bucket's changes of the lowest order that is left.
func (b *batch[V]) nextRun(bucket int) []change[V] {
	var first *desk[V]
	lowest := uint64(math.MaxUint64)
	for i := range b.desks {
		if d := &b.desks[i]; d.applied[bucket] < len(d.buckets[bucket]) {
			if order := d.buckets[bucket][d.applied[bucket]].order; order < lowest {
				first, lowest = d, order
			}
		}
	}
	if first == nil {
		return nil
	}
	rest, n := first.buckets[bucket][first.applied[bucket]:], 1
	for n < len(rest) && rest[n].order == lowest {
		n++
	}
	first.applied[bucket] += n
	return rest[:n]
}

func (b *batch[V]) empty(bucket int) {
	for i := range b.desks {
		d := &b.desks[i]
		clear(d.buckets[bucket]) // the values may hold pointers
		d.buckets[bucket], d.applied[bucket] = d.buckets[bucket][:0], 0
	}
}
