package group

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/inline"
	"github.com/shoal-ecs/shoal/scheduler"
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
	Boxes []Table[T]
}

// Table has the folded letters of one box.
type Table[T any] struct {
	// Slots are found by the low bits of an index. There are only as many as the
	// letters deserve. A free one has no addressee, and holds the identity.
	Slots []Letter[T]
	// Rest has, by rising handle, the addressees whose slots others took first.
	Rest []Letter[T]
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
	if total, n := f.InSlot(e), boxOf(e); total != nil || n >= len(f.Boxes) {
		return total
	}
	return f.Boxes[boxOf(e)].search(e)
}

// InSlot is the quick part of To. It returns nil if e has no slot, or another has taken it.
func (f *Folded[T]) InSlot(e entity.ID) *T {
	return inline.Call(func() *T {
		if n := boxOf(e); n < len(f.Boxes) {
			slots := f.Boxes[n].Slots
			if i := uint(e.Index()) & uint(len(slots)-1); i < uint(len(slots)) && serves(slots[i].To, e) {
				return &slots[i].Value
			}
		}
		return nil
	})
}

// serves reports whether a slot is free or e's own. Which of the two is a matter
// of chance, so they share one branch.
func serves(holder, e entity.ID) bool { return min(holder.Bits(), holder.Bits()^e.Bits()) == 0 }

func (t *Table[T]) search(e entity.ID) *T {
	low, high := 0, len(t.Rest)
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
	f.Boxes = slices.Clone(f.Boxes)
	for i, box := range f.Boxes {
		f.Boxes[i] = Table[T]{slices.Clone(box.Slots), slices.Clone(box.Rest)}
	}
}

// Seal is [Post.SealFor] for the tasks of [Fold.Fill].
func (Fold[T]) Seal(p *Post[T], into *Folded[T]) (tasks, letters int) {
	boxes, tasks, letters := p.seal()
	into.Boxes = reuse(into.Boxes, boxes)
	for i := range into.Boxes {
		box := &into.Boxes[i]
		box.Slots, box.Rest = emptied(box.Slots), emptied(box.Rest)
	}
	return tasks, letters
}

// Fill folds the letters of one box, each addressee's in the fixed order.
func (f Fold[T]) Fill(p *Post[T], w *scheduler.Worker, task int, into *Folded[T]) {
	number, q, bucket := p.box(task)
	box, slots := &into.Boxes[number], 1
	if number > 0 {
		slots <<= min(uint(bits.Len(uint(q.count(bucket))))+1, shardBits)
	}
	box.Slots = Resize(box.Slots, slots)
	for i := range box.Slots {
		box.Slots[i] = Letter[T]{Value: f.Identity}
	}
	for _, letters := range q.read(w, bucket) {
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
		case letter.To.Bits() == 0 && !toAll: // its slot would pass for a free one
		case serves(slot.To, letter.To):
			slot.To = letter.To
			slot.Value = combine(slot.Value, letter.Value)
		default:
			t.Rest = append(t.Rest, *letter)
		}
	}
}
