package store

import "math/bits"

// LockOpen returns the lowest shard that has a free slot, locked. It returns
// nil if there is none, and then [Store.Extend] makes one.
func (s *Store) LockOpen() *Shard {
	return Inline(func() *Shard {
		if sh := s.lowest.Load(); sh != nil {
			if sh.Lock(); sh.Free() > 0 {
				return sh
			}
			sh.setOpen(false)
			sh.Unlock()
		}
		return s.searchOpen()
	})
}

func (s *Store) searchOpen() *Shard {
	for sh := s.firstOpen(); sh != nil; sh = s.firstOpen() {
		if sh.Lock(); sh.Free() > 0 {
			// A lower shard that opens after this store clears it. One that
			// opened since the search has not, so look again.
			if s.lowest.Store(sh); s.firstOpen() != sh {
				s.lowest.Store(nil)
			}
			return sh
		}
		sh.setOpen(false)
		sh.Unlock()
	}
	return nil
}

func (s *Store) firstOpen() *Shard {
	for i, open := range s.directory.Load().open {
		if word := open.Load(); word != 0 {
			// The bit may be that of a shard which only a newer directory has.
			return s.Shards()[i*64+bits.TrailingZeros64(word)]
		}
	}
	return nil
}

// setOpen notes whether the shard may have a free slot.
func (sh *Shard) setOpen(open bool) {
	bit := uint64(1) << (sh.Number % 64)
	for {
		word := sh.open.Load()
		if (word&bit != 0) == open {
			return
		}
		if sh.open.CompareAndSwap(word, word^bit) {
			break
		}
	}
	if lowest := sh.store.lowest.Load(); open && lowest != nil && lowest.Number > sh.Number {
		sh.store.lowest.Store(nil)
	}
}
