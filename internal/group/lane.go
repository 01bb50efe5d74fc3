package group

import "unsafe"

// The sizes of a lane's memory. Each holds at least one item, however large.
const (
	stageItems, stageBytes = 256, 4 << 10
	blockItems, blockBytes = 1024, 8 << 10
	slabItems, slabBytes   = 4096, 64 << 10
	firstBlockItems        = 32
	slabRuns               = 64
	// A bucket this far beyond twice those in use does not earn a table that reaches it.
	farBuckets = 512
	cacheLine  = 64
)

// fitting returns how many items of type V fit both bounds, and at least 1.
func fitting[V any](items, bytes int) int {
	var v *V // Sizeof reads no memory
	return max(min(items, bytes/max(int(unsafe.Sizeof(*v)), 1)), 1)
}

// A run is consecutive items of one bucket and one order, with their keys.
type run[V any] struct {
	next  *run[V]
	order uint64
	keys  []uint32
	items []V
}

// A list is one worker's runs for one bucket, by rising order.
type list[V any] struct {
	// The room for the next run, of which used are filled.
	used  int
	keys  []uint32
	items []V

	head, tail *run[V]
	count      int // of the items in the runs
}

// A lane is one worker's part of a queue. It belongs to one goroutine at a time.
//
// Items wait on a stage, and are dealt to their buckets a few hundred at a time.
// Dealing each at once would be simpler, but a task has often just missed the
// cache to get the key, and a store whose address waits for that miss holds up
// the loads that follow it.
type lane[V any] struct {
	_      [cacheLine]byte
	order  uint64 // of all that is not yet in a run
	staged int
	items  []V
	keys   [stageItems]uint32

	queue   *queue[V]
	lists   []list[V]           // by bucket
	far     map[uint32]*list[V] // for the buckets beyond lists
	touched []uint32            // the buckets that have items

	// What is left of the newest slabs.
	spareKeys  []uint32
	spareItems []V
	spareRuns  []run[V]

	cursors []*run[V] // scratch space for reading
	_       [cacheLine]byte
}

// reset drops all items.
func (l *lane[V]) reset() {
	for _, bucket := range l.touched {
		*l.find(bucket) = list[V]{}
	}
	l.staged, l.touched = 0, l.touched[:0]
	l.spareKeys, l.spareItems, l.spareRuns = nil, nil, nil
}

// find returns a bucket's list, or nil if there has never been one.
func (l *lane[V]) find(bucket uint32) *list[V] {
	if uint(bucket) < uint(len(l.lists)) {
		return &l.lists[bucket]
	}
	return l.far[bucket]
}

// putSlowly is apart so that Put need not save its arguments across a call.
//
//go:noinline
func (l *lane[V]) putSlowly(order uint64, key uint32, item V) {
	if l.items == nil {
		l.items = make([]V, fitting[V](stageItems, stageBytes))
	}
	if order == l.order {
		l.deal()
	} else {
		l.finish()
	}
	l.order, l.staged, l.keys[0], l.items[0] = order, 1, key, item
}

// finish puts every item in a run.
func (l *lane[V]) finish() {
	l.deal()
	for _, bucket := range l.touched {
		l.endRun(l.find(bucket))
	}
}

// deal moves the staged items to their buckets.
func (l *lane[V]) deal() {
	keys, items, shift := l.keys[:l.staged], l.items[:l.staged], l.queue.shift
	for len(keys) > 0 {
		to, n := l.withRoom(uint32(uint64(keys[0])>>shift)), 1
		if l.queue.single {
			n = min(len(keys), len(to.keys)-to.used)
		}
		copy(to.keys[to.used:], keys[:n])
		copy(to.items[to.used:], items[:n])
		to.used += n
		n += dealWhileRoom(l.lists, keys[n:], items[n:], shift)
		keys, items = keys[n:], items[n:]
	}
	l.staged = 0
}

// dealWhileRoom returns how many items it dealt. It makes no calls, so that all stays in registers.
func dealWhileRoom[V any](lists []list[V], keys []uint32, items []V, shift uint) int {
	items = items[:len(keys)]
	for i, key := range keys {
		bucket := uint(uint64(key) >> (shift & 63))
		if bucket >= uint(len(lists)) {
			return i
		}
		to := &lists[bucket]
		used := uint(to.used)
		if used >= uint(len(to.keys)) {
			return i
		}
		to.used++
		to.keys[used] = key
		to.items[used] = items[i]
	}
	return len(keys)
}

// withRoom returns a bucket's list, with room for an item.
func (l *lane[V]) withRoom(bucket uint32) *list[V] {
	to := l.find(bucket)
	if to == nil {
		to = l.addList(bucket)
	}
	if to.used < len(to.keys) {
		return to
	}
	if l.endRun(to); to.count == 0 {
		l.touched = append(l.touched, bucket)
	}
	if len(l.spareKeys) == 0 {
		length := fitting[V](slabItems, slabBytes)
		l.spareKeys, l.spareItems = l.queue.keys.take(length), l.queue.items.take(length)
	}
	// Blocks double, so that many workers with many buckets leave little unused.
	n := min(max(to.count, firstBlockItems), fitting[V](blockItems, blockBytes), len(l.spareKeys))
	to.keys, l.spareKeys = l.spareKeys[:n], l.spareKeys[n:]
	to.items, l.spareItems = l.spareItems[:n], l.spareItems[n:]
	if !l.queue.single {
		// This brings the block into the cache in one sweep. The processor cannot foresee stores to so many blocks in turn.
		clear(to.keys)
		clear(to.items)
	}
	return to
}

func (l *lane[V]) addList(bucket uint32) *list[V] {
	if uint(bucket) >= uint(2*len(l.lists)+farBuckets) {
		if l.far == nil {
			l.far = map[uint32]*list[V]{}
		}
		l.far[bucket] = new(list[V])
		return l.far[bucket]
	}
	l.lists = append(l.lists, make([]list[V], int(bucket)+1-len(l.lists))...)
	for number, far := range l.far {
		if uint(number) < uint(len(l.lists)) {
			l.lists[number] = *far
			delete(l.far, number)
		}
	}
	return &l.lists[bucket]
}

// endRun makes a run of what a list has been dealt since its last.
func (l *lane[V]) endRun(to *list[V]) {
	n := to.used
	if n == 0 {
		return
	}
	if len(l.spareRuns) == 0 {
		l.spareRuns = l.queue.runs.take(slabRuns)
	}
	r := &l.spareRuns[0]
	*r, l.spareRuns = run[V]{nil, l.order, to.keys[:n], to.items[:n]}, l.spareRuns[1:]
	if to.tail == nil {
		to.head = r
	} else {
		to.tail.next = r
	}
	to.used, to.keys, to.items, to.tail, to.count = 0, to.keys[n:], to.items[n:], r, to.count+n
}
