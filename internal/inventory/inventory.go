// Package inventory lets package runner ask what a world has registered, which
// the public API does not say.
package inventory

import "reflect"

// An Item is a component type, or a resource or other part that is saved. It is a plain value.
type Item struct {
	// Name is its kind and the name that a snapshot knows it by.
	Name string
	Type reflect.Type
	// HasValues is false for a component that no entity has.
	HasValues bool
}

// Of lists the items of a *shoal.World, between ticks. Package shoal sets it as
// it is initialised; it imports this package, so the type cannot be named here.
var Of func(world any) ([]Item, error)
