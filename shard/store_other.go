//go:build race || !amd64

package shard

import "sync/atomic"

// set changes a slot, whose state Alive may be loading at the same time.
func (s *slot) set(state, place uint32) {
	s.place = place
	atomic.StoreUint32(&s.state, state)
}

// assign makes a slot like another. Most are so already, and an atomic store is
// dear, above all under the race detector. Only the caller writes, so it may read plainly.
func (s *slot) assign(other *slot) {
	if s.state != other.state || s.place != other.place {
		s.set(other.state, other.place)
	}
}
