// Package probe lets tests check and arrange a world's private state. It links
// to the root's invariants.go, so that the root need export nothing for tests.
package probe

import (
	"reflect"
	"strconv"
	_ "unsafe" // for go:linkname

	"github.com/shoal-ecs/shoal"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/shard"
)

// CheckInvariants returns the first broken invariant of a world at rest.
//
//go:linkname CheckInvariants github.com/shoal-ecs/shoal.(*World).checkInvariants
func CheckInvariants(w *shoal.World) error

//go:linkname storeOf github.com/shoal-ecs/shoal.storeOf
func storeOf(w *shoal.World) *store.Store

//go:linkname intComponent github.com/shoal-ecs/shoal.intComponent
func intComponent(w *shoal.World, t reflect.Type) shoal.Component[int]

// AgeSlot makes the next entity of a free slot its last.
func AgeSlot(w *shoal.World, index uint32) {
	e := entity.New(index, shard.MaxGeneration-1)
	sh := storeOf(w).ShardOf(e)
	sh.Lock()
	defer sh.Unlock()
	sh.Discard(e)
}

// CrampShards gives a new world n shards with only their last few slots free,
// so that a handful of entities spans shards and makes the world add one.
func CrampShards(w *shoal.World, n, free int) {
	storeOf(w).Grow(n - 1)
	for index := 1; index < n*shard.Size; index++ {
		if index%shard.Size < shard.Size-free {
			e := entity.New(uint32(index), shard.MaxGeneration)
			storeOf(w).ShardOf(e).Discard(e)
		}
	}
}

// ShardCount returns the number of the world's shards.
func ShardCount(w *shoal.World) int { return len(storeOf(w).Shards()) }

// NumberedComponent registers a different type for each n, laid out as an int.
// Declaring a thousand types would make the tests slow to compile.
func NumberedComponent(w *shoal.World, n int) shoal.Component[int] {
	t := reflect.StructOf([]reflect.StructField{{Name: "N" + strconv.Itoa(n), Type: reflect.TypeFor[int]()}})
	return intComponent(w, t)
}

// AddShards gives the world n more shards, as a population that has died out leaves them.
func AddShards(w *shoal.World, n int) { storeOf(w).Grow(ShardCount(w) + n - 1) }
