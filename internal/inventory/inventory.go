// Package inventory lets packages runner and record ask what a world has
// registered and where its values lie, which the public API does not say.
package inventory

import (
	"reflect"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/store"
)

// An Item is a component type, or a resource or other part that is saved. It is a plain value.
type Item struct {
	// Name is its kind and the name that a snapshot knows it by.
	Name string
	Type reflect.Type
	// HasValues is false for a component that no entity has.
	HasValues bool
	// HasTables says that some table, perhaps an empty one, is for the component.
	HasTables bool
	// Named is true for a part that the model finds by a name, and not by a type.
	Named bool
}

// Of lists the items of a *shoal.World, between ticks. Package shoal sets it as
// it is initialised; it imports this package, so the type cannot be named here.
var Of func(world any) ([]Item, error)

// A View is a query's entities. It is only read, and only during the call that it is passed to.
type View struct {
	Tick   uint64
	Pieces []*store.Piece
	// NextRun returns the first run of a piece's entities, starting at from or later, that match. It may be empty.
	NextRun func(entities []entity.ID, from int) (first, end int)
	// Types are those that the query asks for, or all that are registered if it asks for none.
	Types []*store.Type
}

// Scan shows f a *shoal.Query, between ticks. Package shoal sets it too.
var Scan func(query any, f func(View) error) error
