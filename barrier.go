package shoal

import (
	"fmt"
	"slices"

	"github.com/shoal-ecs/shoal/internal/store"
)

// Deferred changes apply in three steps: prepare, applyShard for each shard in
// any order or in parallel, and conclude. An entity stays in its shard, so only
// what crosses shards is left for the last step, as follow-ups and links.

// prepare returns the shards that have commands, having added those that spawns
// need, and the number of commands.
func (w *World) prepare(j *journal) (shards []int, commands int) {
	shards, commands = j.queue.Lists()
	// A forged handle must not make the world grow, so look for a real spawn.
	for i := len(shards) - 1; i >= 0 && shards[i] >= len(w.store.Shards()); i-- {
		for _, run := range j.recorders[0].buffer.Merge(shards[i]) {
			if slices.ContainsFunc(run, func(c command) bool { return c.action.spawns() }) {
				w.store.Grow(shards[i])
				break
			}
		}
	}
	return shards, commands
}

// applyShard applies all workers' commands for one shard, in the fixed order.
func (r *recorder) applyShard(w *World, number int) {
	shards := w.store.Shards()
	if number >= len(shards) {
		for order, run := range r.buffer.Merge(number) {
			for i := range run {
				r.skip(w, order, &run[i])
			}
		}
		return
	}
	sh, deaths := shards[number], 0
	sh.Lock() // only Len can want it
	defer sh.Unlock()
	for order, run := range r.buffer.Merge(number) {
		deaths += r.applyRun(w, sh, order, run)
	}
	r.endStretch(w, sh)
	w.census.dismiss(deaths)
}

// apply applies commands to their shard, and returns how many entities died.
func (r *recorder) apply(w *World, sh *store.Shard, order uint64, run []command) (deaths int) {
	watched := len(w.observers.all) > 0
	for i := range run {
		c := &run[i]
		var had *store.Archetype
		if watched {
			had = r.observeLosses(w, sh, order, c)
		}
		done := true
		switch c.action.op() {
		case opSpawn:
			sh.Spawn(c.entity, c.action.kind(), c.value)
		case opDespawn:
			if done = sh.Despawn(c.entity); done {
				deaths++
				w.deaths.list(sh, c.entity)
				r.releaseReferences(sh, order, c)
			}
		case opSet:
			done = sh.Set(c.entity, c.action.kind(), c.value)
		case opRemove:
			done = sh.Remove(c.entity, c.action.kind())
		case opTouch:
			done = sh.Touch(c.entity, w.store.Kind(c.action.kind()).Types[0])
		case opMissedCopy:
			done = false
		case opName, opLink:
			if done = sh.Alive(c.entity); done {
				sh.SetReferenced(c.entity, true)
				r.followUp(order, c)
			}
		}
		if !done {
			r.skip(w, order, c)
		} else if watched {
			r.observeGains(w, sh, order, c, had)
		}
	}
	return deaths
}

// releaseReferences has the world hear of a death, if a name or a link refers to the entity.
func (r *recorder) releaseReferences(sh *store.Shard, order uint64, c *command) {
	if sh.Referenced(c.entity) {
		sh.SetReferenced(c.entity, false)
		r.followUp(order, c)
	}
}

func (r *recorder) skip(w *World, order uint64, c *command) {
	r.skipped++
	if w.observers.strict != nil {
		r.followUp(order, c).skipped = true
	}
}

// conclude finishes what crosses shards, and empties the journal. It needs w.mu.
func (w *World) conclude(j *journal) {
	if followUps := w.resolve(j); len(w.relations.all) > 0 {
		w.resolveLinks(j, followUps)
	} else {
		clear(followUps)
	}
	w.announceLosses()
	for _, r := range j.recorders {
		w.counts.skipped += r.skipped
	}
	j.reset()
	w.epoch++
}

// resolve takes the journal's follow-ups in the fixed order, and finishes all of
// them but for their links. The caller clears them when it is done.
func (w *World) resolve(j *journal) []followUp {
	followUps := j.gather()
	for i := range followUps {
		switch n := &followUps[i]; {
		case n.observer != nil:
			w.owe(callback{observer: n.observer, entity: n.entity, value: n.value})
		case n.skipped:
			w.reportSkip(w.whySkipped(&n.command))
		case n.action.op() == opDespawn:
			w.names.drop(n.entity)
		case n.action.op() == opName:
			w.rename(n.entity, *store.As[string](n.value))
		}
	}
	return followUps
}

// skip counts a command that was found to do nothing only now. It needs w.mu.
func (w *World) skip(why func() error) {
	w.counts.skipped++
	if w.observers.strict != nil {
		w.reportSkip(why())
	}
}

// discard drops a journal's commands, and uses up the handles that they reserved.
// It needs w.mu.
func (w *World) discard(j *journal) {
	shards, _ := w.prepare(j)
	for _, number := range shards {
		if number >= len(w.store.Shards()) {
			break
		}
		sh := w.store.Shards()[number]
		sh.Lock()
		for _, run := range j.recorders[0].buffer.Merge(number) {
			for _, c := range run {
				if c.action.spawns() && sh.Last(c.entity.Index()) != c.entity {
					sh.Discard(c.entity)
				}
			}
		}
		sh.Unlock()
	}
	w.announceLosses() // those of a barrier that was cut short
	j.forgetLinks()
	j.reset()
}

func (w *World) whySkipped(c *command) error {
	switch c.action.op() {
	case opSet:
		return fmt.Errorf("shoal: setting %v on %v did nothing: it is not alive", w.store.Kind(c.action.kind()).Go, c.entity)
	case opRemove:
		return fmt.Errorf("shoal: removing %v from %v did nothing: it has none, or is not alive", w.store.Kind(c.action.kind()).Go, c.entity)
	case opName:
		return fmt.Errorf("shoal: naming %v did nothing: it is not alive", c.entity)
	case opLink:
		return fmt.Errorf("shoal: changing the %v of %v did nothing: it is not alive", w.relations.numbered[changeOf(c).Relation].part, c.entity)
	case opTouch:
		return fmt.Errorf("shoal: touching %v on %v did nothing: it has none, or is not alive", w.store.Kind(c.action.kind()).Go, c.entity)
	case opMissedCopy:
		return fmt.Errorf("shoal: copying %v did nothing: it was not alive", c.entity)
	default:
		return fmt.Errorf("shoal: despawning %v did nothing: it is not alive", c.entity)
	}
}
