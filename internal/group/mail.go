package group

import (
	"math/bits"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/scheduler"
	"github.com/shoal-ecs/shoal/shard"
)

// Mail is letters sorted by addressee. It is plain data, safe for concurrent reading.
type Mail[T any] struct {
	// Boxes has the letters to all, and then those for each shard. A box is
	// indexed only as finely as its number of letters deserves, so that a few
	// letters in a large world cost little.
	Boxes []Index[Letter[T]]
}

// ToAll returns the letters to all.
func (m *Mail[T]) ToAll() []Letter[T] {
	if len(m.Boxes) == 0 {
		return nil
	}
	return m.Boxes[0].Items
}

// Near returns the letters to e, in the fixed order, among some to others.
func (m *Mail[T]) Near(e entity.ID) []Letter[T] {
	return inline.Call(func() []Letter[T] {
		n := boxOf[T](e)
		if n >= len(m.Boxes) {
			return nil
		}
		box := &m.Boxes[n]
		key := int(uint(e.Index()%shard.Size) * uint(max(len(box.Starts)-1, 0)) / shard.Size)
		return box.Range(key, key+1)
	})
}

// SealFor ends the sending and empties m. It returns the number of tasks for
// [Post.Fill], and of letters.
func (p *Post[T]) SealFor(m *Mail[T]) (tasks, letters int) {
	boxes, tasks, letters := p.seal()
	m.Boxes = reuse(m.Boxes, boxes)
	for i := range m.Boxes {
		box := &m.Boxes[i]
		box.Starts, box.Items = emptied(box.Starts), emptied(box.Items)
	}
	return tasks, letters
}

// Fill sorts the letters of one box into m.
func (p *Post[T]) Fill(w *scheduler.Worker, task int, m *Mail[T]) {
	number, q, bucket := p.box(task)
	box, n := &m.Boxes[number], q.count(bucket)
	keyBits := min(uint(bits.Len(uint(n))), shardBits)
	box.Starts, box.Items = Resize(box.Starts, 1<<keyBits+1), Resize(box.Items, n)
	box.Starts[0] = 0
	q.sort(w, bucket, shardBits-keyBits, box.Starts[1:], box.Items, 0)
}
