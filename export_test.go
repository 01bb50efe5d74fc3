package shoal

import (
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
