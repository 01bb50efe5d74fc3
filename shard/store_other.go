//go:build race || !amd64

package shard

import "sync/atomic"

// set changes a slot, whose state Alive may be loading at the same time.
func (s *slot) set(state, place uint32) {
	s.place = place
	atomic.StoreUint32(&s.state, state)
}
