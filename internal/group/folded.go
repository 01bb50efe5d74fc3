package group

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/buffer"
	"github.com/shoal-ecs/shoal/shard"
)

// A Fold makes one value of many. It is immutable.
type Fold[T any] struct {
	Identity T
	Combine  func(a, b T) T
}

// Folded is one letter for each addressee, which holds all that was sent to it.
// It is plain data, safe for concurrent reading.
type Folded[T any] struct {
	// Boxes are numbered as those of [Mail].
	Boxes []Table[T] `restore:"in place"`
	// Far has the boxes of FarShards, which rise, and lie too far out for Boxes to reach.
	Far       []Table[T] `restore:"in place"`
	FarShards []uint32   `restore:"in place"`
}

// Table has the folded letters of one box.
type Table[T any] struct {
	// Slots are found by the low bits of an index. There are only as many as the
	// letters deserve. A free one has no addressee, and holds the identity.
	Slots []Letter[T] `restore:"in place"`
	// Rest has, by rising handle, the addressees whose slots others took first.
	Rest []Letter[T] `restore:"in place"`
}

// ToAll returns the fold of the letters to all, or nil if there were none.
func (f *Folded[T]) ToAll() *T {
	if len(f.Boxes) == 0 || len(f.Boxes[0].Slots) == 0 {
		return nil
	}
	return &f.Boxes[0].Slots[0].Value
}

// To returns the fold of the letters to e. If there were none, it returns nil or the identity.
func (f *Folded[T]) To(e entity.ID) *T {
	box := f.box(boxOf[T](e))
	if box == nil || len(box.Slots) == 0 {
		return nil
	}
	if slot := &box.Slots[int(e.Index())&(len(box.Slots)-1)]; slot.Serves(e) {
		return &slot.Value
	}
	return box.search(e)
}

// Slot is the quick part of To. It returns the slot that e would have first, if Boxes has one.
func (f *Folded[T]) Slot(e entity.ID) *Letter[T] {
	if n := boxOf[T](e); n < len(f.Boxes) {
		if slots := f.Boxes[n].Slots; len(slots) > 0 {
			return &slots[int(e.Index())&(len(slots)-1)]
		}
	}
	return nil
}

// box returns the box with this number, or nil.
func (f *Folded[T]) box(number int) *Table[T] {
	if number < len(f.Boxes) {
		return &f.Boxes[number]
	}
	// A forged file may have fewer boxes than shards.
	if i, found := slices.BinarySearch(f.FarShards, uint32(number-1)); found && i < len(f.Far) {
		return &f.Far[i]
	}
	return nil
}

// Serves reports whether a slot is free or e's own. Which of the two is a matter
// of chance, so they share one branch.
func (d *Letter[T]) Serves(e entity.ID) bool {
	holder := d.To.Bits()
	return min(holder, holder^e.Bits()) == 0
}

func (t *Table[T]) search(e entity.ID) *T {
	low, high := 0, len(t.Rest)
	if e.Bits() == 0 {
		return nil // letters to nobody are kept only to be counted
	}
	for low < high { // slices.BinarySearchFunc would copy each letter that it visits
		switch middle := low + (high-low)/2; cmp.Compare(t.Rest[middle].To.Bits(), e.Bits()) {
		case 0:
			return &t.Rest[middle].Value
		case -1:
			low = middle + 1
		default:
			high = middle
		}
	}
	return nil
}

// Trim gives back the memory that f does not use.
func (f *Folded[T]) Trim() {
	*f = Folded[T]{trimmed(f.Boxes), trimmed(f.Far), slices.Clone(f.FarShards)}
}

func trimmed[T any](boxes []Table[T]) []Table[T] {
	boxes = slices.Clone(boxes)
	for i, box := range boxes {
		boxes[i] = Table[T]{slices.Clone(box.Slots), slices.Clone(box.Rest)}
	}
	return boxes
}

