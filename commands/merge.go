package commands

import "iter"

// A cursor walks a chain of blocks whose runs rise in order.
type cursor[C any] struct {
	block *block[C]
	run   int
	order uint64
	used  int // of the list's last block
}

// Merge yields one list of all the queue's buffers as runs of commands, by
// rising order and, within one order, as they were pushed. The receiver lends
// its scratch space, so each worker merges through its own buffer.
//
// Playing one buffer after another would be simpler, but which worker ran a
// task is a matter of timing, and so would be the result.
func (b *Buffer[C]) Merge(number int) iter.Seq2[uint64, []C] {
	return func(yield func(uint64, []C) bool) { b.merge(number, yield) }
}

func (b *Buffer[C]) merge(number int, yield func(uint64, []C) bool) {
	cursors := b.chains(number)
	for len(cursors) > 0 {
		least := 0
		for i := 1; i < len(cursors); i++ {
			if cursors[i].order < cursors[least].order {
				least = i
			}
		}
		c := &cursors[least]
		t := c.block
		order, start, end := c.order, int(t.starts[c.run]), t.used
		if t.next == nil {
			end = c.used
		}
		switch c.run++; {
		case c.run < t.runs:
			end, c.order = int(t.starts[c.run]), t.orders[c.run]
		case t.next != nil && !t.next.rewinds:
			c.block, c.run, c.order = t.next, 0, t.next.orders[0]
		default:
			// Keep the rest in sequence: ties go to the earlier chain.
			cursors = append(cursors[:least], cursors[least+1:]...)
		}
		if !yield(order, t.commands[start:end:end]) {
			return
		}
	}
}

// chains returns a cursor for each rising stretch of the list in each buffer.
func (b *Buffer[C]) chains(number int) []cursor[C] {
	b.cursors = b.cursors[:0]
	for _, other := range b.queue.buffers {
		l := other.find(number)
		if l == nil {
			continue
		}
		for t := l.head; t != nil; t = t.next {
			if t == l.head || t.rewinds {
				b.cursors = append(b.cursors, cursor[C]{block: t, order: t.orders[0], used: l.used})
			}
			if !l.rewinds {
				break
			}
		}
	}
	return b.cursors
}
