package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/internal/codec"
	"github.com/shoal-ecs/shoal/internal/inventory"
)

// maxCompared is how many fields of a component are kept to tell what changed. A
// change beyond them is still noticed.
const maxCompared = 2000

// Follow has tell called for all that s does to e until stop is called, by one goroutine at a
// time. If e is alive already, the first event says so. Call it, and stop, between ticks.
func Follow(w *shoal.World, s *shoal.Schedule, e shoal.Entity, tell func(Event)) (stop func()) {
	n := &narrator{
		world: w, tell: tell, components: map[reflect.Type]*component{}, links: map[reflect.Type]inventory.Link{},
		requests: map[reflect.Type][]request{}, codecs: map[reflect.Type]*codec.Codec{},
	}
	seen := inventory.Sight(w, e)
	if seen.Life == inventory.Alive {
		n.begin(Event{Tick: w.Tick(), What: "present"}, seen.Values)
		n.name = seen.Name
		for _, l := range seen.Links {
			n.links[l.Relation] = l
		}
	}
	return inventory.Follow(s, e, n)
}

// A narrator keeps its own picture of an entity, and tells how the engine's differs. It applies
// commands to that picture one by one, since a barrier may undo its own work. It is an [inventory.Follower].
type narrator struct {
	world      *shoal.World
	tell       func(Event)
	alive      bool
	name       string
	components map[reflect.Type]*component
	links      map[reflect.Type]inventory.Link
	// requests has this barrier's commands for each relation and, under nil, for the name.
	// Whether such a command does anything depends on other entities.
	requests map[reflect.Type][]request
	codecs   map[reflect.Type]*codec.Codec
}

// A request is a system's command to give the entity a name or a target. It is a plain value.
type request struct {
	system, name string
	target       shoal.Entity
}

// A component is a value as it was last seen. It is immutable.
type component struct {
	Value
	// fingerprint says quickly that nothing was written, but depends on addresses. hash
	// does not, and says that the value differs; it is 0 for one that cannot be stored.
	fingerprint, hash uint64
}

// look returns what the narrator knows of a component, or a fresh look if it has been written.
func (n *narrator) look(v reflect.Value) *component {
	if n.codecs[v.Type()] == nil {
		n.codecs[v.Type()] = codec.Compile(v.Type())
	}
	c, at := n.codecs[v.Type()], v.Addr().UnsafePointer() // the codec takes values by address, and only reads
	fingerprint := c.Fingerprint(at, 1)
	if old := n.components[v.Type()]; old != nil && old.fingerprint == fingerprint {
		return old
	}
	var hash uint64
	if c.Storable() == nil {
		hash, _ = c.Hash(0, at)
	}
	return &component{flatten(v, maxCompared), fingerprint, hash}
}

func byName(a, b reflect.Type) int {
	return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.PkgPath(), b.PkgPath()))
}

func sorted(values []reflect.Value) []reflect.Value {
	return slices.SortedFunc(slices.Values(values), func(a, b reflect.Value) int { return byName(a.Type(), b.Type()) })
}

func (n *narrator) types() []reflect.Type { return slices.SortedFunc(maps.Keys(n.components), byName) }

// deedOf returns an event that says only when, and by whom.
func deedOf(actor inventory.Actor) Event {
	by := Event{Tick: actor.Tick, System: actor.System}
	if actor.Substep >= 0 {
		by.Substep = &actor.Substep
	}
	if actor.Barrier {
		by.System, by.Cause = "", fmt.Sprintf("an observer at the barrier after %q", actor.System)
	}
	return by
}

func as(by Event, what string) Event {
	by.What, by.Changes = what, []Change{}
	return by
}

func (n *narrator) begin(by Event, values []reflect.Value) {
	event := as(by, cmp.Or(by.What, "spawned"))
	for _, v := range sorted(values) {
		c := n.look(v)
		n.components[v.Type()] = c
		event.compare(nil, &c.Value)
	}
	n.alive = true
	n.tell(event)
}

func (n *narrator) end(by Event) {
	event := as(by, "despawned")
	for _, t := range n.types() {
		event.compare(&n.components[t].Value, nil)
	}
	n.alive = false
	n.tell(event)
}

func (n *narrator) set(by Event, values []reflect.Value) {
	added, changed := as(by, "added"), as(by, "changed")
	for _, v := range sorted(values) {
		old, now, count := n.components[v.Type()], n.look(v), len(changed.Changes)
		if n.components[v.Type()] = now; old == nil {
			added.compare(nil, &now.Value)
		} else if old != now {
			if changed.compare(&old.Value, &now.Value); len(changed.Changes) == count && old.hash != now.hash {
				changed.add(Change{Type: now.Type, After: &Field{Text: "differs in a part that is not shown"}})
			}
		}
	}
	n.tellAny(added)
	n.tellAny(changed)
}

