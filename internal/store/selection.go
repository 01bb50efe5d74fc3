package store

import (
	"slices"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
)

// Piece is a table that has rows, as a loop needs it. Pieces lie in sequence, so
// a loop over many small tables does not wait for each table's own memory.
type Piece struct {
	Entities []entity.ID
	// Columns has the first value of each of the selection's types, or a zero Value.
	Columns []Value
	Table   *Table
}

// Selection keeps the pieces that some filter matches, and after a change looks again
// only at the shards that it touched. The zero Selection is ready for use. Its owner guards it.
type Selection struct {
	// Pieces are in the order of iteration, and Rows is their total length.
	Pieces []*Piece
	Rows   int

	era     uint64
	shards  []shardPieces
	groupOf map[*Archetype]int
	starts  []int // of each group
}

type shardPieces struct {
	changes int64 // 1 + the shard's, when they were listed
	pieces  []Piece
	columns []Value
	rows    int
}

// Refresh brings the selection up to date, and reports whether it may have changed.
// The arguments must be the same each time, and nothing may change the store beside it.
func (s *Selection) Refresh(st *Store, matches func(*Archetype) bool, types []*Type) (changed bool) {
	if era := st.era.Load(); era != s.era {
		s.era, changed = era, true
		for n := range s.shards {
			s.shards[n].changes = 0
		}
	}
	shards := st.Shards()
	s.shards = buffer.Extend(s.shards, len(shards))
	for n, sh := range shards {
		if own := &s.shards[n]; own.changes != sh.Changes+1 {
			own.list(sh, matches, types)
			changed = true
		}
	}
	if changed {
		s.arrange()
	}
	return changed
}

func (own *shardPieces) list(sh *Shard, matches func(*Archetype) bool, types []*Type) {
	clear(own.pieces) // which would keep old arrays alive
	clear(own.columns)
	own.changes, own.pieces, own.columns, own.rows = sh.Changes+1, own.pieces[:0], own.columns[:0], 0
	for _, t := range sh.order {
		if len(t.Entities) > 0 && matches(t.Archetype) {
			own.pieces, own.rows = append(own.pieces, Piece{Entities: slices.Clip(t.Entities), Table: t}), own.rows+len(t.Entities)
			for _, typ := range types {
				own.columns = append(own.columns, t.Column(typ))
			}
		}
	}
	for i := range own.pieces {
		own.pieces[i].Columns = own.columns[i*len(types):][:len(types)]
	}
}

// Fragmented reports whether the pieces are many and small. The order of iteration
// is then shard by shard, as their memory lies. Otherwise it is archetype by
// archetype, as those first appear, since their columns lie end to end in slabs.
func (s *Selection) Fragmented() bool {
	return len(s.Pieces) > 256 && len(s.Pieces) > s.Rows/fewestCarved
}

func (s *Selection) arrange() {
	clear(s.Pieces)
	s.Pieces, s.Rows = s.Pieces[:0], 0
	for n := range s.shards {
		own := &s.shards[n]
		for i := range own.pieces {
			s.Pieces = append(s.Pieces, &own.pieces[i])
		}
		s.Rows += own.rows
	}
	if len(s.shards) == 1 || s.Fragmented() {
		return
	}
	if clear(s.groupOf); s.groupOf == nil {
		s.groupOf = map[*Archetype]int{}
	}
	s.starts = append(s.starts[:0], 0)
	for _, p := range s.Pieces {
		group, seen := s.groupOf[p.Table.Archetype]
		if !seen {
			group, s.starts = len(s.groupOf), append(s.starts, 0)
			s.groupOf[p.Table.Archetype] = group
		}
		s.starts[group+1]++
	}
	for group := range len(s.groupOf) {
		s.starts[group+1] += s.starts[group]
	}
	for n := range s.shards {
		for i := range s.shards[n].pieces {
			p := &s.shards[n].pieces[i]
			at := &s.starts[s.groupOf[p.Table.Archetype]]
			s.Pieces[*at] = p
			*at++
		}
	}
}
