package shoal

import (
	"reflect"
	"strconv"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/shard"
)

// CheckInvariants returns the first broken invariant of a world at rest.
func CheckInvariants(w *World) error { return w.checkInvariants() }

// AgeSlot makes the next entity of a free slot its last.
func AgeSlot(w *World, index uint32) {
	e := entity.New(index, shard.MaxGeneration-1)
	sh := w.store.ShardOf(e)
	sh.Lock()
	defer sh.Unlock()
	sh.Discard(e)
}

// CrampShards gives a new world n shards with only their last few slots free,
// so that a handful of entities spans shards and makes the world add one.
func CrampShards(w *World, n, free int) {
	w.store.Grow(n - 1)
	for index := 1; index < n*shard.Size; index++ {
		if index%shard.Size < shard.Size-free {
			e := entity.New(uint32(index), shard.MaxGeneration)
			w.store.ShardOf(e).Discard(e)
		}
	}
}

// ShardCount returns the number of the world's shards.
func ShardCount(w *World) int { return len(w.store.Shards()) }

// NumberedComponent registers a different type for each n, laid out as an int.
// Declaring a thousand types would make the tests slow to compile.
func NumberedComponent(w *World, n int) Component[int] {
	t := reflect.StructOf([]reflect.StructField{{Name: "N" + strconv.Itoa(n), Type: reflect.TypeFor[int]()}})
	return Component[int]{w, w.store.Component(t)}
}