// Seal is [Post.SealFor] for the tasks of [Fold.Fill].
func (Fold[T]) Seal(p *Post[T], into *Folded[T]) (tasks, letters int) {
	boxes, tasks, letters := p.seal()
	reach := 2*tasks + farBuckets
	near, _ := slices.BinarySearch(p.shards, uint32(reach))
	into.FarShards = append(emptied(into.FarShards), p.shards[near:]...)
	into.Boxes, into.Far = emptyTables(into.Boxes, min(boxes, 1+reach)), emptyTables(into.Far, len(into.FarShards))
	return tasks, letters
}

func emptyTables[T any](old []Table[T], n int) []Table[T] {
	tables := buffer.Extend(emptied(old), n)
	for i, t := range tables {
		tables[i] = Table[T]{emptied(t.Slots), emptied(t.Rest)}
	}
	return tables
}

// Fill folds the letters of one box, each addressee's in the fixed order.
func (f Fold[T]) Fill(p *Post[T], worker, task int, into *Folded[T]) {
	number, q, bucket := p.box(task)
	box, slots := into.box(number), 1
	if number > 0 {
		slots <<= min(uint(bits.Len(uint(q.count(bucket)-1)))+1, shardBits) // at least two for each letter
	}
	box.Slots = buffer.Resize(box.Slots, slots)
	for i := range box.Slots {
		box.Slots[i] = Letter[T]{Value: f.Identity}
	}
	for _, letters := range q.read(worker, bucket) {
		box.add(letters, f.Combine, number == 0)
	}
	slices.SortStableFunc(box.Rest, func(a, b Letter[T]) int { return cmp.Compare(a.To.Bits(), b.To.Bits()) })
	folded := box.Rest[:0]
	for _, letter := range box.Rest {
		if len(folded) == 0 || folded[len(folded)-1].To != letter.To {
			folded = append(folded, Letter[T]{letter.To, f.Identity})
		}
		total := &folded[len(folded)-1].Value
		*total = f.Combine(*total, letter.Value)
	}
	box.Rest = folded
}

// add folds letters into their slots, and leaves those that have none in Rest, unsorted.
func (t *Table[T]) add(letters []Letter[T], combine func(a, b T) T, toAll bool) {
	slots := t.Slots
	for i := range letters {
		letter := &letters[i]
		switch slot := &slots[letter.To.Index()&uint32(len(slots)-1)]; {
		case slot.Serves(letter.To) && (letter.To.Bits() != 0 || toAll): // the zero handle's slot would pass for a free one
			slot.To = letter.To
			slot.Value = combine(slot.Value, letter.Value)
		default:
			t.Rest = append(t.Rest, *letter)
		}
	}
}

// ResetFree puts the identity into the free slots. The broadcasts' slot has no addressee either, but is not free.
func (f *Folded[T]) ResetFree(identity T) {
	for _, box := range slices.Concat(f.Boxes[min(1, len(f.Boxes)):], f.Far) {
		for i := range box.Slots {
			if box.Slots[i].To == (entity.ID{}) {
				box.Slots[i].Value = identity
			}
		}
	}
}

// Follow does nothing: Seal leaves no slice nil.
func (*Folded[T]) Follow(*Folded[T]) {}

// Shards returns the number of boxes for shards, near and far.
func (f *Folded[T]) Shards() int { return max(len(f.Boxes)-1, 0) + len(f.Far) }

// Undeliverable counts the addressees in one of those boxes that are not alive.
func (f *Folded[T]) Undeliverable(box int, slots []*shard.Shard) int {
	number := box
	if far := box - max(len(f.Boxes)-1, 0); far >= 0 {
		number = int(f.FarShards[far])
	}
	t := f.box(1 + number)
	return undeliverable(t.Slots, number, slots, true) + undeliverable(t.Rest, number, slots, false)
}

// Valid reports true: no contents can make a look-up go wrong.
func (*Folded[T]) Valid() bool { return true }