func (n *narrator) remove(by Event, gone func(reflect.Type) bool) {
	event := as(by, "removed")
	for _, t := range n.types() {
		if gone(t) {
			event.compare(&n.components[t].Value, nil)
			delete(n.components, t)
		}
	}
	n.tellAny(event)
}

func (n *narrator) tellAny(e Event) {
	if len(e.Changes) > 0 {
		n.tell(e)
	}
}

func (n *narrator) Command(actor inventory.Actor, c inventory.Command) {
	switch by := deedOf(actor); {
	case c.Verb == inventory.Spawn:
		n.begin(by, c.Values)
	case !n.alive:
	case c.Verb == inventory.Despawn:
		n.end(by)
	case c.Verb == inventory.Set:
		n.set(by, c.Values)
	case c.Verb == inventory.Remove:
		n.remove(by, func(t reflect.Type) bool { return slices.Contains(c.Types, t) })
	case c.Verb == inventory.Rename:
		n.requests[nil] = append(n.requests[nil], request{system: actor.System, name: c.Name})
	default:
		l := c.Link
		n.requests[l.Relation] = append(n.requests[l.Relation], request{system: actor.System, target: l.Target})
		l.Target = n.links[l.Relation].Target
		n.links[l.Relation] = l // a newborn may die of a relation that has not been seen yet
	}
}

func (n *narrator) After(actor inventory.Actor, seen inventory.Sighting) {
	defer clear(n.requests)
	by := deedOf(actor)
	if seen.Life != inventory.Alive {
		if n.alive {
			n.end(n.blameDeath(by))
		}
		return
	}
	if !n.alive {
		n.begin(by, seen.Values)
	}
	n.remove(by, func(t reflect.Type) bool {
		return !slices.ContainsFunc(seen.Values, func(v reflect.Value) bool { return v.Type() == t })
	})
	n.set(by, seen.Values)
	if seen.Name != n.name {
		cause := blame(by, n.requests[nil], func(r request) bool { return r.name == seen.Name })
		n.tellChange(cause, "renamed", Change{Type: "name", Before: nameField(n.name), After: nameField(seen.Name)})
		n.name = seen.Name
	}
	for _, l := range seen.Links {
		if old := n.links[l.Relation].Target; old != l.Target {
			unlinked := l.Target == shoal.Entity{}
			cause := blame(by, n.requests[l.Relation], func(r request) bool { return r.target == l.Target || unlinked && n.isDead(r.target) })
			if cause.System == "" && unlinked && n.isDead(old) {
				cause.Cause = fmt.Sprintf("the death of %v", old)
			}
			n.tellChange(cause, "relinked", Change{Type: l.Relation.String(), Before: handleField(old), After: handleField(l.Target)})
		}
		n.links[l.Relation] = l
	}
}

func (n *narrator) tellChange(by Event, what string, c Change) {
	event := as(by, what)
	event.add(c)
	n.tell(event)
}

func (n *narrator) isDead(e shoal.Entity) bool { return e != shoal.Entity{} && !n.world.Alive(e) }

// blame finds the system whose request was granted. One that then asked for the same changed nothing.
func blame(by Event, requests []request, granted func(request) bool) Event {
	found := false
	for _, r := range slices.Backward(requests) {
		if granted(r) {
			by.System, by.Cause, found = r.system, "", true
		} else if found {
			break
		}
	}
	return by
}

// blameDeath explains a death for which there was no command.
func (n *narrator) blameDeath(by Event) Event {
	if by.System != "" {
		return by
	}
	for _, relation := range slices.SortedFunc(maps.Keys(n.links), byName) {
		last := request{target: n.links[relation].Target}
		if requests := n.requests[relation]; len(requests) > 0 {
			last = requests[len(requests)-1]
		}
		if n.links[relation].Cascade && n.isDead(last.target) {
			if by.Cause = fmt.Sprintf("a cascade from %v, its target in %v", last.target, relation); last.system != "" {
				by.Cause += fmt.Sprintf(", which %q had just given it", last.system)
			}
			break
		}
	}
	return by
}

func nameField(name string) *Field {
	if name == "" {
		return nil
	}
	return &Field{Text: clip(strconv.Quote(name))}
}

func handleField(e shoal.Entity) *Field {
	if e == (shoal.Entity{}) {
		return nil
	}
	return &Field{Text: e.String(), Handle: true}
}
