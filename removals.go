package shoal

import (
	"reflect"
	"slices"

	"github.com/shoal-ecs/shoal/internal/backlog"
	"github.com/shoal-ecs/shoal/internal/store"
)

// Removals gives a system the entities that have lost a component, or died, since the system last
// ran. On its first run, the list goes back to when the system was added. The list changes only at
// barriers, so it makes no system wait. If the systems between two barriers fail, they get the same
// entities again.
//
// A world knows a system by its name, so systems with the same name in two schedules share their
// last run. Snapshots and clones hold what each system has yet to read.
//
// Removals is an immutable value, for use only in the body and the conditions of the system that
// obtained it.
type Removals struct{ reader *removalReader }

// Removed declares that the system reads which entities have lost T, including by dying.
func Removed[T any](sys *System) Removals {
	return sys.readRemovals(partID{kind: removalsKind, typ: declare[T](sys).Go})
}

// Despawned declares that the system reads which entities have died.
func Despawned(sys *System) Removals {
	return sys.readRemovals(partID{kind: removalsKind, name: "entities"})
}

// Entities returns an entry for each removal or death, in an order that is the same on any number
// of workers. So an entity may be there twice, or have the component again. Do not write to the
// slice, or keep it past the system's run.
func (r Removals) Entities() []Entity {
	r.reader.MustHold()
	return r.reader.entities
}

// Missed returns the number of entries that the system has missed, which is 0 unless it has fallen
// too far behind. That takes more than 2²⁰ unread entries, and more than four for each slot up to
// the highest slot among them. [Removals.Entities] is then empty, so the system must inspect the
// world itself. [Stats] counts the entries as lost.
func (r Removals) Missed() int64 {
	r.reader.MustHold()
	return int64(r.reader.missed)
}

const removalsKind = "removals"

// keyUnshared is for a lease that no other system could have had.
const keyUnshared = -2

// A removalReader is one system's place in a log. The driver writes it, between phases.
type removalReader struct {
	lease
	part     *Part
	log      *backlog.Log
	entities []Entity
	missed   uint64
}

func (sys *System) readRemovals(id partID) Removals {
	sys.mustSetUp()
	w := sys.world
	p, log := register(w, id, savedOnly, removalsDefinition{})
	if i := slices.IndexFunc(sys.removals, func(r *removalReader) bool { return r.part == p }); i >= 0 {
		return Removals{sys.removals[i]}
	}
	r := &removalReader{lease: lease{owner: sys, key: keyUnshared, what: "the " + p.String()}, part: p, log: log}
	sys.removals, sys.leases = append(sys.removals, r), append(sys.leases, &r.lease)
	sys.onShrink = append(sys.onShrink, func() { r.entities = nil })
	sys.onAccept = append(sys.onAccept, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		l := w.removals[slices.IndexFunc(w.removals, func(l *removalLog) bool { return l.Log == log })]
		if !slices.Contains(l.readers, sys.name) {
			l.readers = append(l.readers, sys.name)
		}
	})
	return Removals{r}
}

// open comes before the system's phase.
func (r *removalReader) open() { r.entities, r.missed = r.log.Unread(r.owner.name) }

// finish comes once all systems of the phase have succeeded, so that their commands will apply.
func (r *removalReader) finish() {
	if r.owner.ran {
		r.log.Advance(r.owner.name, uint64(len(r.entities))+r.missed)
		r.part.lost += int64(r.missed)
	}
	r.entities, r.missed = nil, 0
}

// removalsDefinition is immutable.
type removalsDefinition struct{}

func (removalsDefinition) NewState() *backlog.Log { return backlog.New() }
func (removalsDefinition) Trim(l *backlog.Log)    { l.Trim() }

func (removalsDefinition) Validate(l *backlog.Log, _ func(Entity) bool) error {
	return wellFormed(l.Valid())
}

// A removalLog is the state of a part that lists losses, with the systems that were
// to read it. It is guarded by World.mu.
type removalLog struct {
	*backlog.Log
	id        partID
	readers   []string // added to this world's schedules
	inherited []string // of the world that it was last restored to
}

// inheritReaders has a clone list losses for its original's systems, which a
// log that has never had an entry does not name. It needs both worlds' mu.
func (w *World) inheritReaders(from *World) {
	for _, l := range w.removals {
		l.inherited = l.inherited[:0]
		if i := slices.IndexFunc(from.removals, func(other *removalLog) bool { return other.id == l.id }); i >= 0 {
			all := append(append(l.inherited, from.removals[i].readers...), from.removals[i].inherited...)
			slices.Sort(all)
			l.inherited = slices.Compact(all)
		}
	}
}

// findRemovalLog starts filling a new part, if it lists losses. A clone gets its
// parts this way too, so it misses none while it has no schedule. It needs w.mu.
func (w *World) findRemovalLog(p *Part) {
	log, ok := reflect.TypeAssert[*backlog.Log](p.state)
	if !ok {
		return
	}
	var typ *store.Type
	if p.typ != nil {
		typ = w.store.Component(p.typ)
	}
	w.store.Watch(typ)
	w.removals = append(w.removals, &removalLog{Log: log, id: p.partID})
	// From now on no loss takes the direct path, so World.mu guards the shards' lists as it does those of deaths.
	for _, sh := range w.store.Shards() {
		awaitCalls(sh)
	}
}

// announceLosses passes on the deaths and removals that the shards have listed. It needs w.mu.
func (w *World) announceLosses() {
	w.deaths.announce(w.store)
	for i, l := range w.removals {
		for _, sh := range w.store.Shards() {
			if i >= len(sh.Lost) || len(sh.Lost[i]) == 0 {
				continue
			}
			// Readers join only now, since Load and Restore may bring a log that lacks them.
			for _, name := range l.readers {
				l.Join(name)
			}
			for _, name := range l.inherited {
				l.Join(name)
			}
			l.Append(sh.Lost[i])
			sh.Lost[i] = sh.Lost[i][:0]
		}
	}
}
