package contest

import (
	"math/bits"

	"github.com/shoal-ecs/shoal/internal/buffer"
)

// A table finds entries by key, through open addressing. It belongs to one goroutine at a time.
type table struct {
	entries []entry
	slots   []uint32 // 1 + the index of an entry, or 0
	shift   uint
}

// hash has good high bits, which are unrelated to the key's bucket.
func (c code) hash() uint64 { return uint64(c) * 0xd1342543de82ef95 }

// reserve makes room for so many more keys, beside the entries, whose keys must differ.
func (t *table) reserve(more int) {
	// Each collision is a branch that cannot be predicted, so most slots stay empty.
	size := bits.Len(uint(len(t.entries)+more)) + 2
	if len(t.entries) > 0 && 1<<size <= len(t.slots) {
		return
	}
	t.slots, t.shift = buffer.Resize(t.slots, 1<<size), uint(64-size)
	clear(t.slots)
	for i := range t.entries {
		*t.find(t.entries[i].key) = uint32(i + 1)
	}
}

// find returns a key's slot, which is 0 if the key is new.
func (t *table) find(key code) *uint32 {
	for at := int(key.hash() >> (t.shift % 64)); ; at = (at + 1) & (len(t.slots) - 1) {
		if slot := &t.slots[at]; *slot == 0 || t.entries[*slot-1].key == key {
			return slot
		}
	}
}

// warmUp loads what find will for some entries, in loops whose cache misses overlap.
// The result only keeps the loads from being optimised away.
func (t *table) warmUp(run []entry) (sum uint32) {
	if len(t.entries) == 0 {
		return 0
	}
	var slots [blockEntries]uint32
	run = run[:min(len(run), len(slots))]
	for i := range run {
		slots[i] = t.slots[run[i].key.hash()>>(t.shift%64)]
	}
	for _, slot := range slots[:len(run)] {
		sum += uint32(t.entries[max(slot, 1)-1].key)
	}
	return sum
}
