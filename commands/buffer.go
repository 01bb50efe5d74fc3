// Package commands lets workers record commands without sharing anything, and
// merges what they recorded into one order that does not depend on which worker
// recorded what. It is a part of the engine; programs that only use package
// shoal need not import it.
package commands

const (
	blockCommands = 96
	blockRuns     = 16
	slabBlocks    = 8
	cacheLine     = 64
)

// A block holds consecutive commands of one list, cut into runs of equal order.
type block[C any] struct {
	next     *block[C]
	used     int // set when the next block is added; until then the list has it
	runs     int
	rewinds  bool // its first order is below the last one of the block before
	orders   [blockRuns]uint64
	starts   [blockRuns]uint8
	commands [blockCommands]C
}

// Blocks come from a pool that all workers share, a slab at a time. Slices that
// each worker kept for itself would all grow, in time, to the whole load.
type slab[C any] struct {
	next   *slab[C]
	blocks [slabBlocks]block[C]
}

type list[C any] struct {
	head, tail *block[C]
	order      uint64 // of the last run
	used       int    // commands in the tail, kept here because that is seldom in the cache
	sealed     int    // commands before the tail
	rewinds    bool   // in any block
}

// Buffer is one worker's part of a [Queue]. It belongs to one goroutine at a time.
type Buffer[C any] struct {
	_       [cacheLine]byte
	queue   *Queue[C]
	lists   []list[C]
	far     map[int]*list[C] // those too far beyond lists to be worth reaching
	touched []int            // the lists that are not empty
	stale   []list[C]        // lists since a Reset, until this worker comes to empty them
	slabs   *slab[C]         // in use, newest first
	oldest  *slab[C]
	spare   int // unused blocks of the newest slab
	cursors []cursor[C]
	_       [cacheLine]byte
}

// Push appends a command to the list with the given number. The order places
// it in the merge; two buffers must not push the same order, unless the caller
// does not care which comes first.
func (b *Buffer[C]) Push(number int, order uint64, command C) {
	inline(func() {
		if uint(number) < uint(len(b.lists)) {
			l := &b.lists[number]
			if t := l.tail; t != nil && l.order == order {
				if used := uint(l.used); used < blockCommands {
					l.used++
					t.commands[used] = command
					return
				}
			}
		}
		b.pushSlowly(number, order, command)
	})
}

// inline lets a function that is over the compiler's budget be inlined, since
// the body of a function literal does not count against it.
func inline(f func()) { f() }

// pushSlowly is apart so that Push need not save its arguments across a call.
//
//go:noinline
func (b *Buffer[C]) pushSlowly(number int, order uint64, command C) {
	l := b.reach(number)
	if l.tail == nil || l.order != order || l.used == blockCommands {
		b.startRun(l, number, order)
	}
	l.tail.commands[l.used] = command
	l.used++
}

// find returns a list, or nil if it has never been used.
func (b *Buffer[C]) find(number int) *list[C] {
	if uint(number) < uint(len(b.lists)) {
		return &b.lists[number]
	}
	return b.far[number]
}

// reach returns a list. One number may be far beyond all others, so the table of
// lists grows to it only if that is a small step, or the list's commands pay for it.
func (b *Buffer[C]) reach(number int) *list[C] {
	const smallStep = 1024
	if b.stale != nil {
		for _, n := range b.touched {
			if n < len(b.stale) {
				b.stale[n] = list[C]{}
			}
		}
		b.lists, b.stale, b.touched = b.stale, nil, b.touched[:0]
	}
	switch l := b.find(number); {
	case number < len(b.lists):
		return l
	case number < 2*len(b.lists)+smallStep || l != nil && l.sealed > number:
		b.lists = append(b.lists, make([]list[C], number+1-len(b.lists))...)
		for n, l := range b.far {
			if n <= number {
				b.lists[n] = *l
				delete(b.far, n)
			}
		}
	case l == nil && b.far == nil:
		b.far = map[int]*list[C]{number: {}}
	case l == nil:
		b.far[number] = new(list[C])
	}
	return b.find(number)
}

// startRun opens a run at the end of a list.
func (b *Buffer[C]) startRun(l *list[C], number int, order uint64) {
	switch t := l.tail; {
	case t == nil:
		l.head = b.newBlock()
		l.tail = l.head
		b.touched = append(b.touched, number)
	case l.used == blockCommands || order < l.order || t.runs == blockRuns:
		t.next, t.used = b.newBlock(), l.used
		l.tail, l.used, l.sealed = t.next, 0, l.sealed+l.used
		if order < l.order {
			l.tail.rewinds, l.rewinds = true, true
		}
	}
	t := l.tail
	l.order, t.orders[t.runs], t.starts[t.runs] = order, order, uint8(l.used)
	t.runs++
}

func (b *Buffer[C]) newBlock() *block[C] {
	if b.spare == 0 {
		s := b.queue.takeSlab()
		if b.slabs == nil {
			b.oldest = s
		}
		s.next, b.slabs, b.spare = b.slabs, s, slabBlocks
	}
	b.spare--
	t := &b.slabs.blocks[slabBlocks-1-b.spare]
	t.next, t.used, t.runs, t.rewinds = nil, 0, 0, false
	return t
}
