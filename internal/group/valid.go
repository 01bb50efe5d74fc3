package group

import (
	"slices"

	"github.com/shoal-ecs/shoal/shard"
)

// Valid reports whether the starts fit the items, as they may not if they came from a file.
func (x *Index[V]) Valid() bool {
	if len(x.Starts) == 0 {
		return len(x.Items) == 0
	}
	return x.Starts[0] == 0 && slices.IsSorted(x.Starts) && uint64(x.Starts[len(x.Starts)-1]) == uint64(len(x.Items))
}

// Valid reports whether every box is valid.
func (m *Mail[T]) Valid() bool {
	for i := range m.Boxes {
		if !m.Boxes[i].Valid() || len(m.Boxes[i].Starts) > shard.Size+1 {
			return false
		}
	}
	return true
}
