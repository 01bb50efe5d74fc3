package links

import (
	"slices"

	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/shard"
)

// Deferred changes give the lists that making them one by one would, in three
// steps that are each parallel:
//
//  1. By the source's shard, Decide finds what each change does, and which is a source's last.
//  2. By the old target, the sources that move leave their lists.
//  3. By the new target, they join their lists in the order of their last changes.

// Change gives a source another target, or takes its target away. It has no
// pointers, so that its memory need not be cleared.
type Change struct {
	Source, Target entity.ID
	Relation       uint32
	Remove         bool
	Outcome        Outcome
}

// Outcome is what a [Change] came to. The zero value asks for nothing more.
type Outcome uint8

const (
	// Void is set by the caller, on a change whose source was not alive at its turn.
	Void Outcome = iota + 1
	// Needless is a removal from a source that had no target.
	Needless
	dangles // the target is dead, and the relation cascades
	joins
)

// A move is the latest change to have moved a source in one relation.
type move struct {
	change *Change
	other  int32 // the source's move in another relation, or -1
	slot   uint16
}

// Record notes a deferred change, which must stay where it is until
// [Work.Forget]. The order is as for a command.
func (h *Hand) Record(order uint64, c *Change) {
	if !c.Remove {
		h.joins.Push(bucketOf(c.Target), order, c)
	}
}

// Forget drops the recorded changes, whether or not they were carried out.
func (w *Work) Forget() { w.joins.Reset() }

// BeginShard comes before the calls of Decide for the sources in one shard. If
// the hand is alone, because changes are few, it detaches sources as it goes.
func (h *Hand) BeginShard(alone bool) {
	if h.moves, h.alone = h.moves[:0], alone; h.latest == nil {
		h.latest = new([shard.Size]int32)
	}
	if n := len(h.work.relations.Numbered); len(h.reach) < n {
		h.reach = make([]int, n, n+8) // the room keeps other hands' off its cache line
	}
}

// Decide takes the shard's next changes in the fixed order, without those whose
// source is dead. It returns how many are needless, and whether any may doom its
// source. No entity may be born or die meanwhile.
func (h *Hand) Decide(changes []*Change) (needless int, dooming bool) {
	var held [BatchSize]entity.ID
	var alive [BatchSize]bool
	relations, slots := h.work.relations.Numbered, h.work.store.Slots()
	for i, c := range changes {
		held[i], _ = relations[c.Relation].Target(c.Source)
		n := uint(c.Target.Index() / shard.Size)
		alive[i] = n < uint(len(slots)) && slots[n].Alive(c.Target)
	}
	for i, c := range changes {
		first, last := h.moveOf(c)
		current, dangling := held[i], false
		if last != nil {
			current, dangling = entity.ID{}, last.change.Outcome == dangles
			if last.change.Outcome == joins {
				current = last.change.Target
			}
		}
		switch linked := current != (entity.ID{}); {
		case c.Remove && !linked && !dangling:
			c.Outcome = Needless
			needless++
			continue
		case c.Remove:
		case linked && current == c.Target:
			continue
		case alive[i]:
			c.Outcome = joins
			h.reach[c.Relation] = max(h.reach[c.Relation], int(max(c.Source.Index(), c.Target.Index()))+1)
		case relations[c.Relation].Cascade:
			c.Outcome, dooming = dangles, true
		}
		switch s, had := (source{c.Source, c.Relation}), held[i] != (entity.ID{}); {
		case had && last != nil, !had && c.Outcome != joins:
		case h.alone:
			relations[c.Relation].extend(int(c.Source.Index()) + 1)
			relations[c.Relation].loosen(c.Source)
		case had:
			h.leaves.Push(bucketOf(held[i]), 0, s)
		default:
			h.leaves.Push(bucketOf(c.Source), 0, s) // for its node
		}
		h.supersede(c, first, last)
	}
	return needless, dooming
}

// moveOf returns the place of the first of the source's moves or -1, and the
// one in c's relation or nil.
func (h *Hand) moveOf(c *Change) (first int32, same *move) {
	slot := uint16(c.Source.Index() % shard.Size)
	if first = h.latest[slot]; int(first) >= len(h.moves) || h.moves[first].slot != slot {
		return -1, nil
	}
	for at := first; at >= 0; at = h.moves[at].other {
		if m := &h.moves[at]; m.change.Relation == c.Relation {
			return first, m
		}
	}
	return first, nil
}

// supersede makes c its source's move, given what moveOf returned.
func (h *Hand) supersede(c *Change, first int32, last *move) {
	if last == nil {
		slot := uint16(c.Source.Index() % shard.Size)
		h.latest[slot], h.moves = int32(len(h.moves)), append(h.moves, move{c, first, slot})
		return
	}
	if last.change.Outcome == joins {
		last.change.Outcome = 0
	}
	last.change = c
}

// Dooms reports whether c gave its source a dead target, and no later change saved
// it. It is for a change in the current shard, once all of those are decided.
func (h *Hand) Dooms(c *Change) bool {
	if c.Outcome != dangles {
		return false
	}
	_, last := h.moveOf(c)
	return last.change.Outcome == dangles
}

// Relink carries out the changes, once all are decided.
func (w *Work) Relink() {
	for _, h := range w.hands {
		for relation, n := range h.reach {
			w.relations.Numbered[relation].extend(n)
		}
		clear(h.reach)
	}
	w.detachAll()
	var size int
	w.lists, size = w.joins.Lists()
	w.Crew.Each(len(w.lists), size >= Wide, w.steps.join)
}

// join attaches the sources that end up with a target in one bucket.
func (w *Work) join(member, task int) {
	h := w.hands[member]
	for _, run := range h.joins.Merge(w.lists[task]) {
		for batch := range slices.Chunk(run, BatchSize) {
			h.attach(batch)
		}
	}
	var held *store.Shard
	for _, e := range h.fresh {
		held = relock(held, w.store.ShardOf(e))
		held.SetReferenced(e, true)
	}
	relock(held, nil)
	h.fresh = h.fresh[:0]
}

func (h *Hand) attach(changes []*Change) {
	relations := h.work.relations.Numbered
	var warmth uint32
	for _, c := range changes {
		if c.Outcome == joins {
			l := *relations[c.Relation].Lists
			warmth += l[c.Target.Index()].Last + l[c.Source.Index()].Next
		}
	}
	h.warmth = warmth
	for _, c := range changes {
		if c.Outcome != joins {
			continue
		}
		l := *relations[c.Relation].Lists
		if t := &l[c.Target.Index()]; t.Self != c.Target {
			t.Self, h.fresh = c.Target, append(h.fresh, c.Target)
		}
		l.thread(c.Source, c.Target)
	}
}

// relock trades the lock of one shard for that of the next. Either may be nil.
func relock(held, next *store.Shard) *store.Shard {
	if held != next {
		if held != nil {
			held.Unlock()
		}
		if next != nil {
			next.Lock()
		}
	}
	return next
}
