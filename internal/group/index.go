// Package group gathers what parallel tasks emit by key. Tasks push into
// buckets of keys, and the buckets are then worked through in parallel.
package group

import "slices"

// Index holds items by key, for keys from 0 up. It is plain data, safe for
// concurrent reading.
type Index[V any] struct {
	// Starts has, for each key and one more, where its items begin.
	Starts []uint32 `restore:"in place"`
	// Items are by key, and within a key in the fixed order.
	Items []V `restore:"in place"`
}

// Range returns the items of the keys from from up to to.
func (x *Index[V]) Range(from, to int) []V {
	if to >= len(x.Starts) {
		return nil
	}
	end := x.Starts[to]
	return x.Items[x.Starts[from]:end:end]
}

// Trim gives back the memory that x does not use.
func (x *Index[V]) Trim() { x.Starts, x.Items = slices.Clone(x.Starts), slices.Clone(x.Items) }
