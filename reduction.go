package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/scheduler"
)

// Reduction gathers one result of type T from parallel tasks. Each task works
// on a part of its own, and when the system ends the parts are combined in the
// fixed order, so even the rounding of a sum is the same on any worker count.
//
// The result covers the writing systems of the latest tick in which any ran. It
// is empty before that, and if they had no entities to visit.
//
// A Reduction is an immutable value, safe to copy and to share.
type Reduction[T any] struct {
	holding *holding
	state   *reductionState[T]
	reset   func(*T)
	merge   func(into *T, part *partial[T])
	// place, if set, finishes each merge, and may run in parallel.
	place func(into *T, part *partial[T])
}

type reductionState[T any] struct {
	Ticks uint64 // 1 + the tick that Value is of
	Value T
}

type partial[T any] struct {
	value  T
	used   bool
	offset int
	_      [64]byte // keeps tasks off each other's cache lines
}

func newReduction[T any](w *World, name string, reset func(*T), merge func(*T, *partial[T])) Reduction[T] {
	h, state := hold(w, holdingID{kind: "reduction", name: name}, derived, func(s *reductionState[T]) { reset(&s.Value) })
	return Reduction[T]{holding: h, state: state, reset: reset, merge: merge}
}

// NewReduction returns w's reduction with this name, for a fold of the caller's
// own. The result and each part start as a copy of identity, made by assignment.
// Combining with identity must change nothing, like 0 in a sum.
func NewReduction[T any](w *World, name string, identity T, combine func(a, b T) T) Reduction[T] {
	return newReduction(w, name,
		func(v *T) { *v = identity },
		func(into *T, part *partial[T]) { *into = combine(*into, part.value) })
}

// NewCollection returns w's reduction with this name that lists values in the
// fixed order. Each task appends to its part.
func NewCollection[T any](w *World, name string) Reduction[[]T] {
	r := newReduction(w, name,
		func(v *[]T) { *v = (*v)[:0] },
		func(into *[]T, part *partial[[]T]) {
			part.offset = len(*into)
			*into = slices.Grow(*into, len(part.value))[:part.offset+len(part.value)]
		})
	r.place = func(into *[]T, part *partial[[]T]) { copy((*into)[part.offset:], part.value) }
	return r
}

// Value returns the result, outside ticks. Slices in it are good until the next tick.
func (r Reduction[T]) Value() T {
	r.holding.world.mustBeOutsideTick()
	return r.state.Value
}

// Read declares that the system reads the result, and returns it for the
// system's body, which must not write through the pointer.
func (r Reduction[T]) Read(sys *System) *T {
	sys.readHolding(r.holding)
	return &r.state.Value
}

// Write declares that the system contributes to the result.
func (r Reduction[T]) Write(sys *System) ReductionWriter[T] {
	return ReductionWriter[T]{sys, r.reset, writerOf(sys, r.holding, func(parts *[]partial[T]) {
		sys.starts = append(sys.starts, func() {
			*parts = slices.Grow((*parts)[:0], sys.tasks)[:sys.tasks]
			for i := range *parts {
				(*parts)[i].used = false
			}
		})
		sys.after = append(sys.after, sys.ifRan(step(r.holding,
			func() (tasks, size int) { return r.combine(*parts), sys.rows },
			func(_ *scheduler.Worker, task int) {
				if part := &(*parts)[task]; part.used {
					r.place(&r.state.Value, part)
				}
			})))
	})}
}

// combine merges the parts, and returns how many are left to place.
func (r Reduction[T]) combine(parts []partial[T]) int {
	if ticks := r.holding.world.Tick() + 1; r.state.Ticks != ticks {
		r.state.Ticks = ticks
		r.reset(&r.state.Value)
	}
	for i := range parts {
		if parts[i].used {
			r.merge(&r.state.Value, &parts[i])
		}
	}
	if r.place == nil {
		return 0
	}
	return len(parts)
}

// ReductionWriter gives tasks their parts of a [Reduction]. It is an immutable
// value, for the tasks of the system that asked for it.
type ReductionWriter[T any] struct {
	sys   *System
	reset func(*T)
	parts *[]partial[T]
}

// In returns the task's part, to add to.
func (w ReductionWriter[T]) In(t *Task) *T {
	t.mustBelongTo(w.sys)
	part := &(*w.parts)[t.number]
	if !part.used {
		part.used = true
		w.reset(&part.value)
	}
	return &part.value
}
