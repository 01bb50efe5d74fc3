package links

import (
	"github.com/shoal-ecs/shoal/commands"
	"github.com/shoal-ecs/shoal/entity"
	"github.com/shoal-ecs/shoal/internal/crew"
	"github.com/shoal-ecs/shoal/internal/store"
	"github.com/shoal-ecs/shoal/shard"
)

// A target's list is its node's First and Last, and the Target, Previous and Next
// of its sources' nodes. No two lists share a word, so workers who divide the
// targets among them need no locks. Targets go into buckets by stripes of indices.
const (
	buckets = 128
	stripe  = 256

	// Wide is the number of links or deaths from which sharing a step pays.
	Wide = 1024
	// BatchSize is the most changes that one call of [Hand.Decide] takes.
	BatchSize = 96
)

func bucketOf(e entity.ID) int { return int(e.Index() / stripe % buckets) }

// Relation is a relation's lists, with what a target's death does to its sources.
type Relation struct {
	*Lists
	Cascade bool
}

// Relations are all of a world's. They do not change while a [Work] is at them.
type Relations struct {
	// Numbered has them by the number that a [Change] gives.
	Numbered []Relation
	// Ordered has them in the order in which a death cascades through them.
	Ordered []uint32
}

// Work carries out a barrier's changes of links and its cascades, with a [Hand]
// for each member of its crew. Its methods are for the leader.
type Work struct {
	Crew crew.Crew

	store     *store.Store
	relations *Relations
	hands     []*Hand
	joins     commands.Queue[*Change] // by the new target's bucket
	leaves    commands.Queue[source]  // by the old target's bucket
	lists     []int                   // of the queue that the current step reads
	cascade

	// The steps are bound once, so that a barrier does not allocate.
	steps struct{ leave, join, prune, orphan, deal, kill func(member, task int) }
}

// A source is an entity in one relation.
type source struct {
	entity   entity.ID
	relation uint32
}

// Hand is one worker's part of a [Work], and belongs to one goroutine at a time.
type Hand struct {
	work    *Work
	joins   *commands.Buffer[*Change]
	leaves  *commands.Buffer[source]
	victims *commands.Buffer[victim]

	alone  bool
	moves  []move             // in the current shard
	latest *[shard.Size]int32 // by slot, a place in moves; it may be stale
	reach  []int              // by relation, the nodes that the joins need
	fresh  []entity.ID        // targets that had no node
	warmth uint32             // keeps alive the loads that only fill the cache

	orphans [2][]entity.ID // of this round and the last
	deaths  int
	cuts    []Link // that it has made in a cascade, if those are listed

	_ [64]byte // keeps workers off each other's cache lines
}

// NewWork returns a Work for so many workers. It ends lives through despawn.
func NewWork(s *store.Store, relations *Relations, workers int, despawn Despawn) *Work {
	w := &Work{store: s, relations: relations, cascade: cascade{despawn: despawn}}
	for i := range workers {
		w.hands = append(w.hands, &Hand{work: w, joins: w.joins.Buffer(i), leaves: w.leaves.Buffer(i), victims: w.victims.Buffer(i)})
	}
	w.steps.leave, w.steps.join, w.steps.prune = w.leave, w.join, w.prune
	w.steps.orphan, w.steps.deal, w.steps.kill = w.orphan, w.deal, w.kill
	return w
}

// Hand returns a worker's hand. It is safe for concurrent use.
func (w *Work) Hand(member int) *Hand { return w.hands[member] }

// detachAll takes the sources in w.leaves off their lists, in any order.
func (w *Work) detachAll() {
	var size int
	if w.lists, size = w.leaves.Lists(); size > 0 {
		w.Crew.Each(len(w.lists), size >= Wide, w.steps.leave)
		w.leaves.Reset()
	}
}

// leave detaches a bucket's sources. Those without a node get one here, because in
// the step that attaches them another worker may be making one for them as targets.
func (w *Work) leave(member, task int) {
	h, relations := w.hands[member], w.relations.Numbered
	for _, run := range h.leaves.Merge(w.lists[task]) {
		var warmth uint32
		for _, s := range run {
			warmth += (*relations[s.relation].Lists)[s.entity.Index()].Next
		}
		h.warmth = warmth
		for _, s := range run {
			relations[s.relation].loosen(s.entity)
		}
	}
}
