package store

import (
	"math/bits"

	"github.com/shoal-ecs/shoal/internal/inline"
)

// LockWithRoom returns the lowest shard that has a free slot, locked. It returns
// nil if there is none, and then [Store.Extend] makes one.
func (s *Store) LockWithRoom() *Shard {
	return inline.Call(func() *Shard {
		if sh := s.lowest.Load(); sh != nil {
			if sh.Lock(); sh.Free() > 0 {
				return sh
			}
			sh.setRoomy(false)
			sh.Unlock()
		}
		return s.searchRoom()
	})
}

func (s *Store) searchRoom() *Shard {
	for sh := s.firstWithRoom(); sh != nil; sh = s.firstWithRoom() {
		if sh.Lock(); sh.Free() > 0 {
			// A lower shard that gets room after this store clears it. One that
			// got room since the search has not, so look again.
			if s.lowest.Store(sh); s.firstWithRoom() != sh {
				s.lowest.Store(nil)
			}
			return sh
		}
		sh.setRoomy(false)
		sh.Unlock()
	}
	return nil
}

func (s *Store) firstWithRoom() *Shard {
	for i, roomy := range s.directory.Load().roomy {
		if word := roomy.Load(); word != 0 {
			// The bit may be that of a shard which only a newer directory has.
			return s.Shards()[i*64+bits.TrailingZeros64(word)]
		}
	}
	return nil
}

// setRoomy notes whether the shard may have a free slot.
func (sh *Shard) setRoomy(roomy bool) {
	bit := uint64(1) << (sh.Number % 64)
	for {
		word := sh.roomy.Load()
		if (word&bit != 0) == roomy {
			return
		}
		if sh.roomy.CompareAndSwap(word, word^bit) {
			break
		}
	}
	if lowest := sh.store.lowest.Load(); roomy && lowest != nil && lowest.Number > sh.Number {
		sh.store.lowest.Store(nil)
	}
}
