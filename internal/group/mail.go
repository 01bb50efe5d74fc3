package group

import (
	"math/bits"

	"github.com/shoal-ecs/shoal/commands"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/scheduler"
	"github.com/shoal-ecs/shoal/shard"
)

// Letter is a value with its addressee, which is zero for a letter to all.
type Letter[T any] struct {
	To    entity.ID
	Value T
}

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
	n := boxOf(e)
	if n >= len(m.Boxes) {
		return nil
	}
	box := &m.Boxes[n]
	key := keyOf(e, len(box.Starts)-1)
	return box.Range(key, key+1)
}

func boxOf(e entity.ID) int { return 1 + int(e.Index()/shard.Size) }

func keyOf(e entity.ID, keys int) int { return int(e.Index()%shard.Size) * max(keys, 0) / shard.Size }

// Post collects letters from parallel tasks, in the stages of a [Sorter].
type Post[T any] struct {
	queue commands.Queue[Letter[T]]
	boxes []int
}

// Begin empties the post.
func (p *Post[T]) Begin(workers int) {
	p.queue.Reset()
	p.queue.Buffer(workers - 1)
}

// Send adds a letter to an entity.
func (p *Post[T]) Send(w *scheduler.Worker, to entity.ID, v T) {
	p.queue.Buffer(w.Index()).Push(boxOf(to), w.Order(), Letter[T]{to, v})
}

// SendAll adds a letter to all.
func (p *Post[T]) SendAll(w *scheduler.Worker, v T) {
	p.queue.Buffer(w.Index()).Push(0, w.Order(), Letter[T]{Value: v})
}

// SealFor ends the sending and empties m. It returns the number of boxes for
// [Post.Fill], and of letters.
func (p *Post[T]) SealFor(m *Mail[T]) (boxes, letters int) {
	p.boxes, letters = p.queue.Lists()
	n := 0
	if letters > 0 {
		n = p.boxes[len(p.boxes)-1] + 1
	}
	all := m.Boxes[:cap(m.Boxes)]
	m.Boxes = append(all, make([]Index[Letter[T]], max(n-len(all), 0))...)[:n]
	for i := range m.Boxes {
		box := &m.Boxes[i]
		if box.Starts == nil {
			// A digest tells nil from empty, and must not show whether a box is reused.
			*box = Index[Letter[T]]{[]uint32{}, []Letter[T]{}}
		}
		box.Starts, box.Items = box.Starts[:0], box.Items[:0]
	}
	return len(p.boxes), letters
}

// Fill sorts the letters of one box into m, by counting.
func (p *Post[T]) Fill(w *scheduler.Worker, task int, m *Mail[T]) {
	number := p.boxes[task]
	box, n := &m.Boxes[number], p.queue.Len(number)
	keys := min(1<<bits.Len(uint(n)), shard.Size)
	box.Starts, box.Items = Resize(box.Starts, keys+1), Resize(box.Items, n)
	clear(box.Starts)
	ends, buffer := box.Starts[1:], p.queue.Buffer(w.Index())
	for _, run := range buffer.Merge(number) {
		for i := range run {
			ends[keyOf(run[i].To, keys)]++
		}
	}
	countsToStarts(ends, 0)
	for _, run := range buffer.Merge(number) {
		for i := range run {
			end := &ends[keyOf(run[i].To, keys)]
			box.Items[*end] = run[i]
			*end++
		}
	}
}
