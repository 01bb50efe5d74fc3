package group

import "unsafe"

// The sizes of a desk's memory. Each holds at least one item, however large.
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

// A desk is one worker's part of a queue. It belongs to one goroutine at a time.
//
// Items wait on a stage, and are dealt to their buckets a few hundred at a time.
// Dealing each at once would be simpler, but a task has often just missed the
// cache to get the key, and a store whose address waits for that miss holds up
// the loads that follow it.
type desk[V any] struct {
	_      [cacheLine]byte
	order  uint64 // of all that is not yet in a run
	staged int
	items  []V
	keys   [stageItems]uint32

	queue   *queue[V]
	lists   []list[V]           // by bucket
	far     map[uint32]*list[V] // for the buckets beyond lists
	touched []uint32            // the buckets that have items
	counts  []int               // of the items in each of those, once the desk is closed
	state   deskState

	// What is left of the newest slabs.
	spareKeys  []uint32
	spareItems []V
	spareRuns  []run[V]

	cursors []cursor[V] // scratch space for reading
	_       [cacheLine]byte
}

// A deskState says how far a desk is with the items since the queue's begin.
type deskState uint8

const (
	// A desk is emptied by its own worker, at the first item. One goroutine would
	// take long over all of them: the lists grow with the square of the workers.
	stale deskState = iota
	open
	closed
)

// abandon makes the desk stale, and its stage look full, so that the next item goes through putSlowly.
func (d *desk[V]) abandon() { d.state, d.staged = stale, stageItems }

// reset drops all items.
func (d *desk[V]) reset() {
	for _, bucket := range d.touched {
		*d.find(bucket) = list[V]{}
	}
	d.staged, d.touched = 0, d.touched[:0]
	d.spareKeys, d.spareItems, d.spareRuns = nil, nil, nil
}

// find returns a bucket's list, or nil if there has never been one.
func (d *desk[V]) find(bucket uint32) *list[V] {
	if uint(bucket) < uint(len(d.lists)) {
		return &d.lists[bucket]
	}
	return d.far[bucket]
}

// putSlowly is apart so that Put need not save its arguments across a call.
//
//go:noinline
func (d *desk[V]) putSlowly(order uint64, key uint32, item V) {
	if d.items == nil {
		d.items = make([]V, fitting[V](stageItems, stageBytes))
	}
	if d.state == stale {
		d.reset()
		d.state = open
	}
	if order == d.order {
		d.deal()
	} else {
		d.finish()
	}
	d.order, d.staged, d.keys[0], d.items[0] = order, 1, key, item
}

// finish puts every item in a run.
func (d *desk[V]) finish() {
	d.deal()
	for _, bucket := range d.touched {
		d.endRun(d.find(bucket))
	}
}

// close readies the desk for reading. No items may follow.
func (d *desk[V]) close() {
	if d.state != open {
		return
	}
	d.finish()
	d.state, d.counts = closed, d.counts[:0]
	for _, bucket := range d.touched {
		d.counts = append(d.counts, d.find(bucket).count)
	}
}

// deal moves the staged items to their buckets.
func (d *desk[V]) deal() {
	keys, items, shift := d.keys[:d.staged], d.items[:d.staged], d.queue.shift
	for len(keys) > 0 {
		to, n := d.withRoom(uint32(uint64(keys[0])>>shift)), 1
		if d.queue.single {
			n = min(len(keys), len(to.keys)-to.used)
		}
		copy(to.keys[to.used:], keys[:n])
		copy(to.items[to.used:], items[:n])
		to.used += n
		n += dealWhileRoom(d.lists, keys[n:], items[n:], shift)
		keys, items = keys[n:], items[n:]
	}
	d.staged = 0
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
func (d *desk[V]) withRoom(bucket uint32) *list[V] {
	to := d.find(bucket)
	if to == nil {
		to = d.addList(bucket)
	}
	if to.used < len(to.keys) {
		return to
	}
	if d.endRun(to); to.count == 0 {
		d.touched = append(d.touched, bucket)
	}
	if len(d.spareKeys) == 0 {
		length := fitting[V](slabItems, slabBytes)
		d.spareKeys, d.spareItems = d.queue.keys.Take(length), d.queue.items.Take(length)
	}
	// Blocks double, so that many workers with many buckets leave little unused.
	n := min(max(to.count, firstBlockItems), fitting[V](blockItems, blockBytes), len(d.spareKeys))
	to.keys, d.spareKeys = d.spareKeys[:n], d.spareKeys[n:]
	to.items, d.spareItems = d.spareItems[:n], d.spareItems[n:]
	if !d.queue.single {
		// This brings the block into the cache in one sweep. The processor cannot foresee stores to so many blocks in turn.
		clear(to.keys)
		clear(to.items)
	}
	return to
}

func (d *desk[V]) addList(bucket uint32) *list[V] {
	if uint(bucket) >= uint(2*len(d.lists)+farBuckets) {
		if d.far == nil {
			d.far = map[uint32]*list[V]{}
		}
		d.far[bucket] = new(list[V])
		return d.far[bucket]
	}
	d.lists = append(d.lists, make([]list[V], int(bucket)+1-len(d.lists))...)
	for number, far := range d.far {
		if uint(number) < uint(len(d.lists)) {
			d.lists[number] = *far
			delete(d.far, number)
		}
	}
	return &d.lists[bucket]
}

// endRun makes a run of what a list has been dealt since its last.
func (d *desk[V]) endRun(to *list[V]) {
	n := to.used
	if n == 0 {
		return
	}
	if len(d.spareRuns) == 0 {
		d.spareRuns = d.queue.runs.Take(slabRuns)
	}
	r := &d.spareRuns[0]
	*r, d.spareRuns = run[V]{nil, d.order, to.keys[:n], to.items[:n]}, d.spareRuns[1:]
	if to.tail == nil {
		to.head = r
	} else {
		to.tail.next = r
	}
	to.used, to.keys, to.items, to.tail, to.count = 0, to.keys[n:], to.items[n:], r, to.count+n
}
