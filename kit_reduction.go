package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Reduction gathers one result of type T from parallel tasks. Each task works
// on a value of its own, and when the system ends those are combined in the
// fixed order, so even the rounding of a sum is the same on any worker count.
//
// The result covers the writing systems of the latest tick in which any ran. It is empty until one
// of them has run, and also if they had no entities to visit.
//
// A Reduction is an immutable value, safe to copy and to share.
type Reduction[T any] struct {
	part  *Part
	state *reductionState[T]
	fold  *fold[T]
}

type reductionState[T any] struct {
	Ticks uint64 // 1 + the tick that Value is of
	Value T
}

// A fold is how a reduction treats its values, and is its definition. It is immutable.
type fold[T any] struct {
	// reset makes v the identity. It may use the memory that v has.
	reset func(v *T)
	merge func(into *T, from *partial[T])
	// perTask says that values are large and only ever added to, so a task's calls share one.
	perTask bool
	// The rest may be nil.
	reserve func(into *T, from *contributions[T]) // makes room for all merges at once
	place   func(into *T, from *partial[T])       // finishes a merge, and may run in parallel
	clone   func(T) T                             // copies what reset would use again
	suits   func(*T) error                        // checks the settings in a saved value
}

// A partial is the contribution of one call of a body, or of one task.
type partial[T any] struct {
	value  T
	offset int
	_      [40]byte // with the rest, keeps tasks off each other's cache lines
}

// taskPartials are one task's, in the order of its calls.
type taskPartials[T any] struct {
	all   []partial[T]
	chunk int      // the last one's
	_     [64]byte // keeps tasks off each other's cache lines
}

func (f *fold[T]) NewState() *reductionState[T] {
	s := new(reductionState[T])
	f.reset(&s.Value)
	return s
}

func (f *fold[T]) Validate(s *reductionState[T], _ func(Entity) bool) error {
	if f.suits == nil {
		return nil
	}
	return f.suits(&s.Value)
}

func (*fold[T]) keeping() keeping        { return savedOnly }
func (*fold[T]) Trim(*reductionState[T]) {}

func newReduction[T any](w *World, name string, f *fold[T]) Reduction[T] {
	p, state := NewPart(w, "reduction", name, f)
	return Reduction[T]{p, state, f}
}

// NewReduction returns w's reduction with this name, which merges the tasks' values with combine.
// The result and each task's value start as a copy of identity, made by assignment. Combining with
// identity must change nothing, like 0 in a sum.
func NewReduction[T any](w *World, name string, identity T, combine func(a, b T) T) Reduction[T] {
	return newReduction(w, name, &fold[T]{
		reset: func(v *T) { *v = identity },
		merge: func(into *T, from *partial[T]) { *into = combine(*into, from.value) },
	})
}

// NewCollection returns w's reduction with this name, which lists values in the fixed order. Each
// task appends to its own slice.
func NewCollection[T any](w *World, name string) Reduction[[]T] {
	return newReduction(w, name, &fold[[]T]{
		reset: func(v *[]T) {
			// Never nil: a snapshot tells that from empty, and must not show whether memory is reused.
			if *v = (*v)[:0]; *v == nil {
				*v = []T{}
			}
		},
		merge: func(into *[]T, from *partial[[]T]) {
			from.offset = len(*into)
			*into = (*into)[:from.offset+len(from.value)]
		},
		reserve: func(into *[]T, from *contributions[[]T]) {
			n := 0
			for task := range from.tasks {
				for all, i := from.tasks[task].all, 0; i < len(all); i++ {
					n += len(all[i].value)
				}
			}
			*into = slices.Grow(*into, n)
		},
		place: func(into *[]T, from *partial[[]T]) { copy((*into)[from.offset:], from.value) },
		clone: func(v []T) []T { return append([]T(nil), v...) },
	})
}

// Value returns the result, outside a tick. A collection's slice and a histogram's bins are copies,
// which the caller may keep.
func (r Reduction[T]) Value() T {
	r.part.MustBeOutsideTick()
	if r.fold.clone == nil {
		return r.state.Value
	}
	return r.fold.clone(r.state.Value)
}

// Read declares that the system reads the result, and returns it for the
// system's body, which must not write through the pointer.
func (r Reduction[T]) Read(sys *System) *T {
	r.part.Use(sys).Read()
	return &r.state.Value
}

// contributions is one system's buffer for a reduction. Each task has one of tasks.
type contributions[T any] struct {
	tasks []taskPartials[T]
	// If the system is the first to contribute in a tick, it keeps the last result
	// until the tick has completed. That then lends its memory to the next.
	last  reductionState[T]
	first bool
}

// Write declares that the system contributes to the result.
func (r Reduction[T]) Write(sys *System) ReductionWriter[T] {
	u := r.part.Use(sys).Write()
	return ReductionWriter[T]{u, r.fold, BufferOf(u, func(c *contributions[T]) {
		u.OnStart(func() {
			c.tasks = buffer.Extend(c.tasks, u.tasks())
			for i := range c.tasks {
				c.tasks[i].all = c.tasks[i].all[:0]
			}
		})
		u.After(step.New(func() (tasks, size int) { return r.combine(c, u.world().Tick()), u.rows() }, func(_, task int) {
			for all, i := c.tasks[task].all, 0; i < len(all); i++ {
				r.fold.place(&r.state.Value, &all[i])
			}
		}))
		u.OnEnd(func(failed bool) {
			if failed && c.first {
				*r.state, c.last = c.last, *r.state
			}
			c.first = false
		})
	})}
}

// combine merges the partials, and returns how many are left to place.
func (r Reduction[T]) combine(c *contributions[T], tick uint64) int {
	if r.state.Ticks != tick+1 {
		*r.state, c.last, c.first = reductionState[T]{tick + 1, c.last.Value}, *r.state, true
		r.fold.reset(&r.state.Value)
	}
	if r.fold.reserve != nil {
		r.fold.reserve(&r.state.Value, c)
	}
	for task := range c.tasks {
		for all, i := c.tasks[task].all, 0; i < len(all); i++ {
			r.fold.merge(&r.state.Value, &all[i])
		}
	}
	if r.fold.place == nil {
		return 0
	}
	return len(c.tasks)
}

// ReductionWriter gives tasks their own values for a [Reduction]. It is an immutable value, for use
// only in the tasks of the system that obtained it.
type ReductionWriter[T any] struct {
	use  *Use
	fold *fold[T]
	all  *contributions[T]
}

// In returns the task's own value, to add to.
func (w ReductionWriter[T]) In(t *Task) *T {
	w.use.Worker(t)
	task, _ := t.position()
	own := &w.all.tasks[task]
	if len(own.all) == 0 || own.chunk != t.chunkNumber() && !w.fold.perTask {
		own.all, own.chunk = buffer.Extend(own.all, len(own.all)+1), t.chunkNumber()
		w.fold.reset(&own.all[len(own.all)-1].value)
	}
	return &own.all[len(own.all)-1].value
}
