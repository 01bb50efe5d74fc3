package store

import (
	"slices"
	"unsafe"

	"github.com/shoal-ecs/shoal/internal/inline"
)

// An edgeKey is a kind to set or, with the low bit, to remove.
type edgeKey uint32

func setting(k KindID) edgeKey  { return edgeKey(k) << 1 }
func removing(k KindID) edgeKey { return edgeKey(k)<<1 | 1 }

// An edge is the plan for one change to the entities of one table, worked out
// once. It is guarded by the table's shard.
type edge struct {
	key    edgeKey
	to     *Table
	kept   []transfer
	fields []field
	stamps []stamp
}

// A transfer is a column that both tables have.
type transfer struct{ from, to *column }

// A field is a value of the kind's bundle, and the column it goes to.
type field struct {
	to     *column
	offset uintptr
}

func (t *Table) edge(key edgeKey) *edge {
	return inline.Call(func() *edge {
		// Kinds with neighbouring numbers get different entries.
		entry := &t.recent[(key>>1^key<<2)%edgeKey(len(t.recent))]
		if *entry == nil || (*entry).key != key {
			*entry = t.findEdge(key)
		}
		return *entry
	})
}

func (t *Table) findEdge(key edgeKey) *edge {
	if g := t.edges[key]; g != nil {
		return g
	}
	s := t.shard.store
	kind := s.Kind(KindID(key >> 1))
	types := slices.Concat(t.Archetype.Types, kind.Types)
	if key == removing(kind.ID) {
		types = slices.DeleteFunc(types, func(typ *Type) bool { return slices.Contains(kind.Types, typ) })
	}
	g := &edge{key: key, to: t.shard.tableFor(types)}
	for i := range t.columns {
		if j := g.to.find(t.columns[i].typ); j >= 0 {
			g.kept = append(g.kept, transfer{&t.columns[i], &g.to.columns[j]})
		}
	}
	for i, typ := range kind.Types {
		if j := g.to.find(typ); j >= 0 {
			g.fields = append(g.fields, field{&g.to.columns[j], kind.offsets[i]})
		}
		if j := g.to.find(typ.marks); j >= 0 {
			g.stamps = append(g.stamps, stamp{&g.to.columns[j], !t.Archetype.Has(typ)})
		}
	}
	if t.edges == nil {
		t.edges = map[edgeKey]*edge{}
	}
	t.edges[key] = g
	return g
}

// fill writes the kind's values, from their bundle v, into a row of g.to.
func (g *edge) fill(row int, v Value) {
	for _, f := range g.fields {
		// The offset is that of a field with storage, so it is inside the bundle.
		f.to.copy(f.to.at(row), unsafe.Add(v.p, f.offset))
	}
	if len(g.stamps) > 0 {
		g.mark(row, 1)
	}
}

// mark notes that n rows of g.to got the kind's values now.
func (g *edge) mark(first, n int) {
	for _, s := range g.stamps {
		s.apply(first, n, g.to.shard.store.Clock)
	}
}
