package group

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/internal/step"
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

// Flush returns a step for the end of the sending, which does much of the work of End in parallel.
func (p *Post[T]) Flush() step.Step { return p.toOne.Flush() }

// End ends the sending. It drops the letters to shards that are far past the
// world's last, unless one could be to a pending spawn. Every box up to the last takes
// memory, so one such letter would cost megabytes. It returns how many it dropped.
func (p *Post[T]) End(shards int) (dropped int) {
	p.toOne.seal()
	p.toAll.seal()
	p.shards = slices.DeleteFunc(p.toOne.buckets(p.shards), func(number uint32) bool {
		if number < farShard || int(number) < shards {
			return false
		}
		for _, letters := range p.toOne.read(0, number) {
			if slices.ContainsFunc(letters, func(l Letter[T]) bool { return l.To.Generation() == 1 }) {
				return false // a new shard issues only first generations
			}
		}
		dropped += p.toOne.count(number)
		return true
	})
	return dropped
}

const farShard = 1024

// seal follows End. It returns the number of boxes up to the last that has
// letters, the number of those that have any, and the number of letters.
func (p *Post[T]) seal() (boxes, tasks, letters int) {
	if letters = p.toAll.count(0); letters > 0 {
		boxes, tasks = 1, 1
	}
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

// emptied never returns nil: a digest tells that from empty, and must not show whether a box is reused.
func emptied[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s[:0]
}

// emptiedLike is emptied, unless the model is nil.
func emptiedLike[T any](s, model []T) []T {
	if model == nil {
		return nil
	}
	return emptied(s)
}

// undeliverable counts the letters to a shard whose addressees are not alive. If
// gaps is set, those without an addressee are no letters.
func undeliverable[T any](letters []Letter[T], number int, slots []*shard.Shard, gaps bool) (n int) {
	if len(letters) == 0 {
		return 0
	}
	var own *shard.Shard
	if number < len(slots) {
		own = slots[number]
	}
	// Not generic, or it would be compiled in the user's package, which cannot inline Alive.
	return countDead(unsafe.Pointer(&letters[0].To), unsafe.Sizeof(letters[0]), len(letters), own, gaps)
}

// countDead reads n handles that lie stride bytes apart.
func countDead(first unsafe.Pointer, stride uintptr, n int, own *shard.Shard, gaps bool) (dead int) {
	for i := range uintptr(n) {
		// Gaps come at random, so neither test may be a branch.
		e := *(*entity.ID)(unsafe.Add(first, i*stride))
		var absent, counts int
		if own == nil || own.Place(e) == 0 {
			absent = 1
		}
		if e.Bits() != 0 || !gaps {
			counts = 1
		}
		dead += absent & counts
	}
	return dead
}
