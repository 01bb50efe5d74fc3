package space

import (
	"slices"
	"sync"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/internal/step"
)

// Result is what was worked out for a point. Its layout is in snapshots.
type Result[R any] struct {
	Value  R
	Entity entity.ID
}

// Results holds a result for each point of an [Index], in any order, and finds
// them by entity.
//
// It is safe for concurrent use, except while it is being replaced.
type Results[R any] struct {
	Items []Result[R]
	kept  finder[R] `shoal:"-"`
}

type finder[R any] struct {
	mu     sync.Mutex // guards the rest during Ensure
	roll   roll
	caller caller
	of     *Result[R] // the identity of the items that the roll is of
}

// Begin makes room for n results, which the caller then writes.
func (r *Results[R]) Begin(n int) { r.Items, r.kept.of = buffer.Resize(r.Items, n), nil }

// Steps returns the steps that let For find the results that were written. They
// fail unless each has an entity of its own.
func (r *Results[R]) Steps(workers int) []step.Step {
	return append(r.kept.caller.steps(workers, &r.kept.roll, func() (column[entity.ID], int) {
		if len(r.Items) == 0 {
			return column[entity.ID]{}, 0
		}
		return columnOf(r.Items, &r.Items[0].Entity), len(r.Items)
	}), step.Serial(func() { r.kept.of = identity(r.Items) }))
}

// Ensure lets For find the results, if they came from a snapshot or a clone.
func (r *Results[R]) Ensure() {
	r.kept.mu.Lock()
	defer r.kept.mu.Unlock()
	if r.kept.of != identity(r.Items) && runAlone(r.Steps(1)...) != nil {
		panic("shoal: results that were not valid were loaded")
	}
}

// Valid reports whether each result has an entity of its own, as it may not in a file.
func (r *Results[R]) Valid() bool {
	return distinct(len(r.Items), func(i int) entity.ID { return r.Items[i].Entity })
}

// For returns e's result, or nil if it has none.
func (r *Results[R]) For(e entity.ID) *R {
	if i := r.kept.roll.find(e); uint(i) < uint(len(r.Items)) && r.Items[i].Entity == e {
		return &r.Items[i].Value
	}
	return nil
}

// Expect starts to load these results into the cache, for writing them soon.
func (r *Results[R]) Expect(indices []uint32) { prefetch(columnOf(r.Items, &r.Items[0]), indices) }

// Trim gives back the memory that is not in use.
func (r *Results[R]) Trim() { *r = Results[R]{Items: slices.Clone(r.Items)} }
