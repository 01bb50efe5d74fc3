package contest

import (
	"math/bits"
	"sync/atomic"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
)

// sparseness is how many slots there must be to an entity before a board numbers
// its entrants, rather than have room for every slot.
const sparseness = 16

// A roster gives each entrant a number, by open addressing. Goroutines may add and
// find at once. Which number an entity gets depends on timing.
type roster []uint32 // each is an entity's index, or 0; used through sync/atomic

func (r *roster) reset(entities int) {
	*r = buffer.Resize(*r, 2<<bits.Len(uint(entities)))
	clear(*r)
}

// number returns e's number. If it has none it gets one, or unless add is set a free one is returned.
func (r roster) number(e entity.ID, add bool) uint32 {
	mask := uint32(len(r) - 1)
	for at := uint32(uint64(e.Index())*golden>>32) & mask; ; at = (at + 1) & mask {
		held := atomic.LoadUint32(&r[at])
		if held == e.Index() || held == 0 && (!add || atomic.CompareAndSwapUint32(&r[at], 0, e.Index())) {
			return at
		}
	}
}
