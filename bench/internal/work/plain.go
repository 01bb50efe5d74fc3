package work

// A store is the baseline for work on handles: generations, a free list and
// dense columns, with types fixed in advance and no locks. Table 0 has every
// column, and table 1 lacks the last. It belongs to one goroutine.
type store struct {
	slots  []slot
	free   []uint32
	tables [2]table
}

type (
	handle struct{ index, generation uint32 }
	slot   struct{ generation, table, row uint32 }
	// A table's first column is the position. In table 0 its last is the velocity.
	table struct {
		handles []handle
		columns [][]vec
	}
)

func newStore(columns int) *store {
	return &store{tables: [2]table{{columns: make([][]vec, columns)}, {columns: make([][]vec, columns-1)}}}
}

func populatedStore(n, columns int, value func(i int) mover) (*store, []handle) {
	s, handles := newStore(columns), make([]handle, n)
	for i := range n {
		handles[i] = s.spawn(value(i))
	}
	return s, handles
}

// issue returns a handle for a row of table 0.
func (s *store) issue(row int) handle {
	index := uint32(len(s.slots))
	if last := len(s.free) - 1; last >= 0 {
		index, s.free = s.free[last], s.free[:last]
	} else {
		s.slots = append(s.slots, slot{generation: 1})
	}
	at := &s.slots[index]
	at.table, at.row = 0, uint32(row)
	return handle{index, at.generation}
}

func (s *store) release(h handle) {
	s.slots[h.index].generation++
	s.free = append(s.free, h.index)
}

func (s *store) spawn(m mover) handle {
	t := &s.tables[0]
	h, last := s.issue(len(t.handles)), len(t.columns)-1
	t.handles = append(t.handles, h)
	t.columns[0] = append(t.columns[0], vec(m.P))
	for c := 1; c < last; c++ {
		t.columns[c] = append(t.columns[c], vec{})
	}
	t.columns[last] = append(t.columns[last], vec(m.V))
	return h
}

func (s *store) alive(h handle) bool { return s.slots[h.index].generation == h.generation }

func (s *store) despawn(h handle) {
	if s.alive(h) {
		s.vacate(s.slots[h.index])
		s.release(h)
	}
}

// vacate fills a row with its table's last.
func (s *store) vacate(at slot) {
	t := &s.tables[at.table]
	last := len(t.handles) - 1
	s.slots[t.handles[last].index].row = at.row
	t.handles[at.row], t.handles = t.handles[last], t.handles[:last]
	for c, column := range t.columns {
		column[at.row], t.columns[c] = column[last], column[:last]
	}
}

// move takes h to the other table, with v as its velocity if that has the column.
func (s *store) move(h handle, v velocity) {
	if !s.alive(h) {
		return
	}
	at := s.slots[h.index]
	from, to := &s.tables[at.table], &s.tables[1-at.table]
	for c := range to.columns {
		value := vec(v)
		if c < len(from.columns) {
			value = from.columns[c][at.row]
		}
		to.columns[c] = append(to.columns[c], value)
	}
	s.vacate(at)
	s.slots[h.index] = slot{h.generation, 1 - at.table, uint32(len(to.handles))}
	to.handles = append(to.handles, h)
}

// position returns nil for a stale handle.
func (s *store) position(h handle) *vec {
	at := s.slots[h.index]
	if at.generation != h.generation {
		return nil
	}
	return &s.tables[at.table].columns[0][at.row]
}

// get returns h's values, and zeros for those it lacks.
func (s *store) get(h handle) (m mover) {
	if !s.alive(h) {
		return m
	}
	m.P = position(*s.position(h))
	if at, columns := s.slots[h.index], s.tables[0].columns; at.table == 0 {
		m.V = velocity(columns[len(columns)-1][at.row])
	}
	return m
}

func (s *store) len() int { return len(s.tables[0].handles) + len(s.tables[1].handles) }

func (t *table) empty() {
	t.handles = t.handles[:0]
	for c := range t.columns {
		t.columns[c] = t.columns[c][:0]
	}
}
