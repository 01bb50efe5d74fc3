package inventory

import (
	"iter"
	"reflect"

	"github.com/shoal-ecs/shoal/entity"
)

// Life says where a handle is in its life.
type Life string

// A handle is first Unborn, then Alive and then Dead.
const (
	Unborn Life = "unborn"
	Alive  Life = "alive"
	Dead   Life = "dead"
)

// A Sighting is all that a world holds about one handle. It points into the
// world, so it is only read, and only until the world next changes.
type Sighting struct {
	Life   Life
	Name   string
	Values []reflect.Value // its components, which are addressable
	Links  []Link          // one for each relation
}

// A Link is an entity's place in a relation. It is part of a Sighting.
type Link struct {
	Relation reflect.Type
	Target   entity.ID // zero if it has none
	Cascade  bool      // it dies with its target
	Sources  iter.Seq[entity.ID]
}

// Verb is what a Command does.
type Verb uint8

// These are the commands that a Follower hears of.
const (
	Spawn Verb = iota
	Despawn
	Set
	Remove
	Rename
	Relink
)

// A Command is a change to an entity that a barrier is about to apply. It is valid as long as a Sighting.
type Command struct {
	Verb   Verb
	Types  []reflect.Type  // the components
	Values []reflect.Value // of each type, for Spawn and Set
	Name   string          // for Rename
	Link   Link            // for Relink, without Sources; a zero Target takes the link away
}

// An Actor is a system in a tick or, with Barrier, the barrier after it. It is a plain value.
type Actor struct {
	Tick    uint64
	Substep int // or -1 outside a Repeat
	System  string
	Barrier bool
}

// A Follower is told about one entity by one goroutine at a time, while nothing else runs.
type Follower interface {
	// After shows the entity as an actor has left it.
	After(Actor, Sighting)
	// Command shows each of the entity's commands in a barrier, in the fixed order.
	Command(Actor, Command)
}

// Package shoal sets these, like [Of]. They are for use between ticks.
var (
	// Sight looks at an entity of a *shoal.World.
	Sight func(world any, e entity.ID) Sighting
	// Resources returns those of a *shoal.World, as addressable values.
	Resources func(world any) []reflect.Value
	// Follow has the systems of a *shoal.Schedule take turns, which changes no result, and tells f
	// what each does to e. Add no system before calling stop, which tells f about the last one.
	Follow func(schedule any, e entity.ID, f Follower) (stop func())
)
