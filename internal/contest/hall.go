package contest

import (
	"github.com/shoal-ecs/shoal/internal/buffer"
)

// A hall has the holders of a bucket's keys, where a key has room for several. It
// belongs to the task that settles the bucket.
type hall struct {
	benches []bench // as the entries of the bucket's table
	seats   []draw
}

// A bench is one key's seats. Once all are taken they form a heap, with the lowest lot first.
type bench struct{ room, first, taken, size int }

func (h *hall) empty() { h.benches, h.seats = h.benches[:0], h.seats[:0] }

// seat is keepHighest for keys with any room.
func (c *Contest[K]) seat(s *scratch, held *table, h *hall, room Room[K]) {
	s.losers = s.losers[:0]
	for _, run := range s.runs {
		for _, claim := range run {
			slot := held.find(claim.key)
			if *slot == 0 {
				h.benches = append(h.benches, bench{room: room(c.key(claim.key))})
				held.entries = append(held.entries, claim)
				*slot = uint32(len(held.entries))
			}
			if out, full := h.admit(&h.benches[*slot-1], draw{c.lot(claim.entity), claim.entity}); full {
				s.losers = append(s.losers, entry{claim.key, out.entity})
			}
		}
	}
}

// admit offers d a seat. If the bench is full, it returns who is left without one.
func (h *hall) admit(b *bench, d draw) (out draw, full bool) {
	if b.taken >= b.room {
		seats := h.seats[b.first:][:b.taken]
		if len(seats) == 0 || d.lot < seats[0].lot {
			return d, true
		}
		out, seats[0] = seats[0], d
		sink(seats, 0)
		return out, true
	}
	if b.taken == b.size { // seats come as they are needed, since a room may be all but endless
		first := len(h.seats)
		b.size = min(max(2*b.size, 4), b.room)
		h.seats = buffer.Extend(h.seats, first+b.size)
		copy(h.seats[first:], h.seats[b.first:][:b.taken])
		b.first = first
	}
	h.seats[b.first+b.taken] = d
	if b.taken++; b.taken == b.room { // until now nobody had to leave, so the order did not matter
		for i := b.taken/2 - 1; i >= 0; i-- {
			sink(h.seats[b.first:][:b.taken], i)
		}
	}
	return draw{}, false
}

// sink moves a draw down a heap to its place. Package container/heap would allocate for each bench.
func sink(heap []draw, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].lot < heap[child].lot {
			child++
		}
		if heap[i].lot < heap[child].lot {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
