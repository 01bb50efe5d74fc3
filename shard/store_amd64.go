//go:build !race

package shard

// set changes a slot, whose state Alive may be loading at the same time.
//
// On amd64 every aligned store is atomic and has release order, which is all
// that Alive needs: it reads this one word. sync/atomic offers only a
// sequentially consistent store, whose fence makes a barrier wait for each
// cache miss in turn. The owner's unlock supplies that fence once.
func (s *slot) set(state, place uint32) { s.place, s.state = place, state }

// assign makes a slot like another.
func (s *slot) assign(other *slot) { s.set(other.state, other.place) }
