package shoal

import (
	"iter"
	"sync"

	"github.com/shoal-ecs/shoal/internal/store"
)

// Query is the set of entities that match some terms, now and later. Make it once and keep it. It
// is safe for concurrent use.
//
// A loop over a query holds a [World.Lock] until it ends in any way, so changes
// made in it are deferred. Loops nest.
type Query struct {
	world *World

	mu        sync.Mutex
	selection selection
	listed    bool // in World.queries
}

// Query returns the query for the entities that match all the terms.
func (w *World) Query(terms ...Term) *Query {
	q := &Query{world: w}
	q.selection.add(w, terms)
	if len(q.selection.recent) > 0 {
		panic("shoal: Added and Changed mean \"since the system last ran\", so they are for System.Where; use a Once system")
	}
	for _, typ := range q.selection.types() {
		typ.Queried.Store(true)
	}
	return q
}

// pieces needs a world that cannot change, and its result is good for as long.
func (q *Query) pieces() []*store.Piece {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.listed && len(q.world.store.Shards()) > 1 { // a small world has little to give back
		q.listed = true
		q.world.queries.Add(q)
	}
	q.selection.refresh(q.world.store, nil)
	return q.selection.Pieces
}

// trim lets go of the pieces, which point at the columns from before a Shrink.
func (q *Query) trim() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.selection.Selection = store.Selection{}
}

// Chunks yields the matching entities a chunk at a time; see [Component.In].
func (q *Query) Chunks() iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) { q.each(yield) }
}

func (q *Query) each(yield func(Chunk) bool) {
	q.world.lock()
	defer q.world.unlock()
	for _, p := range q.pieces() {
		for from, to := q.selection.nextRun(p.Entities, 0); from < to; from, to = q.selection.nextRun(p.Entities, to) {
			if !yield(Chunk{q.world, p.Table, from, to}) {
				return
			}
		}
	}
}

// Entities yields the matching entities, in the order of [Query.Chunks].
func (q *Query) Entities() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for c := range q.Chunks() {
			for _, e := range c.Entities() {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// Count returns the number of matching entities.
func (q *Query) Count() int {
	// A loop would lock the world, and so defer other goroutines' changes.
	w := q.world
	w.enter()
	defer w.mu.Unlock()
	w.setMode(busy)
	defer w.restMode()
	pieces := q.pieces()
	if len(q.selection.links) == 0 {
		return q.selection.Rows
	}
	n := 0
	for _, p := range pieces {
		for from, to := q.selection.nextRun(p.Entities, 0); from < to; from, to = q.selection.nextRun(p.Entities, to) {
			n += to - from
		}
	}
	return n
}

// Chunk is consecutive rows of one table, so its entities have the same components. A chunk and its
// slices are valid until the query loop ends, and are plain memory.
type Chunk struct {
	world    *World
	table    *store.Table
	from, to int
}

// Entities returns the chunk's entities. Do not write to the slice.
func (c Chunk) Entities() []Entity { return c.table.Entities[c.from:c.to:c.to] }
