package group

import (
	"math/bits"
	"slices"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/shard"
)

// Mail is letters sorted by addressee. It is plain data, safe for concurrent reading.
type Mail[T any] struct {
	// Boxes has the letters to all, and then those for each shard. A box is
	// indexed only as finely as its number of letters deserves, so that a few
	// letters in a large world cost little.
	Boxes []Index[Letter[T]] `restore:"in place"`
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

// SealFor follows [Post.End], and empties m. It returns the number of tasks for
// [Post.Fill], and of letters.
func (p *Post[T]) SealFor(m *Mail[T]) (tasks, letters int) {
	boxes, tasks, letters := p.seal()
	m.Boxes = buffer.Extend(m.Boxes, boxes)
	for i := range m.Boxes {
		box := &m.Boxes[i]
		box.Starts, box.Items = emptied(box.Starts), emptied(box.Items)
	}
	return tasks, letters
}

// Fill sorts the letters of one box into m.
func (p *Post[T]) Fill(worker, task int, m *Mail[T]) {
	number, q, bucket := p.box(task)
	box, n := &m.Boxes[number], q.count(bucket)
	keyBits := min(uint(bits.Len(uint(n))), shardBits)
	box.Starts, box.Items = buffer.Resize(box.Starts, 1<<keyBits+1), buffer.Resize(box.Items, n)
	box.Starts[0] = 0
	q.countKeys(worker, bucket, shardBits-keyBits, box.Starts[1:])
	countsToStarts(box.Starts[1:], 0)
	q.place(worker, bucket, shardBits-keyBits, box.Starts[1:], box.Items)
}

// Follow empties m. It has had boxes if last has.
func (m *Mail[T]) Follow(last *Mail[T]) { m.Boxes = emptiedLike(m.Boxes, last.Boxes) }

// Shards returns the number of shards that it may have letters to.
func (m *Mail[T]) Shards() int { return max(len(m.Boxes)-1, 0) }

// Undeliverable counts the letters to one shard whose addressees are not alive.
func (m *Mail[T]) Undeliverable(number int, slots []*shard.Shard) int {
	return undeliverable(m.Boxes[1+number].Items, number, slots, false)
}

// Trim gives back the memory that m does not use.
func (m *Mail[T]) Trim() {
	m.Boxes = slices.Clone(m.Boxes)
	for i := range m.Boxes {
		m.Boxes[i].Trim()
	}
}
