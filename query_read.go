package shoal

import (
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// Read lets the system's tasks count the query's entities and pick random ones. The tasks see the
// entities that matched at the last barrier. Like [System.Where], this does not count as access to
// a component, so it makes no system wait.
func (q *Query) Read(sys *System) QueryReader {
	sys.mustSetUp()
	sys.world.mustOwn(q.world, "Query")
	list := &numbering{lease: lease{owner: sys, key: keyTurn, what: "a query"}}
	list.selection.filter = q.selection.filter
	sys.queries, sys.leases = append(sys.queries, list), append(sys.leases, &list.lease)
	return QueryReader{list}
}

// QueryReader counts the entities of a query, and picks random ones. It is an immutable value, for
// use only in the body and the conditions of the system that obtained it.
type QueryReader struct{ list *numbering }

// Len returns the number of entities.
func (r QueryReader) Len() int {
	r.list.MustHold()
	if len(r.list.selection.links) > 0 {
		return len(r.list.linked)
	}
	return r.list.selection.Rows
}

// Random returns one of the entities, each equally likely, or false if there is none.
// Its time grows with the logarithm of the number of the query's chunks.
func (r QueryReader) Random(rng *Rand) (Entity, bool) {
	if r.Len() == 0 {
		return Entity{}, false
	}
	i := rng.IntN(r.Len())
	if len(r.list.selection.links) > 0 {
		return r.list.linked[i], true
	}
	piece, isFirst := slices.BinarySearch(r.list.starts, i)
	if !isFirst {
		piece--
	}
	return r.list.selection.Pieces[piece].Entities[i-r.list.starts[piece]], true
}

// A numbering is one system's list of a query's pieces. It is written when the
// system starts, and then read by its tasks.
type numbering struct {
	lease
	selection selection
	starts    []int    // the number of each piece's first entity
	linked    []Entity // all its entities, if it has terms on links
	applied   int64    // the world's count when they were listed, which any change of a link raises
}

// numberQueries must come before any of the user's code in the system's turn.
func (sys *System) numberQueries() {
	for _, list := range sys.queries {
		changed := list.selection.refresh(sys.world.store, nil)
		if applied := sys.world.counts.applied; len(list.selection.links) > 0 && (changed || applied != list.applied) {
			list.linked, list.applied = list.selection.appendLinked(list.linked[:0], list.selection.Pieces), applied
		}
		if !changed {
			continue
		}
		list.starts = list.starts[:0]
		rows := 0
		for _, p := range list.selection.Pieces {
			list.starts, rows = append(list.starts, rows), rows+len(p.Entities)
		}
	}
}

// trim lets go of the pieces, which point at the columns from before a Shrink.
func (list *numbering) trim() {
	list.selection.Selection, list.starts, list.linked = store.Selection{}, nil, nil
}
