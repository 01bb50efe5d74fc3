package store

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/shoal-ecs/shoal/internal/buffer"
)

// A Restorer makes one store the same as another, in the memory that it has. Prepare
// can fail and changes nothing; Begin, and then Shard for each, cannot fail. Nothing may
// use either store meanwhile but Alive, Len and the registration of types.
//
// It belongs to one goroutine at a time, except that Shard is safe for distinct shards.
type Restorer struct {
	to, from *Store
	types    []*Type // of to, by the IDs of those of from
	drafts   []draft // by shard of from
	reuse    bool
}

// A draft is what is made for a shard before the store changes.
type draft struct {
	shard   *Shard           // if the store lacks it
	columns []unsafe.Pointer // copies of those whose copying can fail, in order
	err     error
}

// HasValues reports whether any entity has the type. Nothing may change beside it.
func (s *Store) HasValues(typ *Type) bool {
	for _, sh := range s.Shards() {
		if slices.ContainsFunc(sh.order, func(t *Table) bool { return len(t.Entities) > 0 && t.Archetype.Has(typ) }) {
			return true
		}
	}
	return false
}

// Prepare does what can fail. [Restorer.End] must follow in any case.
func (r *Restorer) Prepare(to, from *Store, team *Team) error {
	r.to, r.from, r.drafts = to, from, buffer.Resize(r.drafts, len(from.Shards()))
	unsure := slices.ContainsFunc(from.Types(), func(t *Type) bool { return !t.Codec().Sure() && from.HasValues(t) })
	if unsure || len(to.Shards()) < len(r.drafts) {
		team.Each((*drafting)(r), len(r.drafts), true)
	}
	for _, d := range r.drafts {
		if d.err != nil {
			return d.err
		}
	}
	return nil
}

// drafting is the job of Prepare.
type drafting Restorer

func (r *drafting) Do(_, n int) {
	d := &r.drafts[n]
	if n >= len(r.to.Shards()) {
		d.shard = newShard(n)
	}
	for _, t := range r.from.Shards()[n].order {
		for _, typ := range t.Archetype.Types {
			if rows := len(t.Entities); rows > 0 && typ.size > 0 && !typ.Codec().Sure() {
				d.columns = append(d.columns, typ.alloc(rows))
				if d.err = typ.Codec().Copy(d.columns[len(d.columns)-1], t.Column(typ).p, rows); d.err != nil {
					return
				}
			}
		}
	}
}

// Begin returns the number of shards. With reuse, the slices that the store's values
// get take the memory of those that they got the last time.
func (r *Restorer) Begin(reuse bool) (shards int) {
	s := r.to
	s.Clock, r.reuse, r.types = r.from.Clock, reuse, r.types[:0]
	s.untrackAll()
	for _, t := range r.from.Types() {
		own := s.Component(t.Go)
		if r.types = append(r.types, own); t.Tracked() {
			s.adoptMarks(own)
		}
	}
	if len(s.Shards()) < len(r.drafts) {
		s.grow(len(r.drafts)-1, func(n int) *Shard { return r.drafts[n].shard })
	}
	s.dropSlabs()
	s.era.Inc()
	return len(s.Shards())
}

// End lets go of the other store.
func (r *Restorer) End() {
	clear(r.drafts)
	r.from = nil
}

// neverUsed is like any new shard but the first, which every store has. It is only read.
var neverUsed = sync.OnceValue(func() *Shard { return newShard(1) })

// Shard restores the shard with this number.
func (r *Restorer) Shard(n int) {
	sh := r.to.Shards()[n]
	sh.Lock()
	defer sh.Unlock()
	defer sh.setRoomy(true)
	if sh.arena.Rewind(); !r.reuse {
		sh.arena.Release()
		defer sh.arena.Release()
	}
	if n >= len(r.drafts) {
		// A shard cannot go while Alive may be reading it, but one that was
		// never used behaves exactly like one that does not exist.
		r.arrange(sh, nil)
		sh.referenced = nil
		sh.Assign(&neverUsed().Shard)
		return
	}
	from := r.from.Shards()[n]
	r.arrange(sh, from.order)
	sh.Assign(&from.Shard)
	switch {
	case from.referenced == nil:
		sh.referenced = nil
	case sh.referenced == nil:
		sh.referenced = new(*from.referenced)
	default:
		*sh.referenced = *from.referenced
	}
	drafted := r.drafts[n].columns
	for i, t := range sh.order {
		drafted = r.fill(t, from.order[i], drafted)
	}
}

// alike reports whether a table has the number and the types of one in the other store.
func (r *Restorer) alike(t, from *Table) bool {
	return t.place == from.place && len(t.Archetype.Types) == len(from.Archetype.Types) &&
		!slices.ContainsFunc(from.Archetype.Types, func(typ *Type) bool { return !t.Archetype.Has(r.types[typ.ID]) })
}

// arrange gives a shard tables like these, and no others. It keeps those that it has, as far as they agree.
func (r *Restorer) arrange(sh *Shard, like []*Table) {
	same := 0
	for same < min(len(sh.order), len(like)) && r.alike(sh.order[same], like[same]) {
		same++
	}
	if same == len(sh.order) && same == len(like) {
		return
	}
	sh.tables[0].forgetEdges()
	for i, t := range sh.order {
		if t.forgetEdges(); i >= same {
			t.setLength(0)
			t.resize(0, false) // which hands its arrays on
			sh.free(t)
		}
	}
	sh.order = slices.Delete(sh.order, same, len(sh.order))
	for _, from := range like[same:] {
		types := make([]*Type, len(from.Archetype.Types))
		for i, typ := range from.Archetype.Types {
			types[i] = r.types[typ.ID]
		}
		sh.addTable(sh.store.archetype(types), from.number())
	}
	sh.unused = sh.unused[:0]
	sh.listUnused()
}

// setLength gives the table so many rows, within its capacity. Any new ones must then be filled in.
func (t *Table) setLength(rows int) {
	for i := 0; i < len(t.columns) && rows < len(t.Entities); i++ {
		t.columns[i].typ.forget(t.columns[i].at(rows), len(t.Entities)-rows)
	}
	t.Entities = t.Entities[:rows]
}

// fill copies a table's rows, and returns the drafted columns that it has not used.
func (r *Restorer) fill(t, from *Table, drafted []unsafe.Pointer) []unsafe.Pointer {
	rows := len(from.Entities)
	switch capacity := cap(t.Entities); {
	case capacity == 0 && rows > 0:
		t.resize(rows, false)
	case capacity < rows:
		t.setLength(0)
		t.reserve(rows)
	case capacity > max(4*rows, fewestSpared) && t.history != swinging:
		t.setLength(0)
		t.resize(capacityFor(rows), false)
		t.history = justHalved
	}
	if t.setLength(rows); rows == 0 {
		return drafted
	}
	copy(t.Entities, from.Entities)
	for _, typ := range from.Archetype.Types {
		own := r.types[typ.ID]
		switch c := typ.Codec(); {
		case own.size == 0:
		case c.Sure():
			c.Overwrite(t.Column(own).p, from.Column(typ).p, rows, &t.shard.arena)
		default:
			own.copy(t.Column(own).p, drafted[0], rows)
			drafted = drafted[1:]
		}
		copy(t.Marks(own), from.Marks(typ))
	}
	return drafted
}
