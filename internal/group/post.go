package group

import (
	"math"
	"math/bits"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/scheduler"
	"github.com/shoal-ecs/shoal/shard"
)

var shardBits = uint(bits.TrailingZeros(shard.Size))

// Letter is a value with its addressee, which is zero for a letter to all.
type Letter[T any] struct {
	To    entity.ID
	Value T
}

// boxOf returns the number of e's box. The letters to all have box 0, and each shard has one.
// It is generic because only then does the compiler inline it in a model's package.
func boxOf[_ any](e entity.ID) int { return 1 + int(e.Index()/shard.Size) }

// Post collects letters from parallel tasks, in the stages of a [Sorter].
type Post[T any] struct {
	toOne, toAll queue[Letter[T]]
	shards       []uint32 // that have letters
}

// Begin empties the post.
func (p *Post[T]) Begin(workers int) {
	p.toOne.begin(workers, math.MaxUint32, shardBits)
	p.toAll.begin(workers, 0, shardBits)
}

// Send adds a letter to an entity.
func (p *Post[T]) Send(w *scheduler.Worker, to entity.ID, v T) {
	inline.Call(func() (_ struct{}) {
		p.toOne.Put(w, int(to.Index()), Letter[T]{to, v})
		return
	})
}

// SendAll adds a letter to all.
func (p *Post[T]) SendAll(w *scheduler.Worker, v T) { p.toAll.Put(w, 0, Letter[T]{Value: v}) }

// seal ends the sending. It returns the number of boxes up to the last that has
// letters, the number of those that have any, and the number of letters.
func (p *Post[T]) seal() (boxes, tasks, letters int) {
	p.toOne.seal()
	p.toAll.seal()
	if letters = p.toAll.count(0); letters > 0 {
		boxes, tasks = 1, 1
	}
	p.shards = p.toOne.buckets(p.shards)
	for _, number := range p.shards {
		boxes, tasks, letters = 2+int(number), tasks+1, letters+p.toOne.count(number)
	}
	return boxes, tasks, letters
}

// box returns the number of a task's box, and where its letters are.
func (p *Post[T]) box(task int) (number int, q *queue[Letter[T]], bucket uint32) {
	if task == len(p.shards) {
		return 0, &p.toAll, 0
	}
	return 1 + int(p.shards[task]), &p.toOne, p.shards[task]
}

// reuse returns n boxes, which keep the memory that earlier ones had.
func reuse[B any](boxes []B, n int) []B {
	boxes = boxes[:cap(boxes)]
	return append(boxes, make([]B, max(n-len(boxes), 0))...)[:n]
}

// emptied never returns nil: a digest tells that from empty, and must not show whether a box is reused.
func emptied[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s[:0]
}
